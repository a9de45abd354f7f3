//! Writes version 1: a line for each section and each measurement, and nothing for what is missing.

use std::io;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;

use super::fields::{self, Aspect, NAME, SECTIONS, VERSION};
use super::records::Written;
use crate::formats::limits::MAX_COUNT;
use crate::model::key::Kind;
use crate::model::{Counts, Figures, Group, Measurement, Param, Records, Run, Setup, Statistic, Text};

/// The run in our own format, with summary figures.
pub fn to_json(run: &Run) -> String {
    write(&WrittenRun { run, with_records: false })
}

/// The run in our own format, with per-request records where it has them.
pub fn to_json_with_records(run: &Run) -> String {
    write(&WrittenRun { run, with_records: true })
}

fn write(written: &WrittenRun) -> String {
    let mut out = Vec::with_capacity(2048 + 1280 * written.run.measurements.len());
    // Every key is a string, and a `Vec` takes every write, so this cannot fail.
    let _ = written.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Lines::default()));
    out.push(b'\n');
    String::from_utf8(out).unwrap_or_default()
}

fn optional<M: SerializeMap>(map: &mut M, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

fn listed(texts: &[Text]) -> Option<Vec<&str>> {
    (!texts.is_empty()).then(|| texts.iter().map(Text::as_str).collect())
}

/// What is derived depends on the folder, and is derived again wherever the file is read.
fn stored(setup: &Setup) -> impl Iterator<Item = &Param> {
    setup.iter().filter(|param| !param.is_derived())
}

struct WrittenRun<'a> {
    run: &'a Run,
    with_records: bool,
}

impl Serialize for WrittenRun<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (run, mut map) = (self.run, out.serialize_map(None)?);
        map.serialize_entry("format", NAME)?;
        map.serialize_entry("version", &VERSION)?;
        optional(&mut map, "title", run.title.as_deref())?;
        optional(&mut map, "variant", run.variant.as_deref())?;
        optional(&mut map, "date", run.date.map(|date| date.to_string()))?;
        optional(&mut map, "tags", listed(&run.tags))?;
        optional(&mut map, "notes", run.notes.as_deref())?;
        optional(&mut map, "caveats", listed(&run.caveats))?;
        optional(&mut map, "sources", listed(&run.sources))?;
        for (name, options) in SECTIONS {
            let section = Section::of(&run.setup, name, options);
            optional(&mut map, name, (section.known.len() + section.options.len() > 0).then_some(section))?;
        }
        optional(&mut map, "params", stored(&run.setup).next().map(|_| Params(&run.setup)))?;
        let cells = run.measurements.iter().map(|cell| WrittenCell::of(cell, self.with_records));
        map.serialize_entry("measurements", &cells.collect::<Vec<_>>())?;
        map.end()
    }
}

struct Section<'a> {
    known: Vec<(&'static str, &'a Param)>,
    options: Vec<WrittenOption<'a>>,
}

#[derive(serde::Serialize)]
struct WrittenOption<'a> {
    name: &'a str,
    value: &'a str,
}

impl<'a> Section<'a> {
    fn of(setup: &'a Setup, name: &str, options: Option<Group>) -> Self {
        let field =
            |param: &'a Param| param.known().filter(|known| known.path.0 == name).map(|known| (known.path.1, param));
        let options = options.into_iter().flat_map(|group| setup.options(group));
        Self {
            known: stored(setup).filter_map(field).collect(),
            options: options
                .map(|param| WrittenOption { name: param.label(), value: param.recorded().text() })
                .collect(),
        }
    }
}

impl Serialize for Section<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        for (field, param) in &self.known {
            let is_whole = param.known().is_some_and(|known| matches!(known.kind, Kind::Count | Kind::Tokens));
            match param.recorded().number() {
                Some(amount) if !is_whole => map.serialize_entry(field, &amount)?,
                _ => map.serialize_entry(field, param.recorded())?,
            }
        }
        optional(&mut map, "options", Some(&self.options).filter(|options| !options.is_empty()))?;
        map.end()
    }
}

/// The whole setup by key, for programs that want one flat map.
struct Params<'a>(&'a Setup);

