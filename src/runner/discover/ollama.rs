//! Ollama knows the context that it serves, and where the weights lie, only once the model is loaded.

use serde_json::{Value, json};

use super::server::{Server, items, positive, text, tokens};
use crate::model::{Group, Param, Text, key};
use crate::runner::client::Client;

/// How much of the model is on the GPU. Absent if all or none of it is.
const GPU_OFFLOAD: &str = "gpu_offload_percent";

/// Other servers imitate `/api/tags` and `/api/show`, so those prove nothing.
pub async fn recognise(client: &Client) -> bool {
    client.json("/api/version").await["version"].is_string() && client.json("/api/ps").await["models"].is_array()
}

pub async fn describe(client: &Client, model: &str, server: &mut Server) {
    server.setup.set(key::ENGINE, Text::line("ollama"));
    server.setup.set(key::ENGINE_VERSION, text(client, &client.json("/api/version").await["version"]));
    let shown = client.ask("/api/show", &json!({ "model": model })).await;
    server.setup.set(key::QUANTIZATION, text(client, &shown["details"]["quantization_level"]));
    if shown["remote_host"].as_str().is_some_and(|host| !host.is_empty()) {
        server.is_elsewhere = true;
        server.caveats.push(Text::new(
            "Ollama passed the requests on to another machine, so the hardware is unknown and TTFT includes the network.",
        ));
    }
    let running = client.json("/api/ps").await;
    if let Some(loaded) = items(&running["models"]).iter().find(|loaded| loaded["name"] == model) {
        server.setup.set(key::CONTEXT_LIMIT, tokens(&loaded["context_length"]));
        describe_offload(loaded, server);
    }
}

fn describe_offload(loaded: &Value, server: &mut Server) {
    match (positive(&loaded["size"]), loaded["size_vram"].as_u64()) {
        (Some(_), Some(0)) => {
            server.uses_no_gpu = true;
            server.setup.set(key::BACKEND, Text::line("CPU"));
        }
        (Some(size), Some(on_gpu)) if on_gpu < size => {
            let percent = (on_gpu * 100 / size).max(1);
            server.setup.extend(Param::option(Group::Engine, GPU_OFFLOAD, &percent.to_string()));
            server.caveats.push(Text::new(&format!(
                "Only {percent}% of the model was on the GPU. Ollama ran the rest on the CPU, which is much slower."
            )));
        }
        _ => {}
    }
}
