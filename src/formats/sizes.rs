//! The prompt and output lengths of a run's tests. They cannot be facts, which all rows of a run share: a prefill row has
//! no output length, and a mean length differs a little from row to row.

use std::collections::{BTreeMap, BTreeSet};

use super::lengths::{OUTPUT_TOKENS, rounded};
use super::signature::Signature;
use crate::model::{Group, Load, Param, human, stats};

#[derive(Debug, Clone, Default)]
pub struct Sizes {
    /// llama-bench's `n_gen`.
    pub(super) outputs: BTreeSet<u64>,
    /// llama-bench's `n_prompt`.
    pub(super) prompts: BTreeSet<u64>,
    /// Whether a prompt followed tokens in the cache. Otherwise its size is the context, and so a row of the matrix.
    pub(super) at_depth: bool,
    /// Of cells that do not record the output length that was asked for.
    pub(super) mean_outputs: Vec<f64>,
    /// The means that are whole numbers, and so most likely the length of every answer.
    fixed_outputs: BTreeMap<Load, u64>,
}

impl Sizes {
    /// Notes the load of the one cell that these sizes are of.
    pub(super) fn set_load(&mut self, load: Load) {
        let fixed = self.mean_outputs.first().filter(|mean| mean.fract() == 0.0);
        self.fixed_outputs.extend(fixed.map(|tokens| (load, *tokens as u64)));
    }

    pub fn add(&mut self, other: &Self) {
        self.outputs.extend(&other.outputs);
        self.prompts.extend(&other.prompts);
        self.at_depth |= other.at_depth;
        self.mean_outputs.extend(&other.mean_outputs);
        self.fixed_outputs.extend(&other.fixed_outputs);
    }

    /// Whether the cells of both can stand in one matrix.
    pub fn agree_with(&self, other: &Self) -> bool {
        let prompt_is_axis = !self.at_depth && !other.at_depth;
        let is_repeat = |(load, tokens)| self.fixed_outputs.get(load).is_none_or(|own| own == tokens);
        other.fixed_outputs.iter().all(is_repeat)
            && self.outputs.union(&other.outputs).count() <= 1
            && (prompt_is_axis || self.prompts.union(&other.prompts).count() <= 1)
    }

    pub fn usual_output(&self) -> Option<f64> {
        stats::median(&self.mean_outputs)
    }

    fn fixed_output(&self) -> Option<u64> {
        only(&self.fixed_outputs.values().copied().collect()).filter(|fixed| self.usual_output() == Some(*fixed as f64))
    }

    /// What tells runs apart whose sizes do not agree.
    pub fn signature(&self) -> Signature {
        let mut signature = Signature::default();
        for (name, tokens) in
            [("n_gen", only(&self.outputs)), ("n_prompt", only(&self.prompts)), ("Output", self.fixed_output())]
        {
            tokens.and_then(|tokens| signature.add(name, &tokens.to_string()));
        }
        signature
    }

    /// The sizes as parameters. A mean that was measured has a key of its own, as nobody chose it.
    pub fn method_options(&self) -> impl Iterator<Item = Param> {
        let timed = only(&self.prompts).filter(|_| self.at_depth);
        let timed = timed.map(|tokens| ("Prompt tokens timed", format!("the last {}", human::count(tokens))));
        let fixed = self.fixed_output().map(|tokens| (OUTPUT_TOKENS, human::count(tokens)));
        let output = fixed.or(self.usual_output().map(|mean| ("Mean output tokens", rounded(mean).to_string())));
        output.into_iter().chain(timed).filter_map(|(name, value)| Param::option(Group::Method, name, &value))
    }
}

fn only(sizes: &BTreeSet<u64>) -> Option<u64> {
    sizes.first().copied().filter(|_| sizes.len() == 1)
}
