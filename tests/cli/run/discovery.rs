//! What is learnt about each engine, and the matrix chosen for it.

use serde_json::json;

use super::*;

fn discovered(setup: Setup) -> Bench {
    let bench = Bench::new(setup);
    bench.decode("").exits(0);
    assert_about(&bench.row(), "total_tok_s", 200.0);
    bench
}

#[track_caller]
fn assert_plan(setup: Setup, flags: &str, expected: &[&str]) {
    let plan = Bench::new(setup).run(&format!("--dry-run {flags}")).exits(0).stdout;
    for text in expected {
        assert!(plan.contains(text), "expected {text:?} in: {plan}");
    }
}

#[test]
fn sglang_tells_its_setup_but_its_keys_stay_out() {
    let bench = discovered(engines::sglang());
    let file = bench.file();
    assert_eq!(file["model"], json!({ "id": "acme/Tiny-3B", "served_name": "tiny", "quantization": "fp8" }));
    let engine = &file["engine"];
    assert_eq!((&engine["name"], &engine["version"]), (&json!("sglang"), &json!("0.5.9")));
    assert_eq!((&engine["context_limit_tokens"], &engine["kv_budget_tokens"]), (&json!(32768), &json!(100_000)));
    assert_eq!(file["hardware"]["gpu_count"], 2);
    let command = engine["launch_command"].as_str().unwrap();
    assert!(
        command.starts_with("sglang serve $HOME/tiny") && command.ends_with("--max-total-tokens 100000"),
        "{command}"
    );
    for private in ["plum-orchard", "quince-harbour", "10.9.8.7", "/ada", "127.0.0.1"] {
        assert!(!bench.project.read(OUT).contains(private), "{private}");
    }
}

