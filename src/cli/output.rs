//! Data to stdout and messages to stderr, honouring `NO_COLOR` and closed pipes.

use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Context;

use crate::catalog::{Problem, Severity};

/// Writes bytes as they are. A reader that stops early is no error.
pub fn data(bytes: &[u8]) -> anyhow::Result<()> {
    send(std::io::stdout().lock(), bytes)
}

/// Writes text whose colours are dropped where they are not wanted.
pub fn styled(text: &str) -> anyhow::Result<()> {
    send(anstream::stdout().lock(), text.as_bytes())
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
