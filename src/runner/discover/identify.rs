//! Recognises the engine, and chooses the model.

use anyhow::bail;
use serde_json::Value;

use super::identity::{Gauges, Identity, Kind};
use super::server::{items, shown_name};
use super::{lm_studio, ollama, sglang};
use crate::model::{Text, engine, human};
use crate::runner::client::{Cause, Client, parsed};

#[derive(Debug, thiserror::Error)]
#[error("the server has no model called {wanted}; give --model one that it offers: {offered}")]
pub struct NoSuchModel {
    wanted: String,
    pub offered: String,
}

/// Without `wanted`, prefers the model that an interrupted run was `earlier` measuring, and then one that is loaded.
pub async fn identify(client: &Client, wanted: Option<&str>, earlier: Option<&Text>) -> anyhow::Result<Identity> {
    let listing = client.models().await;
    if let Err(failure) = &listing
        && (wanted.is_none() || matches!(failure.cause, Cause::Unreachable | Cause::Untrusted | Cause::Status(401)))
    {
        return Err(client.explain(failure));
    }
    let listing = parsed(listing);
    let cards = items(&listing["data"]);
    let kind = recognise(client, cards.first().unwrap_or(&Value::Null)).await;
    let shown = |card: &Value| shown_name(client, card["id"].as_str()?);
    let offered = || human::list(&cards.iter().filter_map(shown).take(12).collect::<Vec<_>>());

    if let Some(wanted) = wanted {
        let card =
            cards.iter().find(|card| card["id"] == wanted).or(cards.iter().find(|card| answers_to(card, wanted)));
        // llama.cpp answers to any name, so the result would carry the wrong one. Gateways list only some names.
        if card.is_none() && !cards.is_empty() && !matches!(kind, Kind::Unknown | Kind::LmStudio) {
            bail!(NoSuchModel { wanted: wanted.into(), offered: offered() });
        }
        let model = card.and_then(|card| card["id"].as_str()).unwrap_or(wanted).into();
        return Ok(Identity { kind, model, choice_note: None, card: card.cloned().unwrap_or_default() });
    }
    let loaded = match kind {
        Kind::Ollama => client.json("/api/ps").await["models"][0]["name"].clone(),
        Kind::LmStudio => lm_studio::loaded(client).await,
        _ => Value::Null,
    };
    let resumed = cards.iter().find(|card| shown(card).as_ref() == earlier);
    let is_loaded = |card: &&Value| {
        let states = [&card["status"]["value"], &card["status"], &card["state"]];
        card["id"] == loaded || card["loaded"] == true || states.iter().any(|state| *state == "loaded")
    };
    let card = resumed.or(cards.iter().find(is_loaded)).or(cards.first());
    let Some((card, model)) = card.and_then(|card| Some((card, card["id"].as_str()?))) else {
        bail!("{} lists no model; check --url, or name the model with --model", client.address());
    };
    let choice_note = (cards.len() > 1 && resumed.is_none())
        .then(|| format!("the server offers {}; choose another with --model", offered()));
    Ok(Identity { kind, model: model.into(), choice_note, card: card.clone() })
}

fn answers_to(card: &Value, name: &str) -> bool {
    let is_alias = card["aliases"].as_array().is_some_and(|aliases| aliases.iter().any(|alias| alias == name));
    let id = card["id"].as_str().unwrap_or_default();
    is_alias || id.strip_suffix(":latest") == Some(name) || engine::file_name(id) == name
}

/// By the model's owner, and behind a gateway by the shape of the engine's own pages.
async fn recognise(client: &Client, card: &Value) -> Kind {
    match card["owned_by"].as_str() {
        Some("sglang") => Kind::Sglang,
        Some("vllm") => Kind::Vllm,
        Some("tensorrt_llm") => Kind::TensorRt,
        Some("llamacpp") => Kind::LlamaCpp,
        _ if sglang::info(client).await["max_total_num_tokens"].is_number() => Kind::Sglang,
        _ if client.json("/props").await["default_generation_settings"].is_object() => Kind::LlamaCpp,
        _ if Gauges::read(Kind::Vllm, &client.page("/metrics").await.unwrap_or_default()).is_some() => Kind::Vllm,
        _ if ollama::recognise(client).await => Kind::Ollama,
        _ if lm_studio::recognise(client).await => Kind::LmStudio,
        _ => Kind::Unknown,
    }
}
