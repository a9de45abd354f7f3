//! The options of `speedmatrix run`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::FromArgMatches;
use serde_json::{Map, Value};

use crate::formats;
use crate::model::{Param, RequestRate, Seconds, Setup, Tokens, key};
use crate::runner::{self, Connection, Endpoint, Options, PromptFile, RESERVED_KEYS};

const MAX_CONTEXT: u64 = 64 << 20;
const MAX_SECONDS: f64 = 86_400.0;
const MAX_PROMPT_FILE_BYTES: u64 = 256 << 20;

const EXAMPLES: &str = "\
Examples:
  speedmatrix run --url http://localhost:8000
  speedmatrix run --url http://localhost:8000 --contexts 0,8k,32k --concurrency 1,4,16 --dry-run
  speedmatrix run --url http://localhost:8000 --rates 0.5,1,2 --duration 60 --prompts chats.jsonl
  speedmatrix run --url http://localhost:8000 --out results/qwen.json --resume";

/// Measure an OpenAI-compatible server
///
/// With only --url, the matrix is chosen to fit the server. The result is saved after every cell.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The server, such as http://localhost:8000; may have a path prefix and end in /v1
    #[arg(long)]
    url: String,
    /// The model to ask for [default: the first that the server lists]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The server's key, which is never saved or printed
    #[arg(long, value_name = "KEY", env = "SPEEDMATRIX_API_KEY", hide_env_values = true, allow_hyphen_values = true)]
    api_key: Option<String>,
    /// A header for every request, such as 'X-Team: speed'; may be repeated, and its value is never saved or printed
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Trust only the certificates in this PEM file: the server's own, or its authority's
    #[arg(long, value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    /// chat, or completions for a model without a chat template [default: chat]
    #[arg(long, value_name = "NAME", value_parser = endpoint)]
    endpoint: Option<Endpoint>,
    /// Connect through this HTTP proxy; proxy variables in the environment are ignored
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Fail a request that waits this long for its next token
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "600")]
    timeout: Seconds,

    /// Prompt lengths in tokens, such as 0,2k,8192
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = context, help_heading = "Matrix")]
    contexts: Option<Vec<u64>>,
    /// Numbers of requests at once, such as 1,4,16
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = concurrency, help_heading = "Matrix")]
    concurrency: Option<Vec<u32>>,
    /// Requests per second that arrive at random, such as 0.5,1,2; without --concurrency, only these are measured
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rate, help_heading = "Matrix")]
    rates: Option<Vec<RequestRate>>,
    /// Prompt lengths for prefill [default: the contexts]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = prefill_context, help_heading = "Matrix")]
    prefill_contexts: Option<Vec<u64>>,
    /// Measure only decode
    #[arg(long, conflicts_with_all = ["prefill_only", "prefill_contexts"], help_heading = "Matrix")]
    skip_prefill: bool,
    /// Measure only prefill
    #[arg(long, conflicts_with_all = ["concurrency", "rates", "prompts"], help_heading = "Matrix")]
    prefill_only: bool,
    /// Measure the whole matrix this many times, so that pages show the spread [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100), help_heading = "Matrix")]
    repeat: Option<u32>,
    /// Tokens that the KV cache holds; cells that need more are skipped [default: what the server reports]
    #[arg(long, value_name = "TOKENS", value_parser = budget, help_heading = "Matrix")]
    kv_budget: Option<u64>,

    /// The timed window of each decode cell, and of each rate's arrivals [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Requests")]
    duration: Option<Seconds>,
    /// Output tokens of each request [default: 2048, or 256 for rates alone; at most a quarter of the context limit]
    #[arg(long, value_name = "N", value_parser = max_tokens, help_heading = "Requests")]
    max_tokens: Option<u64>,
    /// Sampling temperature [default: the server's]
    #[arg(long, value_name = "T", value_parser = temperature, help_heading = "Requests")]
    temperature: Option<f64>,
    /// Your own prompts, as JSON Lines of {"prompt": ...} or {"messages": [...]}; their text is never saved
    #[arg(long, value_name = "FILE", conflicts_with_all = ["contexts", "distinct_prompts"], help_heading = "Requests")]
    prompts: Option<PathBuf>,
    /// Give each request in flight its own prompt, so that none share the KV cache
    #[arg(long, help_heading = "Requests")]
    distinct_prompts: bool,
    /// A JSON object to merge into each request; null removes a field
    #[arg(long, value_name = "JSON", help_heading = "Requests")]
    extra_body: Option<String>,

    /// The result file, which must not exist yet [default: results/MODEL-DATE.json]
    #[arg(long, value_name = "FILE", help_heading = "Result")]
    pub out: Option<PathBuf>,
    /// How the server was started, to show on the page; secrets in it are redacted
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true, help_heading = "Result")]
    launch_command: Option<String>,
    /// Record a parameter of the setup, such as n_ubatch=512, for a study to use; may be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Result")]
    param: Vec<String>,
    /// The GPUs that the server uses, as nvidia-smi or amd-smi numbers them, such as 0,1 [default: found out]
    #[arg(long, value_name = "LIST", value_delimiter = ',', help_heading = "Result")]
    gpus: Option<Vec<usize>>,
    /// Measure the cells of an earlier result that were not run, or in which requests failed
    #[arg(long, help_heading = "Result")]
    pub resume: bool,
    /// Print the plan and how long it takes, without generating or writing anything
    #[arg(long, help_heading = "Result")]
    pub dry_run: bool,
}

