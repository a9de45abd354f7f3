//! `speedmatrix show`

use std::path::PathBuf;

use super::{Finish, output};
use crate::catalog::{Catalog, Severity};
use crate::model::Metric;

/// Print results
#[derive(clap::Args)]
pub struct Args {
    paths: Vec<PathBuf>,
    #[arg(long, default_value = "csv")]
    format: String,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let mut finish = Finish::Done;
    let mut text = String::new();
    if args.format == "csv" {
        text += "run,phase,context_tokens,concurrency,status,total_tok_s,per_request_tok_s,ttft_ms,tbt_ms,avg_active_requests,completed_requests,output_tokens,measured_s,request_rate,reason\n";
    }
    fn field(value: Option<impl ToString>) -> String {
        value.map(|v| v.to_string()).unwrap_or_default()
    }
    let mut found = 0;
    for path in &args.paths {
        let (entries, problems) = Catalog::open(path)?.visit(|entry| entry);
        output::problems(&problems);
        if problems.iter().any(|p| p.severity == Severity::Damaged) {
            finish = Finish::NeedsAttention;
        }
        found += entries.len();
        for entry in entries {
            if args.format == "json" {
                text += &crate::formats::to_json(&entry.run);
                continue;
            }
            for m in &entry.run.measurements {
                let f = m.outcome.figures();
                let mut row = vec![
                    entry.slug.clone(),
                    m.phase.key().into(),
                    field(m.context.map(|c| c.0)),
                    field(m.load.at_once()),
                    m.outcome.status().key().into(),
                ];
                row.extend(Metric::ALL.map(|metric| field(f.and_then(|f| metric.value(f)))));
                let (completed, tokens) = m.outcome.counts();
                row.extend([
                    field(f.and_then(|f| f.avg_active).map(|v| v.get())),
                    field(completed),
                    field(tokens.map(|t| t.0)),
                    field(f.and_then(|f| f.measured).map(|v| v.get())),
                    field(m.load.rate().map(|r| r.get())),
                    format!("\"{}\"", field(m.outcome.reason()).replace('"', "\"\"")),
                ]);
                text += &(row.join(",") + "\n");
            }
        }
    }
    anyhow::ensure!(found > 0, "no speed test found");
    output::data(text.as_bytes())?;
    Ok(finish)
}