impl Serialize for Params<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(stored(self.0).map(|param| (param.key(), param.recorded())))
    }
}

struct WrittenCell<'a> {
    cell: &'a Measurement,
    /// The records, and the figures that do not follow from them.
    records: Option<(&'a Records, Figures)>,
}

impl<'a> WrittenCell<'a> {
    fn of(cell: &'a Measurement, with_records: bool) -> Self {
        let records =
            cell.records.as_deref().filter(|_| with_records).and_then(|records| match cell.outcome.figures() {
                Some(figures) => Some((records, figures.beyond(&records.figures(cell.phase))?)),
                None => Some((records, Figures::default())),
            });
        Self { cell, records }
    }
}

impl Serialize for WrittenCell<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (cell, mut map) = (self.cell, out.serialize_map(None)?);
        map.serialize_entry("phase", cell.phase.key())?;
        optional(&mut map, "context_tokens", exact(cell.context.map(|tokens| tokens.0)))?;
        optional(&mut map, "concurrency", cell.load.at_once())?;
        optional(&mut map, "request_rate", cell.load.rate().map(f64::from))?;
        map.serialize_entry("status", cell.outcome.status().key())?;
        optional(&mut map, "reason", cell.outcome.reason().map(Text::as_str))?;
        if let Some(figures) = self.records.as_ref().map(|(_, figures)| figures).or(cell.outcome.figures()) {
            write_figures(&mut map, figures)?;
            write_counts(&mut map, figures.counts)?;
        }
        optional(&mut map, "remarks", listed(&cell.remarks))?;
        optional(&mut map, "records", self.records.as_ref().map(|(records, _)| Written::of(records)))?;
        map.end()
    }
}

fn write_figures<M: SerializeMap>(map: &mut M, figures: &Figures) -> Result<(), M::Error> {
    for (metric, figure) in figures.iter() {
        // A mean without a median stands under the bare name, where released readers look for it.
        let stands_in = metric.statistic == Statistic::Mean && figures.is_mean(metric.bare());
        let name = |aspect| fields::name(if stands_in { metric.bare() } else { metric }, aspect).unwrap_or_default();
        map.serialize_entry(name(Aspect::Value), &figure.value)?;
        if stands_in {
            map.serialize_entry(name(Aspect::Statistic), Statistic::Mean.key())?;
        }
        if figure.deviation.is_some() || figure.samples.is_some() {
            optional(map, name(Aspect::Deviation), figure.deviation)?;
            optional(map, name(Aspect::Samples), figure.samples)?;
        }
    }
    Ok(())
}

fn write_counts<M: SerializeMap>(map: &mut M, counts: Counts) -> Result<(), M::Error> {
    optional(map, "avg_active_requests", counts.avg_active.map(f64::from))?;
    optional(map, "completed_requests", exact(counts.completed))?;
    optional(map, "failed_requests", exact(counts.failed))?;
    optional(map, "prompt_tokens", exact(counts.prompt_tokens.map(|tokens| tokens.0)))?;
    optional(map, "output_tokens", exact(counts.output_tokens.map(|tokens| tokens.0)))?;
    optional(map, "measured_s", counts.measured.map(f64::from))
}

/// Only absurd input gives a count that JSON readers, ours too, cannot hold exactly.
fn exact(count: Option<u64>) -> Option<u64> {
    count.filter(|count| *count < MAX_COUNT)
}

/// Breaks lines in the run's object and in its lists, and nowhere deeper, so that a changed cell is one changed line.
#[derive(Default)]
struct Lines {
    depth: usize,
}

impl Lines {
    fn separate<W: ?Sized + io::Write>(out: &mut W, is_first: bool, line: Option<&[u8]>) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b"," })?;
        out.write_all(line.unwrap_or(if is_first { b"" } else { b" " }))
    }
}

impl Formatter for Lines {
    fn begin_object<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn end_object<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n}" } else { b"}" })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        Self::separate(out, is_first, (self.depth == 1).then_some(b"\n  "))
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn begin_array_value<W: ?Sized + io::Write>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        Self::separate(out, is_first, (self.depth == 1).then_some(b"\n    "))
    }

    fn end_array<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.depth == 1 { b"\n  ]" } else { b"]" })
    }
}
