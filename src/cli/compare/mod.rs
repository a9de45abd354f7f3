//! `speedmatrix compare`

mod side;

use std::path::PathBuf;

use anyhow::{bail, ensure};

use super::{Finish, output, values};
use crate::analysis::{Comparison, Limit};
use crate::model::{Metric, human};
use crate::render::{self, Format, Subject};

const EXAMPLES: &str = "\
Examples:
  speedmatrix compare results/before.json results/after.json
  speedmatrix compare bench.json:n_ubatch=512 bench.json:n_ubatch=2048
  speedmatrix compare main.json branch.json --format markdown > comment.md
  speedmatrix compare main.json branch.json --max-drop 5 --limit ttft:p95=20";

/// Show the change between two runs, and what differed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The run to compare against: a result file, the folder of one run's files, or PATH:RUN for one of several
    base: PathBuf,
    /// The run to judge
    new: PathBuf,
    /// The form of the output
    #[arg(long, default_value = "table", value_parser = values::formats())]
    format: Format,
    /// Show only this figure, such as per-request or ttft:p95; it does not change the gate
    #[arg(long, value_parser = values::metrics())]
    metric: Option<Metric>,
    /// Exit 1 if a speed drops by more than this, or a cell is lost
    #[arg(long, value_name = "PERCENT", value_parser = max_drop)]
    max_drop: Option<Rule>,
    /// Exit 1 if this figure gets worse by more than this, or a cell is lost; may be repeated
    #[arg(long, value_name = "METRIC=PERCENT", value_parser = limit)]
    limit: Vec<Rule>,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// A limit, with the words for it.
#[derive(Clone)]
struct Rule {
    limit: Limit,
    flag: String,
    /// What holds when it passes.
    promise: String,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let ((base, base_damaged), (new, new_damaged)) = (side::load(&args.base)?, side::load(&args.new)?);
    let rules: Vec<&Rule> = args.max_drop.iter().chain(&args.limit).collect();
    ensure_answer(&args, &rules, &render::compare(&base, &new))?;
    let bytes = if args.format == Format::Table && args.out.is_none() {
        render::terminal_comparison(&[&base, &new], args.metric, output::width()).into_bytes()
    } else {
        render::export_comparison(None, &[&base, &new], args.format, args.metric)?
    };
    output::export(&bytes, args.format, args.out.as_deref())?;
    let regressed = !rules.is_empty() && !passes_gate(&base, &new, &rules);
    Ok(Finish::attention_if(regressed || base_damaged || new_damaged))
}

/// A gate that has nothing to judge must not pass.
fn ensure_answer(args: &Args, rules: &[&Rule], comparison: &Comparison) -> anyhow::Result<()> {
    let both = format!("{} and {}", args.base.display(), args.new.display());
    ensure!(
        comparison.has_common_ground(),
        "{both} have no valid cell in common; measure both at the same contexts and loads, in the same phase"
    );
    let is_shared = |metric: &Metric| comparison.pairs.iter().any(|pair| pair.change(*metric).is_some());
    let shared: Vec<&str> = Metric::every().filter(is_shared).map(Metric::key).collect();
    let shared = if shared.is_empty() { "no figure".into() } else { shared.join(", ") };
    if let Some(rule) = rules.iter().find(|rule| !rule.limit.can_judge(comparison)) {
        bail!(
            "{} cannot be judged: no cell that is valid in both {both} has that figure; they share {shared}",
            rule.flag
        );
    }
    if let Some(metric) =
        args.metric.filter(|metric| comparison.pairs.iter().all(|it| it.verdict_key(*metric).is_none()))
    {
        output::message(&format!("No cell has {} in both {both}; they share {shared}.", metric.key()));
    }
    Ok(())
}

fn passes_gate(base: &Subject, new: &Subject, rules: &[&Rule]) -> bool {
    let report = render::gate_report(base, new, &rules.iter().map(|rule| rule.limit.clone()).collect::<Vec<_>>());
    report.excused.iter().for_each(|line| output::message(line));
    report.regressions.iter().for_each(|line| output::error(line));
    let joined =
        |words: fn(&Rule) -> &str, between| rules.iter().map(|rule| words(rule)).collect::<Vec<_>>().join(between);
    output::message(&match report.regressions.len() {
        0 => format!("Passed: {} beyond noise, and no cell was lost.", joined(|rule| &rule.promise, " and ")),
        count => format!("Failed: {} against {}.", human::counted(count, "regression"), joined(|rule| &rule.flag, " ")),
    });
    report.regressions.is_empty()
}

fn percent(text: &str) -> Option<f64> {
    text.trim().trim_end_matches('%').parse().ok().filter(|percent: &f64| percent.is_finite() && *percent >= 0.0)
}

fn max_drop(text: &str) -> Result<Rule, &'static str> {
    let percent = percent(text).filter(|percent| *percent <= 100.0).ok_or("expected a percentage from 0 to 100")?;
    let shown = human::plain(percent);
    let (flag, promise) = (format!("--max-drop {shown}"), format!("no speed dropped by more than {shown}%"));
    Ok(Rule { limit: Limit::on_speeds(percent), flag, promise })
}

fn limit(text: &str) -> Result<Rule, String> {
    let (metric, amount) = text.split_once('=').ok_or("expected a metric and a percentage, such as ttft:p95=20")?;
    let metric = Metric::parse(metric)?;
    let percent =
        percent(amount).ok_or("expected a percentage of 0 or more after `=`; the metric gives the direction")?;
    let (key, shown) = (metric.key(), human::plain(percent));
    let (flag, promise) = (format!("--limit {key}={shown}"), format!("no {key} got worse by more than {shown}%"));
    Ok(Rule { limit: Limit { metrics: vec![metric], percent }, flag, promise })
}
