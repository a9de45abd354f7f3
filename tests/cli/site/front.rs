//! What the tables of models and setups call their rows, which setup leads, and what the cards say.

use serde_json::{Value, json};

use super::models::{add, built, data, page, prefill};
use super::{gap, with};
use crate::page::assert_links_hold;
use crate::support::{Project, cell};

/// A run of finch for each name, with its parameters and its speed for one user.
fn folder(runs: &[(&str, Value, f64)]) -> Project {
    let project = Project::new();
    for (name, params, speed) in runs {
        add(&project, name, with(json!({ "model": "finch" }), params.clone()), &[cell(0, 1, *speed)]);
    }
    project
}

fn names(project: &Project) -> Vec<String> {
    built(project, "models/finch/").texts("#overview tbody th")
}

#[test]
fn of_setups_that_tie_in_decode_the_one_that_is_best_elsewhere_leads() {
    let project = Project::new();
    for (backend, decode, prompt) in [("cuda", 100.0, 1000.0), ("hip", 99.0, 1500.0), ("sycl", 80.0, 3000.0)] {
        add(
            &project,
            backend,
            json!({ "model": "finch", "backend": backend }),
            &[cell(0, 1, decode), prefill(512, prompt)],
        );
    }
    assert!(built(&project, "models/finch/").text(".answer").starts_with("Fastest with hip: 99.0 tok/s"));
    assert_eq!(page(&project, "models/").rows("#overview tbody tr"), ["finch | hip (2 of 3 tie) | 99.0 | 1,500.0"]);
}

#[test]
fn long_names_keep_the_backend_and_all_leave_out_what_is_usual() {
    let run = |backend: &str, cpu: &str, batch: u32, cache: &str| json!({ "gpu": "L4", "backend": backend, "cpu": cpu, "max_batch_tokens": batch, "cache_type": cache });
    let (usual, other) = ("Acme Swift 9 w/ Acme Graphics 800", "Acme Sample: 100-0000-12_Y");
    let project = folder(&[
        ("a", run("Vulkan", usual, 2048, "f16"), 90.0),
        ("b", run("Vulkan", usual, 256, "f16"), 80.0),
        ("c", run("Vulkan", usual, 2048, "q8_0"), 70.0),
        ("d", run("ROCm", usual, 2048, "f16"), 60.0),
        ("e", run("Vulkan", other, 2048, "f16"), 50.0),
    ]);
    let expected = ["Vulkan", "Vulkan · max_batch_tokens 256", "Vulkan · q8_0", "ROCm", "Acme Sample · Vulkan"];
    assert_eq!(names(&project), expected);
    let note = "Usual settings: Acme Swift 9, f16 and max_batch_tokens 2048, which the names leave out.";
    let text = page(&project, "models/finch/").text("#overview");
    assert!(text.contains(note), "{text}");
}

#[test]
fn long_names_keep_the_word_that_tells_weights_apart() {
    let run = |model: &str, batch: u32| json!({ "model": model, "the_largest_batch_that_the_server_may_take": batch });
    let (dynamic, plain) = ("finch-UD-Q8_0", "finch-Q8_0");
    let runs =
        [("a", dynamic, 2048, 90.0), ("b", dynamic, 2048, 80.0), ("c", plain, 2048, 70.0), ("d", plain, 1, 60.0)];
    let project = folder(&runs.map(|(name, model, batch, speed)| (name, run(model, batch), speed)));
    assert_eq!(names(&project)[..2], ["UD · a", "UD · b"]);
}

#[test]
fn a_long_folder_name_gives_way_to_a_recorded_setting() {
    let run = |batch: u32| json!({ "backend": "vulkan_radv", "n_ubatch": batch });
    let project = folder(&[
        ("a-campaign-for-top-speed/x", run(4096), 90.0),
        ("b/x", run(4096), 80.0),
        ("c/x", run(512), 70.0),
        ("d/x", run(512), 60.0),
        ("e/x", with(run(512), json!({ "backend": "cuda" })), 50.0),
    ]);
    assert_eq!(names(&project)[..2], ["vulkan_radv · n_ubatch 4096", "vulkan_radv · n_ubatch 4096 · b"]);
}

