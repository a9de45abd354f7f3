//! The keys of a plan that say how to show a study, and not what is in it.

use super::view::tab_names;
use super::wording::{Wording, few};
use crate::analysis::study::{ChartKind, Level, Study};
use crate::catalog;
use crate::model::Text;

/// Checks `show` and `against`, and leaves only the tab that `tab` names.
pub fn presentable(mut study: Study) -> Result<Study, String> {
    for key in &study.plan.show.0 {
        study.space.axis(key).map_err(|why| format!("`show`: {why}"))?;
    }
    match (&study.plan.against, study.plan.chart) {
        (None, Some(ChartKind::Scatter)) => {
            return Err("a scatter chart needs `against`; name a key with numbers, such as weights_gb".into());
        }
        (Some(key), None | Some(ChartKind::Scatter)) => {
            let axis = study.space.axis(key).map_err(|why| format!("`against`: {why}"))?;
            let is_number = |level: &Level| study.space.value(axis, *level).is_some_and(|it| it.number().is_some());
            if !study.levels(axis).iter().any(is_number) {
                let key = Text::message(key);
                return Err(format!("`against` takes a parameter with numbers, and these runs have none for `{key}`"));
            }
            study.plan.chart = Some(ChartKind::Scatter);
        }
        _ => {}
    }
    let Some(wanted) = &study.plan.tab else { return Ok(study) };
    if study.axes.tabs.is_empty() {
        return Err("this study has no tabs; remove `tab`".into());
    }
    let (names, slug) = (tab_names(&Wording::of(&study)), catalog::slug_of_title(wanted));
    let found = names.iter().position(|name| name.0 == *wanted).or(names.iter().position(|name| name.1 == slug));
    let Some(place) = found else {
        let slugs = few(names.into_iter().map(|(_, slug)| slug).collect(), 24);
        return Err(format!("this study has no tab \"{}\"; it has {slugs}", Text::message(wanted)));
    };
    study.tables = vec![study.tables.swap_remove(place)];
    Ok(study)
}