impl Args {
    pub fn connection(&self) -> Connection {
        Connection {
            url: self.url.clone(),
            api_key: self.api_key.clone(),
            headers: self.header.clone(),
            proxy: self.proxy.clone(),
            ca_cert: self.ca_cert.clone(),
            timeout: Duration::from_secs_f64(self.timeout.get()),
        }
    }

    pub fn options(&self) -> anyhow::Result<Options> {
        Ok(Options {
            model: self.model.clone(),
            endpoint: self.endpoint,
            rates: self.rates.clone().map(ascending),
            prompts: self.prompts.as_deref().map(prompt_file).transpose()?.map(Arc::new),
            params: params(&self.param)?,
            gpus: self.gpus.clone().map(ascending),
            contexts: self.contexts.clone().map(ascending),
            concurrency: self.concurrency.clone().map(ascending),
            prefill_contexts: self.prefill_contexts.clone().map(ascending),
            duration: self.duration,
            max_tokens: self.max_tokens.map(Tokens),
            temperature: self.temperature,
            kv_budget: self.kv_budget.map(Tokens),
            repeat: self.repeat,
            extra_body: self.extra_body.as_deref().map(extra_body).transpose()?,
            distinct_prompts: self.distinct_prompts,
            launch_command: self.launch_command.clone(),
            skip_prefill: self.skip_prefill,
            prefill_only: self.prefill_only,
            skip_decode: false,
        })
    }
}

/// For a sweep, whose plan has them as keys.
pub fn read_options(arguments: &[String]) -> anyhow::Result<(Connection, Options)> {
    let command = <Args as clap::Args>::augment_args(clap::Command::new("run").no_binary_name(true));
    let parsed = command.try_get_matches_from(arguments).and_then(|found| Args::from_arg_matches(&found));
    let args = parsed.map_err(|error| {
        let text = error.to_string();
        let lines = text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
        let lines: Vec<&str> = lines.map(|line| line.trim_start_matches("error:").trim()).collect();
        anyhow!("{}. Its keys are the options of `speedmatrix run`", lines.join(" ").trim().replace("  ", "; "))
    })?;
    Ok((args.connection(), args.options()?))
}

fn ascending<T: Ord>(mut values: Vec<T>) -> Vec<T> {
    values.sort_unstable();
    values.dedup();
    values
}

