//! Files that benchmark tools write beside their results, named so that nobody wonders why they are skipped.

use super::json::Object;

/// The top-level keys that mark a file, and what it is.
const KINDS: &[(&[&str], &str)] = &[
    (&["signature", "results"], "the checkpoint of an unfinished llm-inference-bench run; resume it to get a result"),
    (&["metadata", "selected_summary"], "an answer-quality run of llm-inference-bench"),
    (&["tool_eval"], "a tool-calling accuracy run of llm-inference-bench"),
    (&["results", "n-shot"], "an accuracy run of lm-evaluation-harness"),
    (&["error_type", "bench_overrides"], "the note of a failed step in a vLLM sweep"),
    (&["model_id", "num_prompts", "request_throughput"], "a vLLM run without output tokens, such as an embedding test"),
    (&["avg_latency", "latencies"], "an offline `vllm bench latency` run; use `vllm bench serve`"),
    (&["benchmark", "model", "metric"], "vLLM's copy of a result for the PyTorch dashboard"),
    (&["input_config", "timeslices"], "AIPerf's time slices; the result is in profile_export_aiperf.json"),
    (
        &["input_config", "request_latency"],
        "a GenAI-Perf export, which is not read; measure with its successor, AIPerf",
    ),
    (&["phases", "schema_version"], "AIPerf's list of phases; the result is in profile_export_aiperf.json"),
    (&["experiments", "service_kind"], "GenAI-Perf's per-request records"),
    (&["metadata", "metrics", "error"], "AIPerf's per-request records; the result is in profile_export_aiperf.json"),
];

pub fn describe(object: &Object) -> Option<&'static str> {
    let by_keys = KINDS.iter().find(|(keys, _)| object.has_all(keys)).map(|(_, what)| *what);
    by_keys.or_else(|| {
        if object.has("metadata") && object.mentions("paired_comparison") {
            Some("a comparison of two answer-quality runs of llm-inference-bench")
        } else if object.scalar("schema").is_some_and(|schema| schema.starts_with("lil-collectives-result/"))
            || (object.has("metadata") && (object.has("p2pmark") || object.has("amd_fabric")))
        {
            Some("an interconnect test of llm-inference-bench")
        } else if object.has("benchmarks") && object.mentions("decode_times") {
            Some("a GuideLLM 0.1 report, which is not read; measure with GuideLLM 0.2 or later")
        } else {
            None
        }
    })
}
