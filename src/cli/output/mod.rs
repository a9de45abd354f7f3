//! Data to stdout and messages to stderr, honouring `NO_COLOR` and closed pipes.

mod file;

use std::collections::BTreeMap;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, bail};

use crate::catalog::{Problem, Severity};
use crate::model::human;
use crate::render::Format;

/// Writes bytes as they are. A reader that stops early is no error.
pub fn data(bytes: &[u8]) -> anyhow::Result<()> {
    send(std::io::stdout().lock(), bytes)
}

/// Writes text whose colours are dropped where they are not wanted.
pub fn styled(text: &str) -> anyhow::Result<()> {
    send(anstream::stdout().lock(), text.as_bytes())
}

/// Writes an export to `file`, or else to stdout. Refuses to replace results, notes, settings and other data.
pub fn export(bytes: &[u8], format: Format, file: Option<&Path>) -> anyhow::Result<()> {
    match (file, format) {
        (Some(file), Format::Table) => file::save(file, &anstream::adapter::strip_bytes(bytes).into_vec()),
        (Some(file), _) => file::save(file, bytes),
        (None, Format::Table) => styled(&String::from_utf8_lossy(bytes)),
        (None, Format::Png) if std::io::stdout().is_terminal() => bail!("a PNG needs a file; add --out matrix.png"),
        (None, _) => data(bytes),
    }
}

/// `None` when stdout is no terminal.
pub fn width() -> Option<usize> {
    terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into())
}

fn send(mut out: impl Write, bytes: &[u8]) -> anyhow::Result<()> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn message(text: &str) {
    labelled(Style::new(), "", text);
}

pub fn warning(text: &str) {
    labelled(AnsiColor::Yellow.on_default().bold(), "warning: ", text);
}

pub fn advice(text: &str) {
    labelled(Style::new().bold(), "note: ", text);
}

pub fn error(text: &str) {
    labelled(AnsiColor::Red.on_default().bold(), "error: ", text);
}

/// Skipped files get one line for each reason. Errors come last, where they are seen.
pub fn problems(problems: &[Problem]) {
    let of = |severity| problems.iter().filter(move |problem| problem.severity == severity);
    let mut skipped = BTreeMap::<&str, Vec<_>>::new();
    of(Severity::Skipped).for_each(|problem| skipped.entry(&problem.message).or_default().push(problem.path.display()));
    for (reason, paths) in skipped {
        labelled(Style::new().dimmed(), "skipped: ", &format!("{}: {reason}", some_of(&paths)));
    }
    let line = |problem: &Problem| format!("{}: {}", problem.path.display(), problem.message);
    of(Severity::Advice).for_each(|problem| advice(&line(problem)));
    of(Severity::Warning).for_each(|problem| warning(&line(problem)));
    of(Severity::Damaged).for_each(|problem| error(&line(problem)));
}

/// The first few, and how many more there are.
pub fn some_of(paths: &[impl std::fmt::Display]) -> String {
    const NAMED: usize = 3;
    let named: Vec<String> = paths.iter().take(NAMED).map(ToString::to_string).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {} more", named.join(", "), human::count(more as u64)),
    }
}

/// Messages quote file names, which may hold control characters.
fn labelled(style: Style, label: &str, text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{text}");
}
