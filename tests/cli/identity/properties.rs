//! What holds for any folder.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::speeds;
use crate::merged::served;
use crate::support::Project;

/// The word for its setup, its day, its counter and its load.
type File = (&'static str, u32, Option<u32>, u64);

fn files() -> impl Strategy<Value = Vec<File>> {
    let file = (
        select(&["base", "mtp2", "base_hblt0", "2gpu"][..]),
        1..4u32,
        prop::option::of(1..3u32),
        select(&[4, 8u64][..]),
    );
    prop::collection::btree_set(file, 2..14).prop_map(Vec::from_iter)
}

/// Setups are far apart, so that a median of two would be near neither.
fn speed(files: &[File], place: usize) -> u32 {
    let setups = BTreeSet::from_iter(files.iter().map(|file| file.0));
    1000 * (1 + setups.range(..files[place].0).count() as u32) + place as u32
}

/// `names` spells each file's load, which decides the order of the paths.
fn project(files: &[File], name: impl Fn(usize) -> &'static str) -> Project {
    let project = Project::new();
    for (place, (word, day, counter, load)) in files.iter().enumerate() {
        let mut file = served(1024, *load, f64::from(speed(files, place)));
        file["date"] = json!(format!("2026030{day}-1000{place:02}"));
        let counter = counter.map_or(String::new(), |counter| format!("_run{counter}"));
        project.write(&format!("results/{}{load}_{word}_2026-03-0{day}{counter}.json", name(place)), file.to_string());
    }
    project
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn no_measurement_is_lost_and_no_median_spans_setups_or_days(files in files()) {
        let project = project(&files, |_| "c");
        let by_speed: BTreeMap<u32, &File> = files.iter().enumerate().map(|(place, file)| (speed(&files, place), file)).collect();
        let runs = speeds(&project);
        let mut all = runs.concat();
        all.sort_unstable();
        prop_assert_eq!(all, Vec::from_iter(by_speed.keys().copied()));
        for run in &runs {
            for (a, b) in run.iter().flat_map(|a| run.iter().map(|b| (by_speed[a], by_speed[b]))) {
                let are_counted = a.2.is_some() && b.2.is_some() && a.2 != b.2;
                prop_assert!(a.0 == b.0 && (a.3 != b.3 || a.1 == b.1 || are_counted), "{a:?} and {b:?}");
            }
        }
        let table = project.run(&["study", "results", "--rows", "tool", "--columns", "concurrency", "--format", "csv"]).exits(0).rows();
        let shown: Vec<f64> = table.iter().filter_map(|row| row["value"].parse().ok()).collect();
        prop_assert!(shown.iter().all(|value| value % 1000.0 < 20.0), "{shown:?}");
        prop_assert_eq!(shown.len(), BTreeSet::from_iter(files.iter().map(|file| (file.0, file.3))).len());
    }

    #[test]
    fn the_order_of_the_files_changes_nothing(files in files(), spellings in prop::collection::vec(select(&["c", "bs", "users"][..]), 14)) {
        let rows = |project: Project| {
            let cell = |row: crate::support::Row| (row["total_tok_s"].clone(), row["concurrency"].clone());
            (speeds(&project), BTreeSet::from_iter(project.rows("results").into_iter().map(cell)))
        };
        prop_assert_eq!(rows(project(&files, |_| "c")), rows(project(&files, |place| spellings[place])));
    }
}
