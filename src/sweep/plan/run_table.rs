//! `[run]`: the options of `speedmatrix run`, which that command's own parser then checks.

use anyhow::{bail, ensure};

use super::field::Field;
use crate::model::{Load, Phase};
use crate::sweep::goal::Goal;

/// These are also how the sweep asks a server whether it is ready.
const OF_THE_CONNECTION: [&str; 6] = ["api-key", "header", "ca-cert", "proxy", "model", "endpoint"];
/// Given once for each value, where other lists are joined by commas.
const REPEATED: [(&str, &str); 2] = [("header", ": "), ("param", "=")];

pub struct RunOption {
    /// Without its dashes.
    pub flag: String,
    pub value: Option<String>,
}

/// Sorted, so that reordering the table changes no setting.
pub fn options(fields: &[Field], has_own_client: bool, goal: Option<&Goal>) -> anyhow::Result<Vec<RunOption>> {
    let mut options = Vec::new();
    for field in fields {
        let flag = field.name.replace('_', "-");
        match flag.as_str() {
            "url" => bail!(field.error("belongs above the first heading")),
            "out" | "resume" | "dry-run" | "help" => bail!(field.error("is the sweep's to decide. Remove it")),
            flag => ensure!(
                !has_own_client || OF_THE_CONNECTION.contains(&flag),
                field.error("is for our runner, but this plan measures with `command`. Remove one of them")
            ),
        }
        let texts = || field.items().iter().map(Field::text).collect::<anyhow::Result<Vec<_>>>();
        let values = match (field.flag(), REPEATED.iter().find(|(name, _)| *name == flag)) {
            (Some(is_on), _) => Vec::from_iter(is_on.then_some(None)),
            (_, Some((_, sign))) if field.is_table() => {
                let pair = |pair: &Field| Ok(Some(format!("{}{sign}{}", pair.name, pair.text()?)));
                field.fields()?.iter().map(pair).collect::<anyhow::Result<_>>()?
            }
            (_, Some(_)) => texts()?.into_iter().map(Some).collect(),
            _ if field.is_table() => vec![Some(field.json()?.to_string())],
            _ => vec![Some(texts()?.join(","))],
        };
        options.extend(values.into_iter().map(|value| RunOption { flag: flag.clone(), value }));
    }
    if let Some(goal) = goal.filter(|_| !has_own_client) {
        add_cell_of(goal, &mut options);
    }
    options.sort_by(|a, b| a.flag.cmp(&b.flag));
    Ok(options)
}

/// What the table leaves open comes from the goal, so that a search measures no cell that it does not need.
fn add_cell_of(goal: &Goal, options: &mut Vec<RunOption>) {
    let has = |flags: &[&str]| options.iter().any(|option| flags.contains(&option.flag.as_str()));
    let is_prefill = goal.phase == Some(Phase::Prefill);
    let context = goal.context.map_or(if is_prefill || goal.is_of_rate() { 1024 } else { 0 }, |tokens| tokens.0);
    let mut added = Vec::new();
    if !has(&["contexts", "prompts"]) {
        added.push(("contexts", Some(context.to_string())));
        if !is_prefill && !has(&["skip-prefill", "prefill-contexts", "prefill-only"]) {
            added.push(("skip-prefill", None));
        }
    }
    if !has(&["concurrency", "rates", "prefill-only"]) {
        added.push(match goal.load {
            _ if is_prefill => ("prefill-only", None),
            Some(Load::Rate(rate)) => ("rates", Some(rate.get().to_string())),
            load => ("concurrency", Some(load.and_then(Load::at_once).unwrap_or(1).to_string())),
        });
    }
    options.extend(added.into_iter().map(|(flag, value)| RunOption { flag: flag.into(), value }));
}
