use serde_json::json;

use super::{gap, project_of, project_with, with};
use crate::page::{Page, assert_links_hold};
use crate::support::{Project, cell, result};

#[test]
fn each_status_is_a_word_with_its_reason_and_only_valid_cells_lead() {
    let marked = |load, status: &str| with(cell(1024, load, 900.0), json!({ "status": status, "reason": "half ran" }));
    let words = ["looped", "over_capacity", "failed", "implausible", "not_run"];
    let gaps = (8..).zip(words).map(|(load, status)| gap(1024, load, status, &format!("because {load}")));
    let cells: Vec<_> =
        [cell(1024, 1, 50.0), marked(2, "queued"), marked(4, "partial")].into_iter().chain(gaps).collect();
    let page = Page::of_run(&project_with(&cells), "run");
    assert_eq!(
        page.texts("#decode button > :first-child"),
        [
            "50.0 100 ms TTFT",
            "900.0 100 ms TTFT Queued",
            "900.0 100 ms TTFT Partly failed",
            "Looped",
            "Over capacity",
            "Failed",
            "Implausible",
            "Not run"
        ]
    );
    assert!(page.text("#decode-0-5").contains("Because 10."));
    assert!(page.text("#measurements .legend").contains("Queued at 1K × 2: half ran."));
    assert!(!page.text(".stats").contains("900"));
    assert!(!page.has("#scaling"));
}

#[test]
fn the_legend_explains_only_what_occurs() {
    let page = Page::of_run(&project_with(&[cell(0, 1, 50.0), gap(0, 2, "looped", "repeats")]), "run");
    assert_eq!(page.texts("#decode .legend b"), ["Looped:"]);
}

#[test]
fn a_remark_on_a_valid_cell_stands_under_the_matrix() {
    let lagged = with(cell(0, 2, 90.0), json!({ "remarks": ["The client lagged."] }));
    let page = Page::of_run(&project_with(&[cell(0, 1, 50.0), lagged]), "run");
    assert_eq!(page.texts("#decode .legend li"), ["At 0 × 2: The client lagged."]);
}

#[test]
fn bare_runs_leave_out_what_they_lack() {
    let prefill =
        json!({ "phase": "prefill", "context_tokens": 512, "concurrency": 1, "status": "valid", "total_tok_s": 900 });
    let page = Page::of_run(&project_with(&[prefill]), "run");
    assert_eq!(page.texts("h2"), ["Prefill", "Setup", "All measurements", "Embed"]);
    assert_eq!(page.texts("#setup h3"), ["Run"]);
    assert_eq!(page.texts("#prefill .card"), ["512 context 900.0"]);
    assert_eq!(page.rows("#measurements tr")[0], "Phase | Context | Requests at once | Status | Total tok/s");

    let page = Page::of_run(&project_with(&[gap(0, 1, "failed", "no answer")]), "run");
    assert_eq!(page.texts("#decode .card"), ["Failed No answer."]);
    assert!(!page.has(".switch, .key, .capacity"));
}

#[test]
fn axes_sort_by_number_and_close_contexts_get_different_labels() {
    let cells = [131_072, 32_768, 512, 32_704, 1536, 8192].map(|context| cell(context, 1, 50.0));
    let page = Page::of_run(&project_with(&cells), "run");
    assert_eq!(page.texts("#decode tbody th"), ["512", "1.5K", "8K", "32,704", "32K", "128K"]);
}

#[test]
fn repeats_show_the_median_of_the_valid_ones_and_their_spread() {
    let cells =
        [cell(0, 1, 90.0), cell(0, 1, 130.0), gap(0, 1, "failed", "crashed"), cell(0, 1, 100.0), cell(0, 2, 150.0)];
    let page = Page::of_run(&project_with(&cells), "run");
    assert_eq!(page.texts("#decode button .m0")[0], "100.0 100 ms TTFT ±20.0%, n=3 of 4, unsteady");
    assert!(page.text("#decode-0-0").contains("90.0 to 130.0"));
    assert!(page.text("#decode-0-0").contains("one repeat failed: crashed"));
    assert_eq!(page.rows("#measurements tbody tr").len(), 5);
}

#[test]
fn end_to_end_has_its_own_section_and_says_what_it_includes() {
    let end_to_end = with(cell(0, 8, 700.0), json!({ "phase": "end_to_end" }));
    let page = Page::of_run(&project_with(&[cell(0, 4, 200.0), end_to_end]), "run");
    assert_eq!([&page.texts("#decode .card b")[0], &page.texts("#end_to_end .card b")[0]], ["200.0", "700.0"]);
    assert!(page.text("#end_to_end .legend").contains("includes prefill"));
}

#[test]
fn chart_lines_break_at_cells_that_are_not_valid() {
    let cells =
        [cell(0, 1, 50.0), cell(0, 2, 90.0), gap(0, 4, "looped", "repeats"), cell(0, 8, 200.0), cell(0, 16, 300.0)];
    let page = Page::of_run(&project_with(&cells), "run");
    let lines = page.attributes(".card:first-child .w520 polyline", "points");
    assert_eq!(lines.iter().map(|line| line.matches(',').count()).collect::<Vec<_>>(), [2, 2]);
    assert_eq!(page.texts(".card:first-child .w520 path title")[2], "8 requests: 200.0 tok/s");
}

