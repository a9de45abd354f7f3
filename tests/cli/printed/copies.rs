//! What is a copy of another file's results, and which of the two stays.

use super::serving::block;
use super::{columns, llama_bench, run_count};
use crate::support::Project;

fn table(model: &str, prefill: &str, decode: &str) -> String {
    llama_bench(model, &[("pp512", &format!("{prefill} ± 4.20")), ("tg128", &format!("{decode} ± 0.30"))])
}

fn runs(project: &Project) -> Vec<String> {
    let mut runs = columns(&project.rows("results"), &["run"]);
    runs.dedup();
    // Without the fingerprint of the setup.
    runs.iter()
        .map(|run| run.rsplit_once('-').filter(|(_, end)| end.len() == 8).map_or(&**run, |(name, _)| name).into())
        .collect()
}

#[test]
fn equal_figures_of_another_setup_are_no_copy() {
    let csv = |gpu: &str, first: &str, second: &str| {
        format!(
            "model,gpu,phase,context_tokens,total_tok_s\nlark,{gpu},decode,0,{first}\nlark,{gpu},decode,4096,{second}\n"
        )
    };
    let project = Project::new();
    project.write("results/a.csv", csv("L40S", "61.2", "54.8")).write("results/b.csv", csv("A40", "61", "55"));
    assert_eq!(runs(&project), ["a", "b"]);
    project.write("results/b.csv", csv("L40S", "61", "55"));
    assert_eq!(runs(&project), ["a"]);

    let first = table("llama 8B Q4_0", "900.25", "40.75");
    for (from, to) in
        [("llama 8B", "phi3 8B"), ("Q4_0", "Q5_0"), ("CUDA", "Vulkan"), ("| 99", "| 20"), ("0.30", "0.70")]
    {
        let project = Project::new();
        project.write("results/a.log", &first).write("results/b.log", first.replace(from, to));
        assert_eq!(runs(&project), ["a", "b"], "{to}");
    }
}

#[test]
fn a_copy_equals_one_file() {
    let project = Project::new();
    project.write("results/a.log", table("llama 8B Q4_0", "900.25", "40.75"));
    project.write("results/b.log", table("llama 8B Q4_0", "950.25", "44.75"));
    project.write("results/c.log", table("llama 8B Q4_0", "900.25", "44.75"));
    assert_eq!(runs(&project), ["a", "b", "c"]);
}

#[test]
fn the_file_that_records_more_stays_wherever_the_paste_lies() {
    let pasted = table("llama 8B Q4_0", "900.25", "40.75");
    let log = format!("llama-bench -m lark-8b-Q4_0.gguf\n  Device 0: NVIDIA L40S, compute capability 8.9\n{pasted}");
    for paste in ["README.md", "a.log", "docs/best.txt", "logs/a.md"] {
        let project = Project::new();
        project.write("results/logs/z.log", &log).write(&format!("results/{paste}"), &pasted);
        assert_eq!(runs(&project), ["logs--z"], "{paste}");
    }
    let project = Project::new();
    project.write("results/README.md", &pasted).write("results/z.log", &pasted);
    assert_eq!(runs(&project), ["z"]);

    let project = Project::new();
    let collected = pasted.clone() + &table("phi3 8B Q4_0", "950.25", "44.75");
    project.write("results/all.md", collected).write("results/z.md", &pasted);
    assert_eq!(runs(&project), ["all", "z"]);
}

#[test]
fn a_table_of_several_runs_is_judged_run_by_run() {
    let logs = [
        ("llama 8B Q4_0", "900.25", "40.75"),
        ("phi3 8B Q4_0", "950.25", "44.75"),
        ("gemma 8B Q4_0", "800.25", "33.75"),
    ];
    let logs = logs.map(|(model, prefill, decode)| table(model, prefill, decode));
    let rows = |log: &str| log.lines().skip(2).map(|row| row.to_owned() + "\n").collect::<String>();
    let project = Project::new();
    project.write("results/a/x.log", &logs[0]).write("results/b/y.log", &logs[1]);
    project.write("results/README.md", logs[0].clone() + &rows(&logs[1]) + &rows(&logs[2]));
    let rows = project.rows("results");
    assert_eq!((rows.len(), run_count(&rows)), (6, 3));
    assert!(
        rows.iter().all(|row| row["run"].starts_with("readme") == ["800.25", "33.75"].contains(&&*row["total_tok_s"]))
    );
}

#[test]
fn a_log_is_a_copy_of_json_in_another_folder_but_json_never_is() {
    let json = serde_json::json!({
        "model_id": "acme/lark", "duration": 25.596, "completed": 40, "max_concurrency": 4,
        "total_input_tokens": 40960, "total_output_tokens": 5120, "output_throughput": 200.0312,
    });
    let project = Project::new();
    project.write("results/one.json", json.to_string()).write("results/old/two.json", json.to_string());
    project.write("results/logs/three.log", block(Some(4), "200.03"));
    assert_eq!(runs(&project), ["old--two", "one"]);
}
