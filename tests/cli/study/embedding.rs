//! Studies and trimmed matrices in markers.

use super::*;

fn embedded(project: &Project, request: &str) -> String {
    project.write("doc.md", format!("<!-- speedmatrix: {request} -->\n<!-- /speedmatrix -->\n"));
    project.run(&["embed", "doc.md"]).exits(0);
    project.read("doc.md")
}

#[test]
fn a_marker_names_a_study_or_states_its_keys() {
    let project = backends();
    let settings =
        "[[study]]\nname = \"At load\"\nrows = [\"model\"]\ncolumns = [\"backend\"]\nwhere = { concurrency = 8 }";
    project.write("results/speedmatrix.toml", settings);
    for request in
        ["results study=\"At load\"", "results study=at-load", "results rows=model columns=backend concurrency=8"]
    {
        let text = embedded(&project, &format!("{request} compact=true"));
        assert!(text.contains("| **finch** | cuda | **★ 600.0** | 400.0 |"), "{text}");
        assert!(text.lines().count() <= 10, "{text}");
    }
    assert!(embedded(&project, "results study=at-load format=chart").contains("](doc-at-load-chart.svg)"));
    assert!(project.read("doc-at-load-chart.svg").contains("How often each is best or tied"));
    project.run(&["embed", "--check", "doc.md"]).exits(0);
}

#[test]
fn markers_and_show_trim_a_matrix() {
    let project = Project::new();
    let cells = [decode(0, 1, 11.0), decode(0, 8, 12.0), decode(8190, 1, 13.0), decode(8190, 8, 14.0)];
    add(&project, "a", json!({ "model": "m" }), &cells);
    let text = embedded(&project, "results/a.json context=8k concurrency=8 compact=true");
    assert!(
        text.contains("14.0") && !text.contains("13.0") && !text.contains("12.0") && !text.contains("TTFT"),
        "{text}"
    );

    let show = |flags: &[&str]| project.run(&[&["show", "results", "--format", "csv"], flags].concat());
    let totals: Vec<String> = show(&["--concurrency", "1", "--phase", "decode"])
        .rows()
        .iter()
        .map(|row| row["total_tok_s"].clone())
        .collect();
    assert_eq!(totals, ["11", "13"]);
    show(&["--context", "4k"]).exits(2).says("context 0, 8190");
}

#[test]
fn a_folder_s_table_links_to_its_runs_when_the_site_has_an_address() {
    let project = backends();
    assert!(!embedded(&project, "results").contains("]("));
    project.write("results/speedmatrix.toml", "[site]\nbase_url = \"https://example.org/speed\"");
    assert!(embedded(&project, "results").contains("(https://example.org/speed/runs/finch-cuda/)"));
}

#[test]
fn a_study_s_keys_need_a_study() {
    let project = backends();
    for (request, message) in
        [("results columns=backend", "is for a study"), ("results rows=modle", "did you mean `model`?")]
    {
        project.write("doc.md", format!("<!-- speedmatrix: {request} -->\n<!-- /speedmatrix -->\n"));
        project.run(&["embed", "doc.md"]).exits(2).says("line 1").says(message);
    }
}