#[test]
fn a_folders_whole_name_says_more_than_scraps_of_it() {
    let project = folder(&[
        ("benchmarks/hip-vs-vulkan-crossover/result", json!({}), 90.0),
        ("benchmarks/same-build-hip-vulkan/result", json!({}), 80.0),
    ]);
    assert_eq!(names(&project), ["hip-vs-vulkan-crossover", "same-build-hip-vulkan"]);
}

#[test]
fn setups_of_one_file_that_differ_only_in_the_driver_are_named_by_it() {
    let row = |gpu: &str, speed: f64| {
        let row = json!({
            "build_commit": "1a2b3c4d", "build_number": 6000, "gpu_info": gpu, "backends": "Vulkan",
            "model_filename": "finch.gguf", "n_prompt": 0, "n_gen": 128, "avg_ts": speed, "stddev_ts": 0.1,
        });
        format!("{row}\n")
    };
    let project = Project::new();
    project.write("results/all.jsonl", row("Radeon RX 7600 (RADV NAVI33)", 50.0) + &row("Radeon RX 7600", 40.0));
    assert_eq!(names(&project), ["all RADV NAVI33", "all"]);
}

#[test]
fn a_build_with_rpc_is_another_backend_only_if_it_uses_a_remote_device() {
    let row = |backends: &str, gpus: &str, threads: u32, speed: f64| {
        let row = json!({
            "build_commit": "1a2b3c4d", "build_number": 6000, "gpu_info": gpus, "backends": backends, "avg_ns": 1,
            "model_filename": "finch.gguf", "n_prompt": 0, "n_gen": 128, "n_threads": threads, "avg_ts": speed,
            "stddev_ts": 0.1,
        });
        format!("{row}\n")
    };
    let project = Project::new();
    project.write("results/all.jsonl", row("Vulkan", "L4", 4, 50.0) + &row("Vulkan,RPC", "L4", 8, 40.0));
    assert_eq!(names(&project), ["n_threads 4", "n_threads 8"]);
    project.write("results/all.jsonl", row("Vulkan,RPC", "L4, RPC[far:50052]", 8, 40.0));
    assert!(built(&project, "models/finch/").text("#overview").contains("Vulkan,RPC"));
}

#[test]
fn models_that_were_served_under_one_address_share_no_history() {
    let project = Project::new();
    for (folder, day, speed) in [("Finch-8B-Q4_0", 1, 50.0), ("Finch-8B-Q4_0", 5, 55.0), ("Heron-70B-Q4_0", 9, 5.0)] {
        let params = json!({ "model": "localhost:8080", "gpu": "L4", "date": format!("2026-03-0{day}") });
        add(&project, &format!("{folder}/2026-03-0{day}"), params, &[cell(0, 1, speed)]);
    }
    let text = built(&project, "history/").text("main");
    assert!(text.contains("Finch-8B Q4_0 on L4") && text.contains("2 runs") && !text.contains("localhost"), "{text}");
}

#[test]
fn workloads_of_one_tool_share_a_row_and_two_tools_are_named() {
    let project = Project::new();
    for (name, model, tool, workload, context) in [
        ("01-chat", "finch", "one", "chat", 1024),
        ("02-rag-8k", "finch", "one", "rag-8k", 8192),
        ("03-serve", "acme/Finch", "two", "serve", 1024),
    ] {
        let params = json!({ "model": model, "tool": tool, "workload": workload });
        add(&project, name, params, &[cell(context, 1, if tool == "one" { 50.0 } else { 40.0 })]);
    }
    assert_eq!(names(&project), ["one", "two"]);
}

#[test]
fn what_all_peaks_share_stands_over_their_column() {
    let project = Project::new();
    for (model, context, users) in [("finch", 2048, 10), ("heron", 8192, 20)] {
        let peak = with(cell(context, users, 500.0), json!({ "phase": "end_to_end" }));
        add(&project, model, json!({ "model": model, "workload": model }), &[peak]);
    }
    let expected =
        ["Model | Peak many users, end to end", "finch | 500.0 10 users at 2K", "heron | 500.0 20 users at 8K"];
    assert_eq!(built(&project, "models/").rows("#overview tr"), expected);
}