#[test]
fn figures_per_gpu_and_cost_appear_only_with_their_facts() {
    let project = project_with(&[cell(0, 4, 600.0), cell(0, 8, 1000.0)]);
    project.write("results/run.toml", "[hardware]\ngpu = \"A100\"");
    let text = Page::of_run(&project, "run").text("main");
    assert!(!text.contains("per GPU") && !text.contains("cost"));

    project.write("results/run.toml", "[hardware]\ngpu = \"A100\"\ngpu_count = 8\nprice_per_hour = 9");
    let stats = Page::of_run(&project, "run").texts(".stats p");
    assert_eq!(stats[1], "Peak per GPU 125.0 tok/s 8 requests at 0 context");
    assert_eq!(stats[2], "Lowest cost 2.50 per 1M output tokens 8 requests at 0 context");
}

#[test]
fn notes_are_markdown_that_cannot_run_or_load_anything() {
    let project = project_with(&[cell(0, 1, 50.0)]);
    project.write(
        "results/run.md",
        "# Top\n\n#### Deep {onclick=x()}\n\n**Bold** <script>x()</script> [a](JaVaScRiPt:x()) [b](&#106;avascript:x()) \
         <javascript:x()> ![c](data:image/png,x) ![chart](https://example.org/c.png) [ok](https://example.org/)\n\n\
         <img src=x onerror=x()>\n\nRun `serve --api-key abc123`.",
    );
    let page = Page::of_run(&project, "run");
    assert_eq!((page.text("#notes h3"), page.text("#notes strong")), ("Top".into(), "Bold".into()));
    assert_eq!(page.text("#notes h4"), "Deep {onclick=x()}");
    assert_eq!(page.attributes("#notes a", "href"), ["https://example.org/c.png", "https://example.org/"]);
    assert!(!page.has("#notes :is(script, img, [onclick])"));
    assert_eq!(page.text("#notes code"), "serve --api-key <redacted>");
}

#[test]
fn markup_in_any_field_stays_text_on_every_page() {
    let evil = "</script><x-evil a=\"'> & javascript:x()";
    let project = Project::new();
    for (name, date) in [("a", "2026-01-01"), ("b", "2026-01-02")] {
        let run = json!({
            "format": "speedmatrix", "version": 1, "title": format!("{evil}{name}"), "tags": [evil], "caveats": [evil], "date": date,
            "model": { "id": "<x-evil>" }, "hardware": { "gpu": evil }, "method": { "tool": evil },
            "engine": { "name": evil, "repository": "javascript:x()", "commit": "abc", "launch_command": format!("{evil} {name}") },
            "measurements": [cell(0, 1, 50.0), cell(0, 2, 90.0), gap(0, 4, "failed", evil)],
        });
        project.write(&format!("results/{name}.json"), run.to_string());
    }
    let quoted = json!(evil);
    let settings = format!(
        "[site]\ntitle = {quoted}\ndescription = {quoted}\n[[compare]]\nname = {quoted}\nruns = [\"a\", \"b\"]"
    );
    project.write("results/speedmatrix.toml", settings).run(&["build", "--base-url", "https://example.org"]).exits(0);
    for (name, content) in project.files("site") {
        let content = String::from_utf8_lossy(&content);
        if [".html", ".svg", ".xml", ".md"].iter().any(|kind| name.ends_with(kind)) {
            assert!(!content.contains("<x-evil") && !content.contains("href=\"javascript"), "{name}");
        }
    }
    assert_eq!(Page::parse(&project.read("site/runs/a/index.html")).text("h1"), format!("{evil}a a"));
    assert_links_hold(&project.files("site"));
}

#[test]
fn a_published_run_gives_the_same_figures_in_another_folder() {
    let project = Project::new();
    project.write("results/run.json", include_str!("../../fixtures/v1/result.json")).run(&["build"]).exits(0);
    let other = Project::new();
    other.write("results/run.json", project.read("site/runs/run/data.json")).run(&["build"]).exits(0);
    for file in ["data.csv", "matrix.md", "data.json"].map(|file| format!("site/runs/run/{file}")) {
        assert_eq!(other.read(&file), project.read(&file));
    }
}

#[test]
fn the_index_lists_every_run_newest_first_and_warns_of_mixed_methods() {
    let project = project_of(&["new", "old", "undated"]);
    project.write("results/old.toml", "date = 2026-01-01\n[hardware]\ngpu = \"L4\"\n[engine]\nname = \"vllm\"");
    project.write("results/new.toml", "date = 2026-02-01").run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/index.html"));
    assert_eq!(page.texts(".runs a"), ["new", "old", "undated"]);
    assert_eq!(page.rows(".runs tbody tr")[1], "old | L4 | vllm | 2026-01-01 | 50.0 1K × 1 | 160.0 1K × 4 | —");
    assert!(!page.has("#mixed"));

    project.write("results/other.json", result("m", &[with(cell(0, 1, 9.0), json!({ "phase": "end_to_end" }))]));
    project.run(&["build"]).exits(0);
    assert!(Page::parse(&project.read("site/index.html")).has("#mixed"));
}

#[test]
fn the_method_page_defines_every_status_and_sets_the_tools_side_by_side() {
    let project = project_of(&["a"]);
    project.run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/method/index.html"));
    assert_eq!(page.texts("#statuses dt").len(), 8);
    let tools = page.texts("#tools tbody th");
    assert!(
        ["speedmatrix", "llama-bench", "llm-inference-bench"].iter().all(|tool| tools.contains(&(*tool).into())),
        "{tools:?}"
    );
}
