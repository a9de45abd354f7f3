//! What the owner can do for better pages. Readers can do nothing about it, so it is said in the terminal.

use std::collections::BTreeSet;

use crate::catalog::{Catalog, FOLDER_FILE, Problem, Severity};
use crate::model::{Setup, human, key};

/// A few files are looked at, not published.
const FEW_RUNS: usize = 3;

/// A line for each thing that the pages can only call not recorded.
pub fn gaps(catalog: &Catalog, setups: &[&Setup]) -> Vec<String> {
    let settings = catalog.root.join(FOLDER_FILE);
    let remedies = [
        (key::BASE_MODEL, "model", "`id` under [model]"),
        (key::MACHINE, "machine", "`gpu` or `cpu` under [hardware]"),
    ];
    let line = |(key, noun, remedy)| {
        let count = setups.iter().filter(|setup| setup.text(key).is_none()).count();
        (count > 0 && setups.len() > FEW_RUNS).then(|| {
            let (some, all) = (human::count(count as u64), human::counted(setups.len(), "run"));
            let verb = if count == 1 { "names" } else { "name" };
            format!("{some} of {all} {verb} no {noun}; set {remedy} in {}, or use a `pattern`", settings.display())
        })
    };
    remedies.into_iter().filter_map(line).collect()
}

/// A warning for each key of `[site] show` that would give no column.
pub fn unknown_columns(catalog: &Catalog, setups: &[&Setup]) -> Vec<Problem> {
    let warning = |key: &String| {
        let keys: BTreeSet<&str> = setups.iter().flat_map(|setup| setup.iter()).map(|param| param.key()).collect();
        let remedy = human::nearest(key, keys).map_or("remove it".into(), |near| format!("did you mean `{near}`?"));
        let message = format!("`site.show` names `{key}`, which no run has; {remedy}");
        Problem { path: catalog.root.join(FOLDER_FILE), severity: Severity::Warning, message }
    };
    catalog.site.show.iter().filter(|key| setups.iter().all(|setup| setup.param(key).is_none())).map(warning).collect()
}