#[test]
fn a_card_names_its_test_and_needs_a_clear_lead() {
    let project = Project::new();
    for (backend, decode, prompt) in [("cuda", 100.0, 1000.0), ("hip", 80.0, 1040.0)] {
        let cells = [cell(8192, 4, decode), prefill(512, prompt)];
        add(&project, backend, json!({ "model": "finch", "backend": backend }), &cells);
    }
    assert_eq!(
        built(&project, "models/finch/").texts(".findings .card > span"),
        ["Backend, for decode · 4 users at 8K"]
    );
}

#[test]
fn a_file_with_every_value_is_compared_whole() {
    let layers = |count: u32| json!({ "layers": count });
    let project = folder(&[
        ("layers-run1", layers(16), 10.0),
        ("layers-run2", layers(24), 20.0),
        ("layers-run3", layers(32), 30.0),
        ("warm", layers(24), 21.0),
    ]);
    assert_eq!(built(&project, "").texts(".findings p"), ["Best at 30.0 tok/s, 50% ahead of layers 24."]);
}

#[test]
fn settings_that_must_match_get_no_card() {
    let project = Project::new();
    for (keys, values, decode) in [("a", "a", 20.0), ("a", "b", 18.0), ("b", "a", 16.0), ("b", "b", 16.0)] {
        let cells = [cell(0, 1, decode), prefill(512, if keys == values { 900.0 } else { 40.0 })];
        add(&project, &format!("{keys}{values}"), json!({ "model": "finch", "keys": keys, "values": values }), &cells);
    }
    assert_eq!(built(&project, "").texts(".findings .card"), [""; 0]);
}

#[test]
fn one_rout_takes_no_card_from_a_winner() {
    let project = Project::new();
    for (model, backend) in (0..6).flat_map(|model| [(model, "cuda"), (model, "hip")]) {
        let speed = if (backend == "cuda") == (model > 0) { 90.0 } else { 10.0 };
        add(
            &project,
            &format!("m{model}{backend}"),
            json!({ "model": model, "backend": backend }),
            &[cell(0, 1, speed)],
        );
    }
    assert_eq!(built(&project, "").texts(".findings .card > a"), ["cuda"]);
}

#[test]
fn a_failure_that_names_no_model_goes_by_its_file_and_every_run_counts() {
    let project = folder(&[("2026-01-05/a", json!({}), 50.0), ("2026-02-05/a", json!({}), 51.0)]);
    add(&project, "heron", json!({ "model": "heron" }), &[cell(0, 1, 20.0)]);
    add(&project, "tuned/big-one", json!({}), &[gap(0, 1, "failed", "crashed")]);
    let front = built(&project, "");
    assert_eq!(front.texts("#overview tbody th"), ["finch", "heron"]);
    assert_eq!(front.rows("#failures tbody tr"), ["Not recorded | big-one.json | Decode | Crashed"]);
    assert_eq!(front.texts(".findings .card > a"), ["1 of 4 runs"]);
}

#[test]
fn a_failure_that_names_only_the_cpu_is_no_second_machine() {
    let project = folder(&[("a", json!({ "gpu": "L4", "cpu": "Swift 9" }), 50.0)]);
    add(&project, "b", json!({ "model": "heron", "cpu": "Swift 9" }), &[gap(0, 1, "failed", "crashed")]);
    assert_eq!(built(&project, "machines/l4/").texts("#overview tbody th"), ["finch", "heron"]);
}

#[test]
fn runs_that_name_no_model_compete_with_a_caution() {
    let project = Project::new();
    for (name, speed) in [("a", 50.0), ("b", 20.0)] {
        add(&project, name, json!({}), &[cell(0, 1, speed)]);
    }
    assert!(built(&project, "models/unnamed-model/").text(".cautions").contains("may be of different models"));
}

