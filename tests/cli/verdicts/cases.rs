use serde_json::{Value, json};

use crate::page::Page;
use crate::site::with;
use crate::support::{Project, cell, result};

/// A measurement of a case is a valid decode cell of one request at context 0, unless it says otherwise.
fn run_of(title: &str, case: &Value) -> String {
    let measurement = |stated: &Value| {
        let requests = stated["request_rate"].is_null().then_some(1);
        let usual = json!({ "phase": "decode", "context_tokens": 0, "concurrency": requests, "status": "valid" });
        with(usual, stated.clone())
    };
    let measurements: Value = case["measurements"].as_array().unwrap().iter().map(measurement).collect();
    with(
        with(json!({ "title": title }), case.clone()),
        json!({ "format": "speedmatrix", "version": 1, "measurements": measurements }),
    )
    .to_string()
}

/// The browser's comparison is held to the same cases.
#[test]
fn a_comparison_reads_as_the_shared_cases_say() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../../fixtures/comparisons.json")).unwrap();
    let (project, mut settings) = (Project::new(), String::new());
    for (number, case) in cases.iter().enumerate() {
        project.write(&format!("results/{number}/base.json"), run_of("base", &case["base"]));
        project.write(&format!("results/{number}/new.json"), run_of("new", &case["new"]));
        settings += &format!("[[compare]]\nname = 'case {number}'\nruns = ['{number}/base', '{number}/new']\n");
    }
    project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
    for (number, case) in cases.iter().enumerate() {
        let page = Page::parse(&project.read(&format!("site/compare/case-{number}/index.html")));
        let lines = [page.rows("#comparison tr"), page.texts("#comparison :is(.outcome, li, .head > *)")].concat();
        for line in case["shows"].as_array().unwrap() {
            assert!(lines.iter().any(|shown| shown == line), "{}: {line} is not in {lines:#?}", case["name"]);
        }
        for words in case["omits"].as_array().unwrap() {
            assert!(!lines.join("\n").contains(words.as_str().unwrap()), "{}: {words} is in {lines:#?}", case["name"]);
        }
    }
}

/// The figures of a case are in order, the best first. The browser's ranking is held to the same cases.
#[test]
fn a_study_gives_the_stars_that_the_shared_cases_say() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../../fixtures/rankings.json")).unwrap();
    for case in cases {
        let (project, metric) = (Project::new(), case["metric"].as_str().unwrap());
        let field = if metric == "total" { "total_tok_s" } else { "ttft_ms" };
        let figures = case["figures"].as_array().unwrap();
        for (place, figure) in figures.iter().enumerate() {
            let stated = json!({ field: figure[0], format!("{metric}_stddev"): figure[1] });
            project.write(&format!("results/{place}.json"), result("m", &[with(cell(0, 1, 9.0), stated)]));
            project.write(&format!("results/{place}.toml"), format!("[params]\nplace = {place}"));
        }
        let rows = project
            .run(&["study", "results", "--rows", "place", "--metric", metric, "--format", "csv"])
            .exits(0)
            .rows();
        let mut starred: Vec<u64> =
            rows.iter().filter(|row| row["best"] == "true").map(|row| row["place"].parse().unwrap()).collect();
        starred.sort_unstable();
        assert_eq!(starred, Vec::from_iter(0..case["stars"].as_u64().unwrap()), "{}", case["name"]);
    }
}

#[test]
fn a_caution_names_the_odd_run_above_the_figures_in_every_form() {
    let project = Project::new();
    project.write("results/speedmatrix.toml", "[hardware]\ngpu = 'L4'");
    for name in ["a", "b", "odd"] {
        project.write(&format!("results/{name}.json"), result("m", &[cell(0, 1, 100.0)]));
    }
    let odd = with(
        serde_json::from_str(&result("m", &[cell(0, 1, 137.0)])).unwrap(),
        json!({ "method": { "tool": "other" } }),
    );
    project.write("results/odd.json", odd.to_string());
    for format in ["table", "markdown", "html", "svg"] {
        let text = project.run(&["compare", "results/a.json", "results/odd.json", "--format", format]).exits(0).stdout;
        assert!(text.find("Methods differ").unwrap() < text.find("+37.0%").unwrap(), "{text}");
    }
    project
        .write(
            "results/speedmatrix.toml",
            "[hardware]\ngpu = 'L4'\n[[compare]]\nname = 'all'\nruns = ['a', 'b', 'odd']",
        )
        .run(&["build"])
        .exits(0);
    for file in ["index.html", "embed.html"] {
        let cautions = Page::parse(&project.read(&format!("site/compare/all/{file}"))).texts(".cautions li");
        assert_eq!(cautions.len(), 1);
        assert!(cautions[0].starts_with("Methods differ: odd was not measured like a,"), "{cautions:?}");
    }
}

