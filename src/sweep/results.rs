//! A sweep's result files. Each says which trial it is, so the files alone tell what is done.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::commands::Described;
use crate::disk;
use crate::formats;
use crate::model::{Date, Run};

/// The field `sweep` of a result.
#[derive(Serialize, Deserialize)]
struct Mark {
    plan: String,
    /// Counts the calls with `--again`.
    batch: u32,
    series: String,
    trial: String,
    failed: bool,
}

#[derive(Clone)]
pub struct Saved {
    pub path: PathBuf,
    /// Whether any of it failed.
    pub failed: bool,
    /// Without their records.
    pub runs: Vec<Run>,
}

impl Saved {
    pub fn has_figures(&self) -> bool {
        self.runs.iter().any(has_figures)
    }
}

pub fn has_figures(run: &Run) -> bool {
    run.measurements.iter().any(|cell| cell.outcome.figures().is_some())
}

pub struct Results {
    folder: PathBuf,
    plan: String,
    batch: u32,
    /// The latest result of each trial of this batch.
    by_trial: HashMap<String, Saved>,
    /// For each series of this batch, what its files are called before their counter, and the highest counter.
    names: HashMap<String, (String, u32)>,
    /// Of all files. In lower case, as on the systems that ignore it.
    taken_stems: HashSet<String>,
}

impl Results {
    pub fn open(folder: &Path, plan: &str, is_new_batch: bool) -> anyhow::Result<Self> {
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            entries => Some(entries.with_context(|| format!("cannot list {}; give another --out", folder.display()))?),
        };
        let paths = entries.into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = paths.filter_map(|path| Some((stem_and_counter(&path)?, path))).collect();
        files.sort_by_key(|((_, counter), _)| *counter);
        let taken_stems = files.iter().map(|((stem, _), _)| stem.to_lowercase()).collect();
        let marked = files.into_iter().filter_map(|(name, path)| Some((mark_of(&path)?, name, path)));
        let marked: Vec<_> = marked.filter(|(mark, ..)| mark.plan == plan).collect();
        let latest = marked.iter().map(|(mark, ..)| mark.batch).max();
        let batch = latest.map_or(1, |latest| latest.saturating_add(is_new_batch.into()));

        let (by_trial, names) = Default::default();
        let mut results = Self { folder: folder.into(), plan: plan.into(), batch, by_trial, names, taken_stems };
        for (mark, name, path) in marked.into_iter().filter(|(mark, ..)| mark.batch == batch) {
            let Ok(contents) = formats::read_file(&path) else { continue };
            results.add(mark, name, path, contents.parts.into_iter().map(|part| part.run).collect());
        }
        Ok(results)
    }

    pub fn of(&self, trial: &str) -> Option<&Saved> {
        self.by_trial.get(trial)
    }

    /// Files that differ only in their counter are repeats. A setting whose name another has taken, as before its
    /// command changed, gets the time in its name.
    pub fn next_name(&mut self, described: &Described) -> String {
        let (stem, counter) = self.names.entry(described.series.clone()).or_insert_with(|| {
            let (plain, now) = (described.file_stem(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default());
            let moments = (0..).filter_map(|later| Date::from_unix_seconds(now.as_secs_f64() + f64::from(later)));
            let timed =
                moments.map(|at| format!("{plain}_{}", at.rfc3339().replace(['-', ':', 'Z'], "").replace('T', "-")));
            let free =
                [plain.clone()].into_iter().chain(timed).find(|stem| self.taken_stems.insert(stem.to_lowercase()));
            (free.unwrap_or_default(), 0)
        });
        loop {
            *counter += 1;
            let name = format!("{stem}_run{counter}");
            if self.folder.join(format!("{name}.json")).symlink_metadata().is_err() {
                return name;
            }
        }
    }

    /// In one step, and never over another file.
    pub fn save(
        &mut self,
        name: &str,
        series: &str,
        trial: &str,
        runs: Vec<Run>,
        failed: bool,
    ) -> anyhow::Result<Saved> {
        let mark =
            Mark { plan: self.plan.clone(), batch: self.batch, series: series.into(), trial: trial.into(), failed };
        let field = format!(",\n  \"sweep\": {}\n}}", serde_json::to_string(&mark)?);
        let marked = |run| formats::to_json_with_records(run).trim_end_matches("\n}\n").to_owned() + &field;
        let objects = runs.iter().map(marked).collect::<Vec<_>>().join(",\n");
        let text = if runs.len() == 1 { format!("{objects}\n") } else { format!("[\n{objects}\n]\n") };
        let path = self.folder.join(format!("{name}.json"));
        let written = disk::stage(&path, text.as_bytes()).and_then(|draft| Ok(draft.persist_noclobber(&path)?));
        written.with_context(|| format!("cannot save {}", path.display()))?;
        Ok(self.add(mark, stem_and_counter(&path).unwrap_or_default(), path, runs))
    }

    fn add(&mut self, mark: Mark, (stem, counter): (String, u32), path: PathBuf, mut runs: Vec<Run>) -> Saved {
        runs.iter_mut().flat_map(|run| &mut run.measurements).for_each(|cell| cell.records = None);
        if counter > 0 {
            let highest = &mut self.names.entry(mark.series).or_insert((stem, 0)).1;
            *highest = counter.max(*highest);
        }
        let saved = Saved { path, failed: mark.failed, runs };
        self.by_trial.insert(mark.trial, saved.clone());
        saved
    }
}

/// The counter is 0 for a JSON file that was given another name.
fn stem_and_counter(path: &Path) -> Option<(String, u32)> {
    let name = path.file_name()?.to_str()?.strip_suffix(".json")?;
    let counted = name.rsplit_once("_run").and_then(|(stem, counter)| Some((stem, counter.parse::<u16>().ok()?)));
    Some(counted.map_or((name.into(), 0), |(stem, counter)| (stem.into(), counter.into())))
}

fn mark_of(path: &Path) -> Option<Mark> {
    #[derive(Deserialize)]
    struct Marked {
        sweep: Mark,
    }
    let text = formats::text_of_file(path).ok()?;
    let first = text.trim_start().trim_start_matches('[');
    Some(serde_json::Deserializer::from_str(first).into_iter::<Marked>().next()?.ok()?.sweep)
}