#[test]
fn a_speed_per_request_is_shown_as_that_and_never_as_a_total() {
    let project = Project::new();
    for (model, speed) in [("finch", 42.5), ("heron", 12.5)] {
        let timing = format!("eval time = 4000.00 ms / 170 tokens (23.53 ms per token, {speed} tokens per second)");
        let log =
            format!("srv load_model: loading model '{model}.gguf'\nslot print_timing: id 0 | task 1 |\n{timing}\n");
        project.write(&format!("{model}.log"), log);
        let json = project.run(&["show", &format!("{model}.log"), "--format", "json"]).exits(0).stdout;
        project.write(&format!("results/{model}.json"), json);
    }
    assert_eq!(built(&project, "").text(".answer"), "2 models decode at 12.5 to 42.5 tok/s per request.");
    let (front, models) = (page(&project, ""), page(&project, "models/"));
    assert_eq!(models.rows("#overview tr")[..2], ["Model | Setup | Output per request", "finch | llama.cpp | 42.5"]);
    assert!(front.text("#runs").contains("42.5 per request at unknown context"), "{}", front.text("#runs"));
    assert_eq!(page(&project, "models/finch/").text(".answer"), "Measured with llama.cpp: 42.5 tok/s per request.");
    assert_eq!(data(&project, "models/finch/", "metric value"), ["per-request 42.5"]);
    assert!(project.read("site/runs/finch/badge.svg").contains(">42.5 tok/s per request, decode<"));
    assert!(!models.text("main").contains("total"));
}

#[test]
fn a_picked_cell_leads_to_the_setups_that_it_was_picked_from() {
    let project = folder(&[("a", json!({ "batch": 1 }), 50.0), ("b", json!({ "batch": 2 }), 60.0)]);
    project.write("results/speedmatrix.toml", "[[study]]\nname = 'Best'\nrows = ['model']\npick = 'best'");
    let links = built(&project, "studies/best/").attributes("tbody td a", "href");
    assert_eq!(links, ["../../runs/b/index.html", "../../compare/index.html?run=b&run=a"]);
    assert_links_hold(&project.files("site"));
}

fn at_contexts(project: &Project, name: &str, params: Value, speeds: &[f64]) {
    let cells = Vec::from_iter(speeds.iter().zip([0, 4096, 16384]).map(|(speed, context)| cell(context, 1, *speed)));
    add(project, name, with(json!({ "model": "finch" }), params), &cells);
}

#[test]
fn a_lead_of_up_to_is_the_widest_over_that_rival() {
    let project = Project::new();
    for (backend, speeds) in [("cuda", [100.0, 100.0]), ("hip", [80.0, 50.0]), ("sycl", [70.0, 90.0])] {
        at_contexts(&project, backend, json!({ "backend": backend }), &speeds);
    }
    assert_eq!(
        built(&project, "models/finch/").texts(".findings p"),
        ["Best at both contexts. It leads hip by up to 2.0 times."]
    );
}

#[test]
fn a_card_says_where_a_setup_that_it_leaves_out_is_faster() {
    let project = Project::new();
    at_contexts(&project, "a", json!({ "n_ubatch": 512, "n_batch": 2048 }), &[80.0, 80.0, 80.0]);
    at_contexts(&project, "b", json!({ "n_ubatch": 2048, "n_batch": 2048 }), &[100.0, 100.0, 100.0]);
    at_contexts(&project, "c", json!({ "n_ubatch": 4096, "n_batch": 4096 }), &[90.0, 100.0, 120.0]);
    let expected = "Best at all 3 contexts. A setup that differs in more than this is faster at 1 of 3 contexts.";
    assert_eq!(built(&project, "models/finch/").texts(".findings p"), [expected]);
}

#[test]
fn a_backend_does_not_win_by_having_run_more_variants() {
    let project = Project::new();
    for (model, variant) in ["finch", "heron", "robin"].into_iter().flat_map(|it| [(it, ""), (it, "-x"), (it, "-y")]) {
        let backends = [("rocm6", 80.0), ("rocm7", 90.0), ("vulkan", 100.0)];
        for (backend, speed) in &backends[..if variant.is_empty() { 3 } else { 2 }] {
            let params = json!({ "model": model, "backend": backend });
            add(&project, &format!("{model}-{backend}{variant}"), params, &[cell(0, 1, *speed)]);
        }
    }
    let front = built(&project, "");
    assert_eq!(front.texts(".findings .card > a"), ["vulkan"]);
    assert!(front.text(".findings p").starts_with("Best on all 3 models."));
}