#[test]
fn a_run_keeps_its_colour_in_every_chart() {
    let row = |context| [cell(context, 1, 100.0), cell(context, 2, 150.0)];
    let project = Project::new();
    project.write("results/a.json", result("m", &row(1024)));
    project.write("results/b.json", result("m", &[row(1024), row(32_000)].concat()));
    project.write("results/c.json", result("m", &[row(1024), row(32_768)].concat()));
    project
        .write("results/speedmatrix.toml", "[[compare]]\nname = 'all'\nruns = ['a', 'b', 'c']")
        .run(&["build"])
        .exits(0);
    let page = Page::parse(&project.read("site/compare/all/index.html"));
    assert_eq!(page.text(".card:nth-child(2) figcaption b"), "Sustained decode: total tok/s at 32K context");
    assert_eq!(page.texts(".card:nth-child(2) .w520 [font-weight]"), ["b", "c"]);
    assert_eq!(page.attributes(".card:nth-child(2) .w520 [font-weight]", "class"), ["s1", "s2"]);
    assert_eq!(page.attributes(".card:nth-child(2) .w520 polyline", "class"), ["s1", "s2"]);
}

#[test]
fn data_formats_give_marked_figures_real_lengths_and_any_metric() {
    let queued = |total| with(cell(32_768, 64, total), json!({ "status": "queued" }));
    let tail = |context, ms: f64| with(cell(context, 1, 100.0), json!({ "ttft_p95_ms": ms, "power_w": ms }));
    let project = Project::new();
    project.write("a.json", result("m", &[tail(32_768, 200.0), cell(32_768, 2, 9.0), queued(500.0)]));
    project.write("b.json", result("m", &[tail(32_000, 300.0), queued(750.0)]));
    let compare =
        |metric, format| project.run(&["compare", "a.json", "b.json", "--metric", metric, "--format", format]).exits(0);
    let columns = ["context_tokens", "new_length_tokens", "base", "new", "change_percent", "verdict"];
    let lines = |metric| -> Vec<String> {
        compare(metric, "csv").rows().iter().map(|row| columns.map(|column| row[column].as_str()).join(",")).collect()
    };
    assert_eq!(lines("total"), ["32768,32000,100,100,0,same", "32768,,9,,,lost", "32768,32768,500,750,50,marked"]);
    assert_eq!(lines("ttft:p95"), ["32768,32000,200,300,50,worse"]);
    assert!(compare("ttft:p95", "table").stdout.contains("200 ms to 300 ms"));
    assert!(compare("tokens-per-joule", "table").stdout.contains("0.500 to 0.333"));
    compare("goodput", "table").says("No cell has goodput").says("ttft:p95");
}

#[test]
fn typed_parameters_are_listed_by_their_keys() {
    let project = Project::new();
    for (name, params) in [("a", "power_limit_w = 300\nbatch = 512"), ("b", "power_limit_w = 450\nbatch = '512'")] {
        project.write(&format!("{name}.json"), result("m", &[cell(0, 1, 100.0)]));
        project.write(&format!("{name}.toml"), format!("[params]\n{params}"));
    }
    let found = project.run(&["compare", "a.json", "b.json", "--format", "json"]).exits(0).json();
    let row =
        json!({ "group": "parameters", "key": "power_limit_w", "name": "power_limit_w", "base": "300", "new": "450" });
    assert_eq!(found["differences"], json!([row]));
}

#[test]
fn the_method_page_states_the_rule_and_every_metric() {
    let project = Project::new();
    project.write("results/a.json", result("m", &[cell(0, 1, 100.0)])).run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/method/index.html"));
    assert_eq!(
        page.texts("#matching dt"),
        ["Matching cells", "Data sets", "Deviation", "Margin", "Stars", "Unsteady", "Setup and method"]
    );
    assert!(page.texts("#figures code").contains(&"tokens-per-joule".to_owned()));
}

#[test]
fn a_sweep_over_midnight_and_another_tag_are_the_same_method() {
    let project = Project::new();
    let figures = |load: u32| {
        json!({
            "backend": "openai", "max_concurrency": load, "request_rate": "inf", "duration": 10.0, "completed": 64,
            "total_input_tokens": 65_536, "total_output_tokens": 8192, "output_throughput": 819.2, "median_ttft_ms": 50.0,
        })
    };
    for (file, load, date) in
        [("a", 1, "01-235000"), ("a", 8, "02-001000"), ("b", 1, "05-100000"), ("b", 8, "05-102000")]
    {
        let vllm =
            json!({ "date": format!("202603{date}"), "model_id": "wren", "tokenizer_id": "wren", "num_prompts": 64 });
        project.write(&format!("{file}/c{load}.json"), with(figures(load), vllm).to_string());
        let sglang = json!({ "tag": file, "dataset_name": "random", "total_output_tokens_retokenized": 8192 });
        project.write(&format!("{file}.jsonl"), with(figures(load), sglang).to_string());
    }
    for sides in [["a", "b"], ["a.jsonl", "b.jsonl"]] {
        let text = project.run(&["compare", sides[0], sides[1]]).exits(0).stdout;
        assert!(text.contains("819.2 to 819.2") && !text.contains("Methods differ"), "{text}");
    }
}
