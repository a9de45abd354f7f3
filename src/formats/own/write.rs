//! Writes version 1: a line for each section and each measurement, and nothing for what is missing.

use serde::Serialize;

use super::records::needed;
use super::{NAME, VERSION};
use crate::formats::limits::MAX_COUNT;
use crate::model::{
    CacheState, Detail, Ending, Engine, Figures, Hardware, Latency, Measurement, Method, Model, Records, Run,
    Statistic, Text, Tokens,
};

/// The run in our own format, with summary figures.
pub fn to_json(run: &Run) -> String {
    write(run, |_| None)
}

/// The run in our own format, with per-request records where it has them.
pub fn to_json_with_records(run: &Run) -> String {
    write(run, |measurement| {
        let records = measurement.records.as_deref()?;
        let figures = measurement.outcome.figures();
        figures.is_none_or(|figures| *figures == records.figures(measurement.phase)).then_some(records)
    })
}

fn write(run: &Run, records: fn(&Measurement) -> Option<&Records>) -> String {
    let mut out = Vec::with_capacity(1024 + 384 * run.measurements.len());
    out.extend_from_slice(b"{\n  ");
    let mut top = Fields { out: &mut out, separator: ",\n  ", is_empty: true };
    top.value("format", Some(NAME));
    top.value("version", Some(VERSION));
    top.text("title", &run.title);
    top.text("variant", &run.variant);
    top.value("date", run.date.map(|date| date.to_string()));
    top.texts("tags", &run.tags);
    top.text("notes", &run.notes);
    top.texts("caveats", &run.caveats);
    top.texts("sources", &run.sources);
    top.section("model", |fields| model(fields, &run.model));
    top.section("hardware", |fields| hardware(fields, &run.hardware));
    top.section("engine", |fields| engine(fields, &run.engine));
    top.section("method", |fields| method(fields, &run.method));
    top.objects("measurements", &run.measurements, ["[\n    ", ",\n    ", "\n  ]"], |fields, cell| {
        measurement(fields, cell, records(cell));
    });
    out.extend_from_slice(b"\n}\n");
    String::from_utf8(out).unwrap_or_default()
}

fn model(fields: &mut Fields, model: &Model) {
    fields.text("id", &model.id);
    fields.text("served_name", &model.served_name);
    fields.text("revision", &model.revision);
    fields.text("quantization", &model.quantization);
}

fn hardware(fields: &mut Fields, hardware: &Hardware) {
    fields.text("type", &hardware.kind);
    fields.text("gpu", &hardware.gpu);
    fields.value("gpu_count", hardware.gpu_count);
    fields.value("gpus_present", hardware.gpus_present);
    fields.value("vram_gb", hardware.vram.map(|size| size.get()));
    fields.text("cpu", &hardware.cpu);
    fields.value("ram_gb", hardware.ram.map(|size| size.get()));
    fields.text("os", &hardware.os);
    fields.value("price_per_hour", hardware.price_per_hour.map(|price| price.get()));
}

fn engine(fields: &mut Fields, engine: &Engine) {
    fields.text("name", &engine.name);
    fields.text("version", &engine.version);
    fields.text("backend", &engine.backend);
    fields.text("repository", &engine.repository);
    fields.text("build", &engine.build);
    fields.text("commit", &engine.commit);
    fields.text("launch_command", &engine.launch_command);
    fields.tokens("context_limit_tokens", engine.context_limit);
    fields.tokens("kv_budget_tokens", engine.kv_budget);
    fields.text("kv_budget_source", &engine.kv_budget_source);
    options(fields, &engine.options);
}

fn method(fields: &mut Fields, method: &Method) {
    fields.text("tool", &method.tool);
    fields.text("tool_version", &method.tool_version);
    fields.text("decode_test", &method.decode_test);
    fields.text("prefill_mode", &method.prefill_mode);
    fields.value("duration_s", method.duration.map(|seconds| seconds.get()));
    fields.tokens("max_output_tokens", method.max_output);
    fields.value("temperature", method.temperature);
    fields.value(
        "ttft_cache",
        method.ttft_cache.map(|cache| match cache {
            CacheState::Warm => "warm",
            CacheState::Cold => "cold",
        }),
    );
    options(fields, &method.options);
}

fn options(fields: &mut Fields, options: &[Detail]) {
    if !options.is_empty() {
        fields.objects("options", options, INLINE, |fields, option| {
            fields.value("name", Some(option.name.as_str()));
            fields.value("value", Some(option.value.as_str()));
        });
    }
}

fn measurement(fields: &mut Fields, cell: &Measurement, raw: Option<&Records>) {
    fields.value("phase", Some(cell.phase.key()));
    fields.tokens("context_tokens", cell.context);
    fields.value("concurrency", cell.load.at_once());
    fields.value("request_rate", cell.load.rate().map(|rate| rate.get()));
    fields.value("status", Some(cell.outcome.status().key()));
    fields.value("reason", cell.outcome.reason().map(Text::as_str));
    if let (Some(summary), None) = (cell.outcome.figures(), raw) {
        figures(fields, summary);
    }
    fields.texts("remarks", &cell.remarks);
    if let Some(raw) = raw {
        fields.section("records", |fields| records(fields, raw));
    }
}