#[test]
fn a_lead_within_the_winners_own_deviation_gets_no_card() {
    for (deviation, cards) in [(100.0, 0), (10.0, 1)] {
        let project = folder(&[("a", json!({ "n_threads": 4 }), 220.0)]);
        let wild = with(cell(0, 1, 260.0), json!({ "total_stddev": deviation, "total_samples": 5 }));
        add(&project, "b", json!({ "model": "finch", "n_threads": 10 }), &[wild]);
        assert_eq!(built(&project, "models/finch/").texts(".findings .card").len(), cards);
    }
}

#[test]
fn a_tie_gives_the_top_figure_where_the_leading_setup_has_another() {
    let project = folder(&[("a", json!({ "backend": "cuda" }), 100.0)]);
    add(&project, "b", json!({ "model": "finch", "backend": "hip" }), &[cell(0, 1, 99.0), prefill(512, 900.0)]);
    let expected = "Fastest with hip: 99.0 tok/s for one user. It ties with cuda, at 100.0.";
    assert_eq!(built(&project, "models/finch/").text(".answer"), expected);
}

#[test]
fn a_long_name_keeps_some_of_an_unusual_cpu() {
    let run = |cpu: &str, batch: u32| json!({ "gpu": "L4", "cpu": cpu, "most_tokens_in_one_batch_ever": batch });
    let (usual, other) = ("Acme Plain 100", "Acme Swift Turbo 9000");
    let runs = [(usual, 2048), (usual, 256), (usual, 1024), (other, 2048), (other, 256)];
    let project = Project::new();
    for (place, (cpu, batch)) in runs.into_iter().chain([(usual, 2048)]).enumerate() {
        at_contexts(&project, &format!("x-run{place}"), run(cpu, batch), &[50.0 + 10.0 * place as f64]);
    }
    let names = names(&project);
    assert_eq!(names.iter().filter(|name| name.contains("9000")).count(), 2, "{names:?}");
    assert!(names.iter().any(|name| name.contains('…') && name.chars().count() <= 48), "{names:?}");
}

#[test]
fn a_figure_from_a_much_shorter_answer_says_so() {
    let project = Project::new();
    for (model, output, speed) in [("finch", 16, 200.0), ("heron", 128, 50.0), ("robin", 128, 40.0)] {
        add(&project, model, json!({ "model": model, "output_tokens": output }), &[cell(0, 1, speed)]);
    }
    let rows = built(&project, "models/").rows("#overview tbody tr");
    assert_eq!(rows, ["finch | 200.0 16 output tokens", "heron | 50.0", "robin | 40.0"]);
}

#[test]
fn a_line_names_its_setup_where_its_weights_have_several() {
    let project = Project::new();
    at_contexts(&project, "a", json!({ "quantization": "AWQ", "drafting": "mtp" }), &[140.0, 40.0]);
    at_contexts(&project, "b", json!({ "quantization": "AWQ", "drafting": "plain" }), &[100.0, 95.0]);
    at_contexts(&project, "c", json!({ "quantization": "FP8", "drafting": "plain" }), &[90.0, 80.0]);
    let labels = built(&project, "models/finch/").texts("svg.w520 text[font-weight]");
    assert_eq!(labels, ["FP8", "AWQ · mtp"]);
}

#[test]
fn a_figure_from_unnamed_hardware_does_not_pass_for_the_named_machines() {
    let project = folder(&[("a", json!({ "gpu": "L4" }), 19.5), ("b", json!({}), 20.8)]);
    let page = built(&project, "models/finch/");
    assert!(page.text(".answer").starts_with("Fastest on unnamed hardware: 20.8 tok/s"), "{}", page.text(".answer"));
    assert!(page.text("main").contains("some hardware not recorded"));
}
