//! The result file of a run, which is whole at every moment.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use crate::disk;
use crate::formats;
use crate::model::{Date, Run, Status};
use crate::runner;

const DEFAULT_FOLDER: &str = "results";

pub struct ResultFile {
    pub path: PathBuf,
    /// Whether the file at `path` is this run's, and so may be replaced.
    is_ours: bool,
}

impl ResultFile {
    /// Checks, without changing anything, that a new result can be saved at `out` or in the default folder.
    pub fn check_new(out: Option<&Path>) -> anyhow::Result<()> {
        let Some(out) = out else { return check_writable(Path::new(DEFAULT_FOLDER)) };
        let name = out.display();
        ensure!(has_json_name(out), "--out must name a .json file, such as results/run.json, not {name}");
        ensure!(
            fs::symlink_metadata(out).is_err(),
            "{name} already exists; continue it with --resume, or give another name with --out"
        );
        check_writable(folder_of(out))
    }

    pub fn new(out: Option<&Path>, run: &Run) -> Self {
        Self { path: out.map_or_else(|| unused_name(run), Path::to_path_buf), is_ours: false }
    }

    /// The named result, or else the only interrupted one in the default folder.
    pub fn reopen(out: Option<&Path>) -> anyhow::Result<(Self, Run)> {
        let path = out.map_or_else(only_interrupted, |out| Ok(out.into()))?;
        let run = read(&path).with_context(|| format!("cannot resume {}", path.display()))?;
        check_writable(folder_of(&path))?;
        Ok((Self { path, is_ours: true }, run))
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn save(&mut self, run: &Run) -> anyhow::Result<()> {
        self.write(formats::to_json_with_records(run).as_bytes())
            .with_context(|| format!("cannot save {}", self.path.display()))?;
        self.is_ours = true;
        Ok(())
    }

    fn write(&self, bytes: &[u8]) -> std::io::Result<()> {
        fs::create_dir_all(self.folder())?;
        let draft = disk::stage(&self.path, bytes)?;
        let saved = if self.is_ours { draft.persist(&self.path) } else { draft.persist_noclobber(&self.path) };
        saved.map_err(|error| error.error)
    }
}

fn read(path: &Path) -> anyhow::Result<Run> {
    ensure!(path.exists(), "there is no such file; leave out --resume to start a new run");
    let run = formats::read_file(path)?.parts.pop().map(|part| part.run);
    let run = run.filter(|run| run.method.tool.as_deref() == Some(runner::TOOL) && has_json_name(path));
    run.context("`speedmatrix run` did not write it; give another name with --out")
}

fn only_interrupted() -> anyhow::Result<PathBuf> {
    let is_interrupted = |run: Run| run.measurements.iter().any(|cell| cell.outcome.status() == Status::NotRun);
    let files = fs::read_dir(DEFAULT_FOLDER).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<PathBuf> =
        files.filter(|path| has_json_name(path) && read(path).is_ok_and(is_interrupted)).collect();
    match (found.pop(), found.len()) {
        (Some(path), 0) => Ok(path),
        (Some(_), others) => bail!("{DEFAULT_FOLDER} holds {} interrupted runs; name one with --out", others + 1),
        (None, _) => bail!("{DEFAULT_FOLDER} holds no interrupted run; name the file to resume with --out"),
    }
}

fn unused_name(run: &Run) -> PathBuf {
    let model = run.model.id.as_deref().and_then(|id| id.rsplit('/').next()).unwrap_or_default().to_lowercase();
    let words = model.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let model: String = words.flat_map(|word| word.chars().chain(['-'])).take(80).collect();
    let stem = model + &Date::now().day();
    let mut path = Path::new(DEFAULT_FOLDER).join(format!("{stem}.json"));
    for copy in 2.. {
        if fs::symlink_metadata(&path).is_err() {
            break;
        }
        path.set_file_name(format!("{stem}-{copy}.json"));
    }
    path
}

fn has_json_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Folders that do not exist yet will be made inside the nearest one that does.
fn check_writable(folder: &Path) -> anyhow::Result<()> {
    let nearest = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    let refusal = |error: std::io::Error| {
        anyhow::anyhow!("cannot write in {} ({}); give another place with --out", folder.display(), error.kind())
    };
    tempfile::tempfile_in(nearest).map(drop).map_err(refusal)
}
