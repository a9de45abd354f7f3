//! The command line: a file per command, and all terminal output.

mod build;
mod check;
mod compare;
mod embed;
mod init;
mod load;
mod output;
mod publish;
mod run;
mod serve;
mod show;
mod study;
mod sweep;
mod values;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  speedmatrix run --url http://localhost:8000   Measure a server into results/
  speedmatrix sweep tuning.toml                 Find the best settings
  speedmatrix build                             Turn results/ into site/
  speedmatrix show results/qwen.json            Print a run's heatmap
  speedmatrix compare old.json new.json         See what changed

Exit codes: 0 done; 1 done, but something needs a look; 2 not done.";

#[derive(Parser)]
#[command(version, about, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Build(build::Args),
    Show(show::Args),
    Study(Box<study::Args>),
    Init(init::Args),
    Check(check::Args),
    Run(Box<run::Args>),
    Sweep(sweep::Args),
    Embed(embed::Args),
    Compare(compare::Args),
    Serve(serve::Args),
    Publish(publish::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  speedmatrix completions bash > ~/.local/share/bash-completion/completions/speedmatrix"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// How a command that did its job ended. One that did not returns an error, which is exit 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Finish {
    Done,
    NeedsAttention,
}

impl Finish {
    fn attention_if(needed: bool) -> Self {
        if needed { Self::NeedsAttention } else { Self::Done }
    }
}

/// Runs the command named by the process's arguments.
pub fn main() -> ExitCode {
    let finish = match Cli::parse().command {
        Command::Build(args) => build::run(args),
        Command::Show(args) => show::run(args),
        Command::Study(args) => study::run(*args),
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Run(args) => run::run(*args),
        Command::Sweep(args) => sweep::run(args),
        Command::Embed(args) => embed::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Publish(args) => publish::run(args),
        Command::Completions { shell } => completions(shell),
    };
    match finish {
        Ok(Finish::Done) => ExitCode::SUCCESS,
        Ok(Finish::NeedsAttention) => ExitCode::from(1),
        Err(error) => {
            if let Some(nothing) = error.downcast_ref::<crate::site::NoRuns>() {
                output::problems(&nothing.problems);
            }
            output::error(&format!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<Finish> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "speedmatrix", &mut script);
    output::data(&script)?;
    Ok(Finish::Done)
}
