//! Tables as people type and edit them.

use super::{built, llama_bench, rows, run_count, speeds};
use crate::support::Project;

#[test]
fn a_ditto_mark_stands_for_the_cell_above() {
    for mark in ["〃", "\"\"\"\"", "Ditto"] {
        let table = format!(
            "model,phase,context_tokens,concurrency,total_tok_s\nwren,decode,0,1,50\n{mark},decode,0,8,300\n\
             lark,decode,0,1,70\n{mark},decode,0,8,400\n"
        );
        let rows = rows("a.csv", table);
        assert_eq!((rows.len(), run_count(&rows)), (4, 2), "{mark}");
    }
}

#[test]
fn a_table_that_is_struck_out_whole_is_not_read() {
    let table = |speed| llama_bench("wren 8B Q4_0", &[("tg128", speed)]);
    let text = format!("<del>\n\n{}\n</del>\n\n{}", table("12.5"), table("95.5"));
    assert_eq!(speeds(&rows("a.md", text)), ["decode 0 1 95.5"]);
}

#[test]
fn a_drivers_version_in_a_heading_is_no_address() {
    let table = |speed| llama_bench("wren 8B Q4_0", &[("tg128", speed)]);
    let text = format!("## Adrenalin 25.10.2.1\n{}\n## Adrenalin 25.9.1.1\n{}", table("91.5"), table("95.5"));
    let (_, site) = built("a.md", text);
    assert!(site.contains("Adrenalin 25.10.2.1") && site.contains("Adrenalin 25.9.1.1"));
}

#[test]
fn a_backend_is_no_rival_of_itself_in_another_letter_case() {
    let table = "model,backend,phase,context_tokens,concurrency,total_tok_s\nwren,ROCm,decode,0,1,50\n\
                 wren,Vulkan,decode,0,1,57\nlark,rocm,decode,0,1,30\nlark,vulkan,decode,0,1,36\n";
    let project = Project::new();
    let study = project.write("results/a.csv", table).run(&["study", "--rows", "model", "--columns", "backend"]);
    let study = study.exits(0).stdout;
    assert!(study.contains("Vulkan decodes fastest on both models"), "{study}");
}
