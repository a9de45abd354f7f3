//! vLLM keeps its cache settings in the labels of one metric.

use super::server::{Server, text};
use crate::model::{Group, Param, Text, Tokens, key};
use crate::runner::client::Client;
use crate::runner::wire::metrics::{self, Sample};

const OPTIONS: [&str; 3] = ["cache_dtype", "enable_prefix_caching", "gpu_memory_utilization"];

pub async fn describe(client: &Client, server: &mut Server) {
    server.setup.set(key::ENGINE, Text::line("vllm"));
    server.setup.set(key::ENGINE_VERSION, text(client, &client.json("/version").await["version"]));

    let page = client.page("/metrics").await.unwrap_or_default();
    let caches = metrics::samples(&page, "vllm:cache_config_info");
    let option =
        |name: &&str| Param::option(Group::Engine, name, &client.secrets.remove_from(caches.first()?.label(name)?));
    server.setup.extend(OPTIONS.iter().filter_map(option));

    let stated = metrics::total(&caches, |cache| number(cache, "kv_cache_size_tokens"));
    let blocks = metrics::total(&caches, |cache| Some(number(cache, "num_gpu_blocks")? * number(cache, "block_size")?));
    // vLLM does not start unless one full context fits, so a smaller product describes only one rank.
    let one_context = server.setup.get(key::CONTEXT_LIMIT).map_or(1.0, |limit| limit.0 as f64);
    if let Some(tokens) = stated {
        server.set_budget(Tokens(tokens as u64), "vLLM's kv_cache_size_tokens");
    } else if let Some(tokens) = blocks.filter(|tokens| *tokens >= one_context) {
        // The product is wrong for hybrid models, and nothing tells which those are.
        server.set_budget(Tokens(tokens as u64), "vLLM's num_gpu_blocks × block_size, a guess that skips no cell");
        server.is_budget_guessed = true;
    }
}

fn number(cache: &Sample<'_>, label: &str) -> Option<f64> {
    cache.label(label)?.parse().ok().filter(|number| *number >= 1.0)
}