/// `8192`, `2k`, `1.5K`, `1m`
fn tokens(text: &str, least: u64, most: u64) -> Result<u64, String> {
    let text = text.trim().to_lowercase();
    let units = [("k", 1024.0), ("m", 1024.0 * 1024.0), ("", 1.0)];
    let count = units.iter().find_map(|(suffix, size)| Some(text.strip_suffix(suffix)?.parse::<f64>().ok()? * size));
    match count.map(f64::round) {
        Some(count) if (least as f64..=most as f64).contains(&count) => Ok(count as u64),
        Some(_) => Err(format!("expected from {least} to {most} tokens")),
        None => Err("expected a number of tokens, such as 512 or 2k".into()),
    }
}

fn context(text: &str) -> Result<u64, String> {
    tokens(text, 0, MAX_CONTEXT)
}

fn prefill_context(text: &str) -> Result<u64, String> {
    tokens(text, 1, MAX_CONTEXT)
}

/// A speed needs two tokens.
fn max_tokens(text: &str) -> Result<u64, String> {
    tokens(text, 2, MAX_CONTEXT)
}

fn budget(text: &str) -> Result<u64, String> {
    tokens(text, 1, 1 << 40)
}

fn concurrency(text: &str) -> Result<u32, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|requests| (1..=16_384).contains(requests))
        .ok_or("expected from 1 to 16384 requests")
}

fn rate(text: &str) -> Result<RequestRate, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (0.001..=10_000.0).contains(rate));
    rate.and_then(RequestRate::new).ok_or("expected from 0.001 to 10000 requests per second, such as 0.5")
}

fn endpoint(text: &str) -> Result<Endpoint, &'static str> {
    Endpoint::from_key(text).ok_or("expected chat or completions")
}

fn seconds(text: &str) -> Result<Seconds, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.1..=MAX_SECONDS).contains(seconds));
    seconds.and_then(Seconds::new).ok_or("expected from 0.1 to 86400 seconds")
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=100.0).contains(value))
        .ok_or("expected a number from 0 to 100, such as 0.7")
}

fn prompt_file(path: &Path) -> anyhow::Result<PromptFile> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_PROMPT_FILE_BYTES + 1).read_to_end(&mut bytes));
    let size = read.with_context(|| format!("cannot read --prompts {}", path.display()))?;
    ensure!(
        size as u64 <= MAX_PROMPT_FILE_BYTES,
        "--prompts {} holds more than {} MiB; take its first lines, as with head -n 10000",
        path.display(),
        MAX_PROMPT_FILE_BYTES >> 20
    );
    PromptFile::parse(&path.file_name().unwrap_or_default().to_string_lossy(), &formats::decode(&bytes))
}

/// No message quotes a value, which may be a secret.
fn params(typed: &[String]) -> anyhow::Result<Setup> {
    let mut params = Setup::default();
    for text in typed {
        let (name, value) = text.split_once('=').context("--param takes KEY=VALUE, such as n_ubatch=512")?;
        let param = Param::stated(name, value).map_err(|expected| anyhow!("--param {name} must be {expected}"))?;
        let key = param.key();
        ensure!(
            !key::RESERVED.contains(&key) && !runner::records_itself(&param),
            "--param cannot set {key}, which the run records itself; choose another name"
        );
        ensure!(params.param(key).is_none(), "--param {key} is given twice; keep one");
        params.insert(param);
    }
    Ok(params)
}

/// Not left to clap, whose message would repeat the text and any secret in it.
fn extra_body(text: &str) -> anyhow::Result<Map<String, Value>> {
    let hint = r#"write it like '{"top_p": 0.9}'"#;
    let fields = match serde_json::from_str(text) {
        Ok(Value::Object(fields)) => fields,
        Ok(_) => anyhow::bail!("--extra-body must be a JSON object; {hint}"),
        Err(error) => anyhow::bail!("--extra-body is not JSON: {error}; {hint}"),
    };
    if let Some(key) = RESERVED_KEYS.iter().find(|key| fields.contains_key(**key)) {
        anyhow::bail!(
            "--extra-body cannot set \"{key}\", which the measurement depends on; \
             see --model, --max-tokens and --temperature"
        );
    }
    Ok(fields)
}
