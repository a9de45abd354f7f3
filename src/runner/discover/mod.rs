//! What a server tells about itself. Only named fields are copied, and a failed probe leaves its fields unknown.

mod identify;
mod identity;
mod llama_cpp;
mod lm_studio;
mod ollama;
mod server;
mod sglang;
mod vllm;

pub use identify::{NoSuchModel, identify};
pub use identity::{Gauges, Identity, Kind, gauges};
use server::{Server, shown_name, text, tokens};

use super::client::Client;
use crate::model::{Text, key};

pub async fn describe(client: &Client, identity: &Identity) -> anyhow::Result<Server> {
    let mut server = Server::default();
    server.setup.set(key::SERVED_MODEL, shown_name(client, &identity.model));
    server.setup.set(key::CONTEXT_LIMIT, tokens(&identity.card["max_model_len"]));
    server.set_weights(client, identity.card["root"].as_str().unwrap_or(&identity.model));
    match identity.kind {
        Kind::Sglang => sglang::describe(client, &mut server).await,
        Kind::Vllm => vllm::describe(client, &mut server).await,
        Kind::LlamaCpp => llama_cpp::describe(client, identity, &mut server).await?,
        Kind::Ollama => ollama::describe(client, &identity.model, &mut server).await,
        Kind::LmStudio => lm_studio::describe(client, &identity.model, &mut server).await,
        // Reading its metrics would empty them for their owner.
        Kind::TensorRt => {
            server.setup.set(key::ENGINE, Text::line("TensorRT-LLM"));
            server.setup.set(key::ENGINE_VERSION, text(client, &client.json("/version").await["version"]));
        }
        Kind::Unknown => {}
    }
    Ok(server)
}
