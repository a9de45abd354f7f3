//! SGLang reports all its launch settings, its keys among them.

use serde_json::Value;

use super::{Server, details, names, positive, text, tokens};
use crate::model::{Text, Tokens};
use crate::runner::client::Client;

const OPTIONS: [&str; 10] = [
    "tp_size",
    "dp_size",
    "pp_size",
    "ep_size",
    "dtype",
    "kv_cache_dtype",
    "attention_backend",
    "speculative_algorithm",
    "chunked_prefill_size",
    "max_running_requests",
];

pub async fn info(client: &Client) -> Value {
    match client.json("/server_info").await {
        Value::Null => client.json("/get_server_info").await,
        info => info,
    }
}

pub async fn describe(client: &Client, server: &mut Server) {
    let info = info(client).await;
    let size = |name: &str| positive(&info[name]).unwrap_or(1);
    let replicas = size("dp_size");

    if let Some(path) = info["model_path"].as_str() {
        names::read(&client.secrets, path, &mut server.model);
    }
    server.model.revision = text(client, &info["revision"]).or(server.model.revision.take());
    server.model.quantization = text(client, &info["quantization"]).or(server.model.quantization.take());

    let engine = &mut server.engine;
    engine.name = Text::line("sglang");
    engine.version = text(client, &info["version"]);
    engine.backend = text(client, &info["device"]);
    engine.context_limit = engine.context_limit.or(tokens(&info["context_length"]));
    engine.options = details(client, &info, &OPTIONS);
    let keys = ["api_key", "admin_api_key", "ssl_keyfile_password"].map(|name| info[name].as_str());
    let secrets = client.secrets.clone().and(keys.into_iter().flatten());
    let command = info["launch_command"].as_str().and_then(|command| Text::block(&secrets.remove_from(command)));
    engine.launch_command = command.map(|command| command.without_addresses());

    if let Some(each) = positive(&info["max_total_num_tokens"]) {
        let ranks = replicas.saturating_mul(size("dcp_size"));
        let times = if ranks > 1 { format!(" × {ranks} ranks") } else { String::new() };
        server.set_budget(Tokens(each.saturating_mul(ranks)), &format!("SGLang's max_total_num_tokens{times}"));
    }
    let each = positive(&info["internal_states"][0]["effective_max_running_requests_per_dp"]);
    server.slots = each.map(|each| each.saturating_mul(replicas)).or(positive(&info["max_running_requests"]));
    // Data-parallel attention divides the tensor-parallel GPUs instead of adding more.
    let copies = if info["enable_dp_attention"] == true { 1 } else { replicas };
    let gpus = positive(&info["tp_size"]).map(|gpus| gpus.saturating_mul(size("pp_size")).saturating_mul(copies));
    server.gpus_in_use = gpus.filter(|_| info["device"] == "cuda").and_then(|gpus| gpus.try_into().ok());
}
