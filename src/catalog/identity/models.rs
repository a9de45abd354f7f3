//! `base_model` and `quantization`.

use std::collections::{BTreeSet, HashMap};

use super::spelling::Spellings;
use crate::model::{ModelName, Setup, Text, key};

#[derive(Default)]
pub struct Models {
    parsed: HashMap<Text, ModelName>,
    /// The base models that answered to each served name.
    served: HashMap<Text, BTreeSet<String>>,
    spellings: Spellings,
}

impl Models {
    pub fn of<'a>(setups: impl Iterator<Item = &'a Setup>) -> Self {
        let mut models = Self::default();
        for setup in setups {
            let (id, served) = (setup.text(key::MODEL), setup.text(key::SERVED_MODEL));
            let Some(name) = id.or(served) else { continue };
            let ModelName { base, .. } = models.parsed.entry(name.clone()).or_insert_with(|| ModelName::of(name));
            let identity = ModelName::identity(base);
            if let Some(served) = served.filter(|_| id.is_some()) {
                models.served.entry(served.clone()).or_default().insert(identity.clone());
            }
            models.spellings.add(identity, base);
        }
        models
    }

    pub fn name(&self, setup: &mut Setup, states_quantization: bool) {
        let name = setup.text(key::MODEL).or(setup.text(key::SERVED_MODEL));
        let parsed = name.map(|name| self.parsed.get(name).cloned().unwrap_or_else(|| ModelName::of(name)));
        if let Some((name, ModelName { base, .. })) = name.zip(parsed.as_ref()) {
            // A client knows a model only by its served name, and records that as the model.
            let may_be_served =
                setup.text(key::SERVED_MODEL).is_none_or(|served| served == name) && !name.contains('/');
            let is_served = may_be_served || setup.text(key::MODEL).is_none();
            let stands_for = self.served.get(name).filter(|models| is_served && models.len() == 1);
            let identity = stands_for.and_then(BTreeSet::first).cloned().unwrap_or_else(|| ModelName::identity(base));
            let base = Text::line(self.spellings.of(&identity, base));
            setup.derive(key::BASE_MODEL, base);
        }
        // A better name may have left it out.
        let of_name = parsed.and_then(|name| name.quantization).or_else(|| {
            let model = setup.param(key::MODEL.0.key).filter(|model| model.recorded() != &model.value)?;
            ModelName::of(model.recorded().text()).quantization
        });
        if !states_quantization && let Some(name) = quantization(setup, of_name) {
            setup.rename(key::QUANTIZATION, Text::new(&name));
        }
    }
}

/// The name knows of mixed types such as `Q4_K_XL`, which llama.cpp reports as `Q4_K_M`.
fn quantization(setup: &Setup, of_name: Option<String>) -> Option<String> {
    let recorded = setup.text(key::QUANTIZATION);
    // A server can quantize full weights as it loads them.
    let is_requantized = |name: &String| {
        let is_llama_cpp = setup.text(key::ENGINE).is_some_and(|engine| engine.contains("llama.cpp"));
        ["BF16", "FP16", "F16", "FP32", "F32"].contains(&name.as_str()) && recorded.is_some() && !is_llama_cpp
    };
    let respelt = || {
        let recorded = recorded?;
        let usual = ModelName::quantization_in(recorded)?;
        let identity = ModelName::identity(recorded);
        (identity.strip_prefix("ud").unwrap_or(&identity) == ModelName::identity(&usual)).then_some(usual)
    };
    of_name.filter(|name| !is_requantized(name)).or_else(respelt)
}
