//! The hidden folder beside a sweep's results. A build passes over hidden folders, and this one tells git to.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::model::Text;
use crate::runner::Secrets;

const FOLDER: &str = ".sweep";
/// Enough for the tracebacks of many workers, which follow the line that tells why they died.
const END_BYTES: u64 = 256 << 10;
const SHOWN_LINES: usize = 15;

pub struct Logs {
    /// As the user would spell it.
    pub folder: PathBuf,
    /// Keeps the results to one sweep at a time. The system drops it when we die.
    _lock: File,
}

impl Logs {
    pub fn open(out: &Path) -> anyhow::Result<Self> {
        let folder = out.join(FOLDER);
        let create = || {
            fs::create_dir_all(&folder)?;
            // Some file systems have no modes.
            #[cfg(unix)]
            let _ = fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
            fs::write(folder.join(".gitignore"), "*\n")?;
            File::options().write(true).create(true).truncate(false).open(folder.join("lock"))
        };
        let lock = create().with_context(|| format!("cannot write in {}; give another --out", out.display()))?;
        ensure!(
            !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)),
            "another sweep is writing {}; wait for that one, or stop it",
            out.display()
        );
        Ok(Self { folder, _lock: lock })
    }

    /// The files of one launch, in place of those of an earlier launch of that name.
    pub fn files(&self, name: &str) -> io::Result<Files> {
        let files = self.existing_files(name)?;
        files.remove_out();
        files.logs().into_iter().for_each(|log| _ = fs::remove_file(log));
        Ok(files)
    }

    pub fn existing_files(&self, name: &str) -> io::Result<Files> {
        let [server, client, printed, stop] = ["server.log", "client.log", "printed.log", "stop.log"]
            .map(|end| self.folder.join(format!("{name}.{end}")));
        Ok(Files { server, client, printed, stop, out: std::path::absolute(self.folder.join("result.json"))? })
    }
}

pub struct Files {
    pub server: PathBuf,
    /// The client's standard error.
    pub client: PathBuf,
    /// The client's standard output.
    pub printed: PathBuf,
    /// Of `stop` and `recover`.
    pub stop: PathBuf,
    /// What `{out}` stands for. Absolute.
    pub out: PathBuf,
}

impl Files {
    /// Servers print the keys that they were given.
    pub fn tidy(&self, secrets: &Secrets) {
        self.remove_out();
        for log in self.logs() {
            let is_empty = log.metadata().is_ok_and(|log| log.len() == 0);
            if is_empty || (!secrets.is_empty() && rewrite_without(secrets, log).is_err()) {
                let _ = fs::remove_file(log);
            }
        }
    }

    fn logs(&self) -> [&Path; 4] {
        [&self.server, &self.client, &self.printed, &self.stop]
    }

    /// Some tools take the name for a folder's.
    fn remove_out(&self) {
        let _ = fs::remove_file(&self.out).or_else(|_| fs::remove_dir_all(&self.out));
    }
}

pub fn append_to(log: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(log)
}

/// Empty if there is no such log.
pub fn end_of(log: &Path) -> String {
    let read = || {
        let (mut file, mut bytes) = (File::open(log)?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(END_BYTES)))?;
        file.take(END_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    String::from_utf8_lossy(&read().unwrap_or_default()).into()
}

/// Indented, and safe to print.
pub fn last_lines(text: &str, secrets: &Secrets) -> String {
    let lines: Vec<&str> = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    let last = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
    let safe = Text::block(&secrets.remove_from(&last));
    safe.iter().flat_map(|safe| safe.lines()).map(|line| format!("\n  {}", Text::message(line))).collect()
}

fn rewrite_without(secrets: &Secrets, log: &Path) -> io::Result<()> {
    let lines = BufReader::new(File::open(log)?).split(b'\n');
    let mut clean = BufWriter::new(tempfile::NamedTempFile::new_in(log.parent().unwrap_or(log))?);
    for line in lines {
        writeln!(clean, "{}", secrets.remove_from(&String::from_utf8_lossy(&line?)))?;
    }
    Ok(clean.into_inner()?.into_temp_path().persist(log)?)
}
