//! Data to stdout and messages to stderr, honouring `NO_COLOR` and closed pipes.

use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, bail};

use crate::catalog::{Problem, Severity};
use crate::render::Format;

/// Writes bytes as they are. A reader that stops early is no error.
pub fn data(bytes: &[u8]) -> anyhow::Result<()> {
    send(std::io::stdout().lock(), bytes)
}

/// Writes text whose colours are dropped where they are not wanted.
pub fn styled(text: &str) -> anyhow::Result<()> {
    send(anstream::stdout().lock(), text.as_bytes())
}

/// Writes an export to `file`, or else to stdout.
pub fn export(bytes: &[u8], format: Format, file: Option<&Path>) -> anyhow::Result<()> {
    match (file, format) {
        (Some(file), Format::Table) => save(file, &anstream::adapter::strip_bytes(bytes).into_vec()),
        (Some(file), _) => save(file, bytes),
        (None, Format::Table) => styled(&String::from_utf8_lossy(bytes)),
        (None, Format::Png) if std::io::stdout().is_terminal() => bail!("a PNG needs a file; add --out matrix.png"),
        (None, _) => data(bytes),
    }
}

fn save(file: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    // A rename would replace a link or a device such as /dev/stdout, rather than write to it.
    let is_special = file.symlink_metadata().is_ok_and(|metadata| !metadata.is_file());
    let written = if is_special { std::fs::write(file, bytes) } else { crate::site::write_whole(file, bytes) };
    written.with_context(|| format!("{}: cannot write; name a file in a folder that you may write to", file.display()))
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

pub fn error(text: &str) {
    labelled(AnsiColor::Red.on_default().bold(), "error: ", text);
}

pub fn problems(problems: &[Problem]) {
    for problem in problems {
        let text = format!("{}: {}", problem.path.display(), problem.message);
        match problem.severity {
            Severity::Skipped => labelled(Style::new().dimmed(), "skipped: ", &text),
            Severity::Warning => warning(&text),
            Severity::Damaged => error(&text),
        }
    }
}

/// Messages quote file names, which may hold control characters.
fn labelled(style: Style, label: &str, text: &str) {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}");
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#}{text}");
}
