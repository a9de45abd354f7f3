//! `speedmatrix study`

use std::path::PathBuf;

use anyhow::{anyhow, ensure};

use super::{Finish, output, values};
use crate::analysis::study::{ChartKind, Pick, Plan, Study};
use crate::catalog::{Catalog, Severity};
use crate::render::lineup::{self, Report};
use crate::render::study::{self, SiteStudies, StudyInputs};
use crate::render::{Format, Subject};

const EXAMPLES: &str = "\
Examples:
  speedmatrix study                                    List what varies in results/
  speedmatrix study --rows model --columns backend --where phase=prefill
  speedmatrix study --rows n_threads --metric total,ttft:p95 --base n_threads=4
  speedmatrix study --name Backends --format markdown
  speedmatrix study --name Backends --chart --format png --out backends.png";

/// Set runs side by side, and say which model, machine or setting is fastest
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of results
    #[arg(default_value = "results")]
    results: PathBuf,
    /// A study of the site, which the other flags then change; with --rows alone, a title
    #[arg(long)]
    name: Option<String>,
    /// Keys whose values become the rows
    #[arg(long, value_name = "KEYS")]
    rows: Vec<String>,
    /// Keys whose values become the columns
    #[arg(long, value_name = "KEYS")]
    columns: Vec<String>,
    /// Keys with a table for each combination of their values
    #[arg(long, value_name = "KEYS")]
    tabs: Vec<String>,
    /// Only these values, in this order; may be repeated
    #[arg(long = "where", value_name = "KEY=VALUES")]
    only: Vec<String>,
    /// The figures in each cell, such as total, ttft:p95 or capacity
    #[arg(long, value_name = "METRICS")]
    metric: Vec<String>,
    /// Add each cell's change from the one with this value
    #[arg(long, value_name = "KEY=VALUE")]
    base: Vec<String>,
    /// Where several setups fit a cell, show one instead of splitting the row
    #[arg(long)]
    pick: Option<Pick>,
    /// The kind of chart. With --format svg or png, write the chart alone
    #[arg(long, value_name = "KIND", num_args = 0..=1)]
    chart: Option<Option<ChartKind>>,
    /// The parameter that a scatter chart draws the figure against
    #[arg(long, value_name = "KEY")]
    against: Option<String>,
    /// Parameters to show as columns, such as weights_gb
    #[arg(long, value_name = "KEYS")]
    show: Vec<String>,
    /// Only this one of the study's tabs
    #[arg(long, value_name = "NAME")]
    tab: Option<String>,
    /// Targets for the metric capacity: min_tok_s=30,max_ttft_ms=2000,statistic=p95
    #[arg(long, value_name = "KEY=VALUE")]
    capacity: Vec<String>,
    /// A line to show under the table
    #[arg(long, value_name = "TEXT")]
    notes: Option<String>,
    /// Figures only, and one line of cautions
    #[arg(long)]
    compact: bool,
    /// The form of the output
    #[arg(long, default_value = "table", value_parser = values::formats())]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    /// The keys of a `[[study]]` that the flags set, with their values as typed.
    fn changes(&self) -> Vec<(&'static str, String)> {
        let lists = [
            ("rows", &self.rows),
            ("columns", &self.columns),
            ("tabs", &self.tabs),
            ("metric", &self.metric),
            ("show", &self.show),
        ];
        let lists = lists.into_iter().filter(|(_, words)| !words.is_empty()).map(|(key, words)| (key, words.join(",")));
        let pairs = [("where", &self.only), ("base", &self.base), ("capacity", &self.capacity)];
        lists
            .chain(pairs.into_iter().flat_map(|(key, pairs)| pairs.iter().map(move |pair| (key, pair.clone()))))
            .collect()
    }

    fn change(&self, mut plan: Plan) -> Result<Plan, String> {
        self.changes().iter().try_for_each(|(key, value)| plan.set(key, value))?;
        let (pick, chart) = (self.pick.or(plan.pick), self.chart.flatten().or(plan.chart));
        let (against, tab) = (self.against.clone().or(plan.against), self.tab.clone());
        Ok(Plan { pick, chart, against, tab, notes: self.notes.clone().or(plan.notes), ..plan })
    }
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let catalog = Catalog::open_part(&args.results)?;
    if let [orphan, ..] = catalog.mind_all_drafts(&mut Default::default())? {
        anyhow::bail!("{}: {}", orphan.path.display(), orphan.message);
    }
    let (runs, problems) = catalog.visit(|entry| {
        (!entry.draft).then(|| (StudyInputs::of(&entry), Subject::new(entry.slug, entry.name, entry.run)))
    });
    output::problems(&problems);
    let finish = Finish::attention_if(problems.iter().any(|problem| problem.severity == Severity::Damaged));
    let sources: Vec<_> = runs.iter().flatten().map(|(study_inputs, subject)| study_inputs.source(subject)).collect();
    let folder = args.results.display().to_string();
    ensure!(!sources.is_empty(), "{folder}: no speed test could be read; name a folder of results");

    if args.name.is_none() && args.rows.is_empty() {
        let is_bare = args.change(Plan::default()) == Ok(Plan::default()) && args.chart.is_none();
        ensure!(
            is_bare && args.format == Format::Table,
            "give --rows or --name; without any flag, `speedmatrix study` lists the choices"
        );
        let site_studies = SiteStudies::of(&catalog.site, &sources);
        let survey = study::survey(&folder, &sources, &site_studies, output::width());
        output::export(survey.as_bytes(), Format::Table, args.out.as_deref())?;
        return Ok(finish);
    }
    let is_picture = matches!(args.format, Format::Svg | Format::Png);
    let wants_chart = args.chart.is_some_and(|kind| kind.is_none() || (is_picture && kind != Some(ChartKind::None)));
    let is_for_terminal = args.format == Format::Table && args.out.is_none();
    let is_glance = args.name.as_ref().is_some_and(|name| SiteStudies::is_glance(&catalog.site, name));
    if is_glance && args.change(Plan::default()) == Ok(Plan::default()) {
        let bytes = Report::asked(&sources, None, &catalog.site.show, |report| match (wants_chart, is_for_terminal) {
            (true, _) => lineup::export_chart(report, args.format),
            (_, true) => Ok(lineup::terminal(report, args.compact, output::width()).into_bytes()),
            _ => lineup::export(report, args.format, args.compact),
        })?;
        output::export(&bytes, args.format, args.out.as_deref())?;
        return Ok(finish);
    }
    let made: Result<Study, String> =
        SiteStudies::adapted(&catalog.site, &sources, args.name.as_deref(), |plan| args.change(plan));
    let made = made.map_err(|why| anyhow!("{folder}: {why}"))?;
    study::advice(&made).iter().for_each(|advice| output::advice(&format!("{folder}: {advice}")));
    let bytes = match (wants_chart, is_for_terminal) {
        (true, _) => study::export_chart(&made, args.format)?,
        (_, true) => study::terminal(&made, args.compact, output::width()).into_bytes(),
        _ => study::export(&made, args.format, args.compact)?,
    };
    output::export(&bytes, args.format, args.out.as_deref())?;
    Ok(finish)
}
