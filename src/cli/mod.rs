//! The command line: a file per command, and all terminal output.

mod output;
mod run;
mod show;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Show(show::Args),
    Run(Box<run::Args>),
}

/// How a command that did its job ended. One that did not returns an error, which is exit 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Finish {
    Done,
    NeedsAttention,
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    let finish = match Cli::parse().command {
        Command::Show(args) => show::run(args),
        Command::Run(args) => run::run(*args),
    };
    match finish {
        Ok(Finish::Done) => ExitCode::SUCCESS,
        Ok(Finish::NeedsAttention) => ExitCode::from(1),
        Err(error) => {
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}
