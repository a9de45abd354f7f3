//! `base_model` and `quantization`.

use std::collections::{BTreeSet, HashMap};

use rayon::prelude::*;

use super::spelling::Spellings;
use crate::catalog::entry::Entry;
use crate::model::engine::GpuName;
use crate::model::{ModelName, Setup, Text, key};

#[derive(Default)]
pub struct Models {
    parsed: HashMap<Text, ModelName>,
    /// The base models that answered to each served name.
    served: HashMap<Text, BTreeSet<String>>,
    /// For `gemma-3-4b`, the `gemma-3-4b-it` that other runs record.
    tuned: HashMap<String, String>,
    /// For `Qwen3-30B` in a path, the `Qwen3-30B-A3B` that other runs record.
    sparse: HashMap<String, String>,
    /// What the names of folders say of the weights, for the runs that record no quantization.
    folders: HashMap<String, FolderOfWeights>,
    spellings: Spellings,
}

struct FolderOfWeights {
    /// The identity of the model that it is named after. `None` for one such as `bf16` or `nvfp4-v2`.
    model: Option<String>,
    quantization: String,
}

impl Models {
    pub fn of<'a>(setups: impl Iterator<Item = &'a Setup>, all: &[Entry]) -> Self {
        let bare = all.iter().filter(|entry| entry.run.setup.text(key::QUANTIZATION).is_none());
        let names = BTreeSet::from_iter(bare.filter_map(|entry| entry.run.sources.first()).flat_map(|it| folders(it)));
        let folders = names.into_par_iter().filter_map(|name| Some((name.into(), FolderOfWeights::of(name)?)));
        let mut models = Self { folders: folders.collect(), ..Self::default() };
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
        for identity in models.spellings.all().map(ModelName::identity) {
            let untuned = ["it", "instruct", "chat"].iter().find_map(|word| identity.strip_suffix(word));
            models.tuned.extend(untuned.map(|untuned| (untuned.into(), identity.clone())));
        }
        for name in BTreeSet::from_iter(models.spellings.all()) {
            let is_size = |rest: &str| rest.strip_suffix(['B', 'b']).is_some_and(|size| size.parse::<f32>().is_ok());
            let total = name.rsplit_once("-A").or(name.rsplit_once("-a")).filter(|(_, active)| is_size(active));
            let total = total.map(|(total, _)| ModelName::identity(total));
            let is_unrecorded = |total: &String| models.spellings.of(total, "").is_empty();
            models.sparse.extend(total.filter(is_unrecorded).map(|total| (total, ModelName::identity(name))));
        }
        models
    }

    pub fn name(&self, Entry { run, provenance, .. }: &mut Entry) {
        let (setup, path) = (&mut run.setup, run.sources.first().map_or("", Text::as_str));
        let name = setup.text(key::MODEL).or(setup.text(key::SERVED_MODEL));
        // A client knows a model only by its served name, and records that as the model.
        let is_served = |name: &&Text| {
            setup.text(key::MODEL).is_none()
                || (setup.text(key::SERVED_MODEL).is_none_or(|served| served == *name) && !name.contains('/'))
        };
        let stands_for = name.filter(is_served).and_then(|name| self.served.get(name));
        let parsed = name.and_then(|name| {
            let own = || self.parsed.get(name).cloned().unwrap_or_else(|| ModelName::of(name));
            match stands_for.map_or(0, BTreeSet::len) {
                0 if ModelName::is_stand_in(name) => in_path(path).or_else(|| (!name.contains(':')).then(own)),
                0 | 1 => Some(own()),
                _ => in_path(path).or_else(|| Some(own())),
            }
        });
        if let Some(ModelName { base, .. }) = &parsed {
            let only = stands_for.filter(|models| models.len() == 1).and_then(BTreeSet::first);
            let own = only.cloned().unwrap_or_else(|| ModelName::identity(base));
            let is_folder = |tuned: &&String| folders(path).any(|name| ModelName::identity(name) == **tuned);
            let identity = self.tuned.get(&own).filter(is_folder).or(self.sparse.get(&own)).unwrap_or(&own);
            setup.derive(key::BASE_MODEL, Text::line(self.spellings.of(identity, base)));
        }
        // A better name may have left it out.
        let of_name = parsed.and_then(|name| name.quantization).or_else(|| {
            let model = setup.param(key::MODEL.0.key).filter(|model| model.recorded() != &model.value)?;
            ModelName::of(model.recorded().text()).quantization
        });
        let of_name = of_name.or_else(|| self.of_folder(path, setup));
        if !provenance.states_quantization
            && let Some(name) = quantization(setup, of_name)
        {
            setup.rename(key::QUANTIZATION, Text::new(&name));
        }
    }

    /// Not where the path speaks of the KV cache, which has such types too.
    fn of_folder(&self, path: &str, setup: &Setup) -> Option<String> {
        let folder = folders(path).find_map(|name| self.folders.get(name))?;
        let own = setup.text(key::BASE_MODEL).map(|model| ModelName::identity(model));
        let applies = setup.text(key::QUANTIZATION).is_none()
            && (folder.model.is_none() || folder.model == own)
            && !["kv", "cache"].iter().any(|word| path.to_lowercase().contains(word));
        applies.then(|| folder.quantization.clone())
    }
}

impl FolderOfWeights {
    fn of(name: &str) -> Option<Self> {
        let quantization = ModelName::quantization_in(name).filter(|it| it.len() > 2)?;
        let (word, rest) = name.split_once('-').unwrap_or((name, "0"));
        if word.eq_ignore_ascii_case(&quantization) && rest.contains(char::is_numeric) && !rest.contains('-') {
            return Some(Self { model: None, quantization });
        }
        let model = in_path(name).filter(|_| !name.to_lowercase().contains("vs"))?;
        Some(Self { model: Some(ModelName::identity(&model.base)), quantization })
    }
}

/// The nearest first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit('/').skip(1)
}

/// The model that a folder is named after, or a file up to its quantization. A GPU in front of it is no part of it.
fn in_path(path: &str) -> Option<ModelName> {
    let is_gpu = |word: &str| word.contains(char::is_numeric) && GpuName::of(word).maker().is_some();
    let named = path.rsplit('/').enumerate().filter_map(|(depth, name)| {
        let gpu = name.split_once(['-', '_']).filter(|(word, _)| is_gpu(word) && !ModelName::is_likely(word));
        let name = gpu.map_or(name, |(_, rest)| rest);
        let end = ModelName::weight_words_in(name).first().map(|word| word.start);
        let model = ModelName::of(name[..end.or((depth > 0).then_some(name.len()))?].split("__").next()?);
        let is_model = model.base.contains(char::is_numeric) && (end.is_some() || ModelName::is_likely(name));
        is_model.then(|| ModelName { quantization: ModelName::quantization_in(name), ..model })
    });
    named.min_by_key(|model| !ModelName::is_likely(&model.base))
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
