//! What holds for every table, over seeded random folders.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::*;
use crate::page::Page;
use crate::properties::seeded;

const LONG: &str = "a-setting-whose-value-goes-on-and-on-for-longer-than-any-label-may";

/// All that makes a run another setup. Each is one file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Setup {
    model: &'static str,
    backend: &'static str,
    batch: Option<u32>,
    mode: Option<&'static str>,
    word: &'static str,
}

#[derive(Debug, Clone)]
struct Measured {
    total: u32,
    deviation: u32,
    context: u64,
}

type Folder = BTreeMap<Setup, Measured>;

fn folders() -> impl Strategy<Value = Folder> {
    let setup = (
        select(&["finch", "heron"][..]),
        select(&["cuda", "hip", "sycl"][..]),
        select(&[None, Some(512), Some(2048)][..]),
        select(&[None, Some("eager"), Some(LONG)][..]),
        select(&["plain", "hblt0", "graphs"][..]),
    );
    let setup = setup.prop_map(|(model, backend, batch, mode, word)| Setup { model, backend, batch, mode, word });
    let measured = (85..110u32, select(&[0, 1, 5, 60][..]), select(&[0, 0, 0, 8192][..]));
    let measured = measured.prop_map(|(total, deviation, context)| Measured { total, deviation, context });
    prop::collection::btree_map(setup, measured, 2..14)
}

fn plans() -> impl Strategy<Value = &'static str> {
    select(
        &["--rows model", "--rows backend", "--rows model --columns backend", "--rows backend --columns context"][..],
    )
}

/// Each total gets decimals of its own, so that a median of two setups would be no total.
fn runs(folder: &Folder) -> Vec<(&Setup, f64, Value)> {
    let run = |(index, (setup, measured)): (usize, (_, &Measured))| {
        let total = f64::from(measured.total) + index as f64 / 64.0;
        (setup, total, with(decode(measured.context, 1, total), json!({ "total_stddev": measured.deviation })))
    };
    folder.iter().enumerate().map(run).collect()
}

/// A date stands in each name only to set the order of the files.
fn write(folder: &Folder, is_reversed: bool) -> Project {
    let project = Project::new();
    for (index, (setup, _, cell)) in runs(folder).into_iter().enumerate() {
        let mut params =
            json!({ "model": setup.model, "backend": setup.backend, "batch": setup.batch, "mode": setup.mode });
        params.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let day = if is_reversed { 28 - index } else { 1 + index };
        add(&project, &format!("2026-03-{day:02}/{}", setup.word), params, &[cell]);
    }
    project
}

fn page(project: &Project, flags: &str) -> Page {
    let mut settings = String::from("[site]\nauto_studies = false\n[[study]]\nname = 'S'\nchart = 'bar'\n");
    flags
        .split("--")
        .filter_map(|flag| flag.trim().split_once(' '))
        .for_each(|(key, value)| settings += &format!("{key} = ['{value}']\n"));
    project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
    Page::parse(&project.read("site/studies/s/index.html"))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_run_has_a_cell_of_its_own_whatever_the_order_of_the_files(folder in folders(), flags in plans()) {
        let [project, reversed] = [false, true].map(|is_reversed| write(&folder, is_reversed));
        let mut values: Vec<f64> = table(&project, flags, "value").iter().map(|value| value.parse().unwrap()).collect();
        let mut totals: Vec<f64> = runs(&folder).iter().map(|run| run.1).collect();
        values.sort_by(f64::total_cmp);
        totals.sort_by(f64::total_cmp);
        prop_assert_eq!(values, totals);
        let markdown = |project: &Project| study(project, &format!("{flags} --format markdown")).exits(0).stdout;
        prop_assert_eq!(markdown(&project), markdown(&reversed));
    }

    #[test]
    fn labels_differ_and_stay_short_and_so_does_the_answer(folder in folders(), flags in plans()) {
        let project = write(&folder, false);
        let names = row_names(&project, flags);
        prop_assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), names.len(), "{:?}", names);
        for name in &names {
            let beside_model = name.replace("finch · ", "").replace("heron · ", "").replace(" · finch", "").replace(" · heron", "");
            prop_assert!(beside_model.chars().count() <= 48 && !name.contains('/') && !name.contains("not set"), "{}", name);
        }
        prop_assert!(answer(&project, flags).chars().count() <= 220);
    }

    #[test]
    fn no_star_is_on_a_worse_figure_than_a_plain_one_and_all_outputs_agree(folder in folders(), flags in plans()) {
        let project = write(&folder, false);
        let page = page(&project, flags);
        let lines = study(&project, &format!("{flags} --format csv")).exits(0).rows();
        let value = |line: &Row| line["value"].parse::<f64>().unwrap();
        let (starred, plain): (Vec<&Row>, Vec<&Row>) = lines.iter().partition(|line| line["best"] == "true");

        // Rivals are those that the reader sees in one row, or in one column under one model.
        let cells = |selector: &str| page.attributes(&format!("table.study tbody {selector} a[data-run]"), "href");
        let is_in = |cells: &[String], line: &Row| cells.iter().any(|href| href.contains(&format!("/{}/", line["run"])));
        let rows: Vec<Vec<String>> = (1..=lines.len()).map(|row| cells(&format!("tr:nth-child({row})"))).collect();
        let are_rivals = |a: &Row, b: &Row| match flags {
            "--rows model --columns backend" => rows.iter().any(|row| is_in(row, a) && is_in(row, b)),
            "--rows model" => a.get("context") == b.get("context"),
            _ => a.get("context") == b.get("context") && a.get("base_model") == b.get("base_model"),
        };
        for (star, other) in starred.iter().flat_map(|star| plain.iter().map(move |other| (star, other))) {
            prop_assert!(!are_rivals(star, other) || value(star) > value(other), "{:?} {:?}", star, other);
        }

        let in_table = cells("td.best");
        prop_assert!(in_table.len() == starred.len() && starred.iter().all(|line| is_in(&in_table, line)));
        let text = page.text(".answer");
        prop_assert_eq!(&text, &answer(&project, flags));
        prop_assert_eq!(text.starts_with("No winner"), starred.is_empty());
        if !starred.is_empty() {
            let chart = Page::parse(&project.read("site/studies/s/chart.svg")).texts("text");
            let stars = chart.iter().filter(|text| text.contains('★')).count();
            let named = page.texts(".answer b, .answer strong").len();
            let more = text.split(" more tie").next().filter(|_| text.contains(" more tie")).and_then(|start| start.rsplit(' ').next());
            prop_assert_eq!(stars, named + more.map_or(0, |more| more.parse().unwrap()), "{}", text);
            let is_one_contest = starred.iter().all(|star| are_rivals(star, starred[0]));
            prop_assert!(!is_one_contest || stars == starred.len(), "{}", text);
        }
    }
}