fn figures(fields: &mut Fields, figures: &Figures) {
    fields.value("total_tok_s", figures.total.map(|speed| speed.get()));
    fields.value("per_request_tok_s", figures.per_request.map(|speed| speed.get()));
    statistic(fields, "per_request_statistic", figures.per_request_statistic);
    latency(fields, ["ttft_ms", "ttft_statistic", "ttft_p90_ms", "ttft_p95_ms", "ttft_p99_ms"], figures.ttft);
    latency(fields, ["tbt_ms", "tbt_statistic", "tbt_p90_ms", "tbt_p95_ms", "tbt_p99_ms"], figures.tbt);
    fields.value("avg_active_requests", figures.avg_active.map(|requests| requests.get()));
    fields.count("completed_requests", figures.completed);
    fields.count("failed_requests", figures.failed);
    fields.tokens("prompt_tokens", figures.prompt_tokens);
    fields.tokens("output_tokens", figures.output_tokens);
    fields.value("measured_s", figures.measured.map(|seconds| seconds.get()));
}

fn latency(fields: &mut Fields, [typical, kind, p90, p95, p99]: [&str; 5], latency: Option<Latency>) {
    let Some(latency) = latency else { return };
    fields.value(typical, Some(latency.typical.get()));
    statistic(fields, kind, latency.statistic);
    for (key, tail) in [(p90, latency.p90), (p95, latency.p95), (p99, latency.p99)] {
        fields.value(key, tail.map(|ms| ms.get()));
    }
}

fn statistic(fields: &mut Fields, key: &str, statistic: Statistic) {
    let word = match statistic {
        Statistic::Median => None,
        Statistic::Mean => Some("mean"),
    };
    fields.value(key, word);
}

fn records(fields: &mut Fields, records: &Records) {
    if let Some(window) = records.window {
        fields.section("window", |fields| {
            fields.value("start_s", Some(window.start));
            fields.value("end_s", Some(window.end));
        });
    }
    fields.objects("requests", &records.requests, INLINE, |fields, request| {
        fields.value("sent_s", Some(request.sent));
        fields.tokens("prompt_tokens", request.prompt_tokens);
        fields.tokens("cached_tokens", request.cached_tokens);
        let ending = match request.ending {
            Ending::Completed => "completed",
            Ending::Cut => "cut",
            Ending::Failed => "failed",
        };
        fields.value("ending", Some(ending));
        let progress = needed(&request.progress, records.window).map(|point| (point.at, point.tokens.0));
        fields.value("progress", Some(progress.collect::<Vec<_>>()));
    });
}

/// What comes before, between and after the items of a list.
type Layout = [&'static str; 3];
const INLINE: Layout = ["[", ", ", "]"];

/// The inside of a JSON object that is being written.
struct Fields<'a> {
    out: &'a mut Vec<u8>,
    separator: &'static str,
    is_empty: bool,
}

impl Fields<'_> {
    fn push(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn key(&mut self, key: &str) {
        if !self.is_empty {
            self.push(self.separator);
        }
        self.is_empty = false;
        self.push("\"");
        self.push(key);
        self.push("\": ");
    }

    fn value(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.key(key);
            // Strings and numbers always serialise, and a `Vec` takes every write.
            let _ = serde_json::to_writer(&mut *self.out, &value);
        }
    }

    /// Only absurd input gives a count that JSON readers, ours too, cannot hold exactly.
    fn count(&mut self, key: &str, count: Option<u64>) {
        self.value(key, count.filter(|count| *count < MAX_COUNT));
    }

    fn tokens(&mut self, key: &str, tokens: Option<Tokens>) {
        self.count(key, tokens.map(|tokens| tokens.0));
    }

    fn text(&mut self, key: &str, text: &Option<Text>) {
        self.value(key, text.as_deref());
    }

    fn texts(&mut self, key: &str, texts: &[Text]) {
        self.value(key, (!texts.is_empty()).then(|| texts.iter().map(Text::as_str).collect::<Vec<_>>()));
    }

    /// Returns whether the object holds anything.
    fn object(&mut self, fill: impl FnOnce(&mut Fields)) -> bool {
        self.push("{");
        let mut inner = Fields { out: self.out, separator: ", ", is_empty: true };
        fill(&mut inner);
        let is_filled = !inner.is_empty;
        self.push("}");
        is_filled
    }

    /// Left out when empty.
    fn section(&mut self, key: &str, fill: impl FnOnce(&mut Fields)) {
        let (length, was_empty) = (self.out.len(), self.is_empty);
        self.key(key);
        if !self.object(fill) {
            self.out.truncate(length);
            self.is_empty = was_empty;
        }
    }

    fn objects<T>(&mut self, key: &str, items: &[T], [open, between, close]: Layout, fill: impl Fn(&mut Fields, &T)) {
        self.key(key);
        self.push(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.push(between);
            }
            self.object(|fields| fill(fields, item));
        }
        self.push(close);
    }
}