#[test]
fn an_older_sglang_behind_a_gateway_is_known_by_its_info() {
    let mut setup = engines::sglang();
    let info = setup.pages.remove("/server_info").unwrap().replace(r#""dp_size":1"#, r#""dp_size":2"#);
    setup.pages.insert("/get_server_info".into(), info);
    setup.pages.extend(Setup::default().pages);
    assert_plan(setup, "", &["sglang 0.5.9", "200,000 tokens (SGLang's max_total_num_tokens × 2 ranks)"]);
}

#[test]
fn vllm_s_stated_budget_beats_its_blocks_and_the_user_s_beats_both() {
    let blocks = r#"block_size="16",num_gpu_blocks="9000""#;
    let stated = format!(r#"{blocks},kv_cache_size_tokens="50000""#);
    let file = discovered(engines::vllm(&stated)).file();
    assert_eq!((&file["model"]["id"], &file["engine"]["version"]), (&json!("Tiny-3B"), &json!("0.19.1")));
    assert_eq!(file["engine"]["kv_budget_tokens"], 50_000);
    assert_eq!(file["engine"]["kv_budget_source"], "vLLM's kv_cache_size_tokens");

    assert_plan(engines::vllm(blocks), "", &["144,000 tokens (vLLM's num_gpu_blocks × block_size"]);
    assert_plan(engines::vllm(r#"block_size="16",num_gpu_blocks="100""#), "", &["KV budget      unknown"]);
    assert_plan(engines::vllm(&stated), "--kv-budget 20k", &["20,480 tokens (Given with --kv-budget)"]);
}

#[test]
fn a_guessed_budget_skips_no_cell() {
    let blocks = r#"block_size="16",num_gpu_blocks="512""#;
    for (labels, flags, status) in [
        (blocks.to_owned(), "", "valid"),
        (blocks.to_owned(), "--kv-budget 8k", "over_capacity"),
        (format!(r#"{blocks},kv_cache_size_tokens="8192""#), "", "over_capacity"),
    ] {
        let bench = Bench::new(engines::vllm(&labels));
        bench.decode(&format!("--contexts 4k --concurrency 1,2 {flags}")).exits(0);
        assert_eq!(bench.statuses(), ["valid", status]);
    }
}

#[test]
fn the_model_that_is_marked_as_loaded_is_measured() {
    for (key, asleep, awake) in [("loaded", json!(false), json!(true)), ("state", json!("not-loaded"), json!("loaded"))]
    {
        let cards = json!([{ "id": "wren", key: asleep }, { "id": "finch", key: awake }]);
        assert_plan(engines::with_pages(json!({ "/v1/models": { "data": cards } })), "", &["Model          finch"]);
    }
}

#[test]
fn llama_cpp_s_slots_are_not_multiplied_into_a_budget() {
    let bench = discovered(engines::llama_cpp(4));
    let file = bench.file();
    let model = json!({ "id": "Tiny-3B", "served_name": "Tiny-3B-Q4_K_M.gguf", "quantization": "Q4_K_M" });
    assert_eq!(file["model"], model);
    let engine = json!({
        "name": "llama.cpp", "version": "b9000", "commit": "abc1234", "context_limit_tokens": 4096,
        "options": [{ "name": "total_slots", "value": "4" }],
    });
    assert_eq!(file["engine"], engine);
    assert_eq!(bench.method_option("Counted by"), "Server's per-token timings");
}

#[test]
fn ollama_is_known_by_its_own_api() {
    let file = discovered(engines::ollama()).file();
    assert_eq!(file["engine"], json!({ "name": "ollama", "version": "0.20.2", "context_limit_tokens": 4096 }));
    assert_eq!(file["model"]["quantization"], "Q4_0");
}

#[test]
fn an_unknown_server_with_misleading_pages_is_still_measured() {
    let mut setup = Setup::default();
    let pages =
        [("/version", r#"{"version":"1.2"}"#), ("/metrics", "[{}]"), ("/props", "<html>"), ("/server_info", "7")];
    setup.pages.extend(pages.map(|(path, page)| (path.into(), page.into())));
    let file = discovered(setup).file();
    assert!(file["engine"]["name"].is_null());
    assert_eq!(file["hardware"]["os"], std::env::consts::OS);
}

#[test]
fn the_default_matrix_fits_the_server() {
    let sglang =
        ["contexts 0, 1K, 4K, 16K by 1, 2, 4, 8, 16, 24 requests", "up to 2,048 tokens", "23 cells, about 11 min"];
    assert_plan(engines::sglang(), "", &sglang);
    assert_plan(engines::vllm(r#"kv_cache_size_tokens="20000""#), "", &["contexts 0, 2K, 4K by 1, 2, 4, 8 requests"]);
    assert_plan(engines::llama_cpp(3), "", &["contexts 0, 1K, 2K by 1, 2, 3 requests", "up to 1,024 tokens"]);
    assert_plan(
        Setup::default(),
        "--contexts 8192,0,2k,8K",
        &["Prefill        contexts 2K, 8K", "contexts 0, 2K, 8K by"],
    );
}

#[test]
fn a_dry_run_generates_and_writes_nothing() {
    let bench = Bench::new(engines::sglang());
    bench.run("--dry-run").exits(0);
    assert!(bench.server.log.lock().unwrap().chats.is_empty());
    assert!(!bench.project.path("results").exists());
}

#[test]
fn a_model_that_the_server_lacks_is_refused_by_name() {
    Bench::new(engines::llama_cpp(1)).run("--model other").exits(2).says("offers: Tiny-3B-Q4_K_M.gguf");
    assert_plan(engines::ollama(), "--model tiny", &["tiny:latest"]);

    let mut setup = Setup::default();
    setup.pages.insert("/v1/models".into(), json!({ "data": [{ "id": "one" }, { "id": "two" }] }).to_string());
    Bench::new(setup).run("--dry-run").exits(0).says("offers one and two; choose another with --model");

    let unlisted = Bench::new(Setup { pages: [].into(), ..Setup::default() });
    unlisted.decode("").exits(2).says("Check --model");
    unlisted.decode("--model mine").exits(0);
    assert_eq!(unlisted.chats(MAX_TOKENS)[0].body["model"], "mine");
}

#[test]
fn sglang_s_budget_counts_attention_ranks_but_not_context_parallel_ones() {
    let ranks = ["1,600,000 tokens (SGLang's max_total_num_tokens × 8 ranks)", "32, 64, 128 requests at once"];
    assert_plan(engines::sglang_on_eight(8, 1), "", &ranks);
    let whole = ["200,000 tokens (SGLang's max_total_num_tokens)", "4, 8, 16 requests at once"];
    assert_plan(engines::sglang_on_eight(1, 8), "", &whole);
}

#[test]
fn tensorrt_llm_is_known_and_gets_the_fields_that_it_accepts() {
    let mut setup = engines::with_pages(json!({
        "/v1/models": { "data": [{ "id": "tiny", "owned_by": "tensorrt_llm" }] }, "/version": { "version": "1.2.0" },
    }));
    setup.script =
        Box::new(|chat, reply| reply.refusal = chat.body.get("timings_per_token").map(|_| (400, "{}".into())));
    let bench = discovered(setup);
    assert_eq!(bench.file()["engine"], json!({ "name": "TensorRT-LLM", "version": "1.2.0" }));
    assert_eq!(bench.method_option("End of text"), "Ignored");
    assert_eq!(bench.method_option("Counted by"), "Server's running usage count");
    assert!(!bench.server.log.lock().unwrap().targets.contains(&"/metrics".into()), "reading them empties them");
}

#[test]
fn a_model_that_ollama_serves_from_elsewhere_gets_no_local_hardware() {
    let mut setup = engines::ollama();
    setup.pages.insert("/api/ps".into(), json!({ "models": [] }).to_string());
    setup.pages.insert("/api/show".into(), json!({ "remote_host": "https://far.example:443" }).to_string());
    let bench = discovered(setup);
    assert!(bench.file()["hardware"]["cpu"].is_null() && bench.file()["hardware"]["os"].is_null());
    assert!(
        bench.row()["remarks"].contains("on to another machine") && !bench.project.read(OUT).contains("far.example")
    );
}

#[test]
fn ollama_tells_how_much_of_the_model_is_on_the_cpu() {
    let with_vram = |bytes: u64| {
        let mut setup = engines::ollama();
        let loaded = json!({ "name": "tiny:latest", "context_length": 4096, "size": 5000, "size_vram": bytes });
        setup.pages.insert("/api/ps".into(), json!({ "models": [loaded] }).to_string());
        discovered(setup)
    };
    assert!(with_vram(3000).row()["remarks"].contains("Only 60% of the model was on the GPU"));
    assert_eq!(with_vram(0).file()["engine"]["backend"], "CPU");
    assert!(!with_vram(5000).project.read(OUT).contains("the CPU"));
}

#[test]
fn llama_cpp_s_router_is_asked_about_its_loaded_model() {
    let card = |id: &str, status: &str| json!({ "id": id, "owned_by": "llamacpp", "status": { "value": status } });
    let mut setup = engines::with_pages(json!({
        "/v1/models": { "data": [card("asleep", "unloaded"), card("acme/awake", "loaded")] },
        "/props": { "role": "router", "default_generation_settings": { "n_ctx": 0 } },
        "/props?model=acme%2Fawake&autoload=false": {
            "default_generation_settings": { "n_ctx": 8192 }, "total_slots": 2, "build_info": "b9500-0a1b2c3",
        },
    }));
    let gauges = "llamacpp:requests_processing 1\nllamacpp:requests_deferred 1\n";
    setup.pages.insert("/metrics?model=acme%2Fawake&autoload=false".into(), gauges.into());
    let bench = Bench::new(setup);
    assert!(bench.run("--dry-run").exits(0).stdout.contains("by 1, 2 requests at once"));
    bench.decode("--concurrency 2").exits(0);
    assert_eq!(bench.chats(MAX_TOKENS)[0].body["model"], "acme/awake");
    assert_eq!(bench.file()["engine"]["context_limit_tokens"], 8192);
    assert_status(&bench.row(), "queued", "the server ran 1 of 2 requests at once");
}

#[test]
fn lm_studio_is_asked_for_its_loaded_model() {
    let instance = |id: &str| json!([{ "id": id, "config": { "context_length": 8192, "parallel": 3 } }]);
    let setup = engines::with_pages(json!({
        "/v1/models": { "data": [{ "id": "asleep" }, { "id": "vectors" }, { "id": "acme/awake" }] },
        "/api/v1/models": { "models": [
            { "type": "llm", "key": "asleep", "loaded_instances": [] },
            { "type": "embedding", "key": "vectors", "loaded_instances": instance("vectors") },
            { "type": "llm", "key": "acme/awake", "quantization": { "name": "Q5_K_M" }, "loaded_instances": instance("acme/awake") },
        ] },
    }));
    assert_plan(setup, "", &["acme/awake Q5_K_M", "LM Studio", "8,192 tokens", "by 1, 2, 3 requests at once"]);
}
