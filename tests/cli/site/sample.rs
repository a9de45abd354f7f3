//! The results and site that are part of the repository.

use std::io::Write;

use crate::page::{Page, assert_links_hold};
use crate::support::{Output, Project, files_under};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn built() -> Project {
    let project = Project::new();
    project.run(&["build", &format!("{REPOSITORY}/results"), "--strict"]).exits(0);
    project
}

fn sample_page() -> Page {
    Page::parse(&built().read("site/runs/lfm2.5-vl-3b/index.html"))
}

/// Elsewhere a logarithm's last digit can move a point of a chart by a pixel.
#[test]
#[cfg_attr(not(target_os = "linux"), ignore)]
fn the_committed_site_and_readme_are_fresh() {
    for args in [&["build", "--check", "--strict"][..], &["embed", "--check", "README.md"]] {
        Output::of(Project::new().command(args).current_dir(REPOSITORY)).exits(0);
    }
    assert_links_hold(&files_under(format!("{REPOSITORY}/site").as_ref()));
}

#[test]
fn the_sample_page_names_its_run_and_headline_cells() {
    let page = sample_page();
    assert_eq!(page.text("h1"), "LFM2.5-VL-3B on RTX PRO 6000 Blackwell Server Edition 96GB");
    assert_eq!(
        page.texts(".sub"),
        [
            "sglang · 0.5.6.post3.dev9265+g05c584c44 · BF16",
            "3 contexts (8K–27K) × 8 concurrency levels (1–128) · prefill at 8K, 16K, 27K, 32K"
        ]
    );
    assert_eq!(
        page.texts(".stats p"),
        [
            "One request 212.0 tok/s at 8K context",
            "Peak total 11.6K tok/s 128 requests at 8K context",
            "Peak prefill 47.1K tok/s at 16K context",
            "Valid cells 18 of 24 4 looped, 2 over capacity"
        ]
    );
    let setup = page.rows("#setup dl div");
    for line in ["VRAM | 96 GB", "Benchmark tool | llm-inference-bench v0.6.2", "Max output | 4,096 tokens"] {
        assert!(setup.contains(&line.to_owned()), "{line} in {setup:?}");
    }
    assert!(page.text("#command code").ends_with("--port 8000 --api-key <redacted>"));
}

#[test]
fn the_sample_page_shows_every_figure() {
    let page = sample_page();
    assert_eq!(page.texts("#prefill .card")[0], "8K context 44.2K 186 ms TTFT");
    let first_row = page.texts("#decode tbody tr:first-child button > :first-child");
    assert_eq!(first_row[3..6], ["Looped", "2,724.9 232 ms TTFT", "Looped"]);
    assert_eq!(page.texts("#decode button .m3")[0], "4.7 ms 212.0 tok/s");
    let rows = page.rows("#measurements tbody tr");
    assert_eq!(rows.len(), 28);
    assert_eq!(rows[0], "Prefill | 8K | 1 | Valid | 44.2K | — | 186 ms | — | — | 1 | — | —");
    assert_eq!(rows[7], "Sustained decode | 8K | 8 | Looped | — | — | — | — | — | 0 | 0 | —");
    assert_eq!(
        rows[11],
        "Sustained decode | 8K | 128 | Valid | 11.6K | 95.3 | 2,619 ms | 10.5 ms | 128.0 | 0 | 346,925 | 30.0 s"
    );
    assert_eq!(rows[27], "Sustained decode | 27K | 128 | Over capacity | — | — | — | — | — | — | — | —");
}

#[test]
fn the_sample_page_answers_how_many_users() {
    let page = sample_page();
    assert_eq!(
        page.texts(".capacity .card"),
        [
            "8K context 16 requests 172.7 tok/s each. 32 and 64 looped; 128 misses TTFT (2,619 ms).",
            "16K context 32 requests 122.0 tok/s each. 64 misses TTFT (2,737 ms).",
            "27K context 32 requests 102.3 tok/s each. 64 misses TTFT (3,887 ms)."
        ]
    );
    assert!(page.text(".capacity .note").contains("warm prompt cache"));
    assert_eq!(page.texts("#decode td.meets").len(), 15);
}

#[test]
fn the_sample_page_is_light() {
    let project = built();
    let sizes = ["runs/lfm2.5-vl-3b/index.html", "assets/site.css", "assets/run.js"].map(|file| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(project.read(&format!("site/{file}")).as_bytes()).unwrap();
        encoder.finish().unwrap().len()
    });
    assert!(sizes.iter().sum::<usize>() <= 30_000, "{sizes:?}");
}
