//! What the tool noted about the server, and about the machine that it ran on, which may be another.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::metadata::Metadata;
use crate::formats::json::{Number, Scalar, or_empty};
use crate::model::engine::gpus_present;
use crate::model::{Setup, Text, Tokens, key};

/// Below this peak load, the local GPUs did not serve the test.
const IDLE_PERCENT: f64 = 10.0;

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Diagnostics {
    hostname: Scalar,
    uname: Scalar,
    #[serde(deserialize_with = "or_empty")]
    nvidia_smi_query: Command,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Command {
    stdout: Scalar,
}

/// Averaged or summed over every local GPU, idle ones too.
#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Usage {
    gpu_count: Number,
    gpu_util_avg_pct: Number,
    gpu_util_max_pct: Number,
    vram_total_mb: Number,
    power_total_avg_w: Number,
}

impl Usage {
    fn stood_idle(&self) -> bool {
        self.gpu_count.positive().and(self.gpu_util_max_pct.0).is_some_and(|peak| peak < IDLE_PERCENT)
    }
}

/// The machine that ran the tool, as far as it also ran the server.
#[derive(Default)]
pub struct Machine {
    pub hardware: Setup,
    is_server: bool,
}

impl Machine {
    pub fn of(metadata: &Metadata, diagnostics: &Diagnostics, usage: &Usage) -> Self {
        let is_local = metadata.server.get().is_some_and(|server| is_local(server, diagnostics.hostname.get()));
        // A loopback address may be a tunnel.
        if !is_local || usage.stood_idle() {
            return Self::default();
        }
        let listing = diagnostics.nvidia_smi_query.stdout.get().unwrap_or_default();
        let is_gpu = |line: &&str| line.split(',').next().is_some_and(|index| index.trim().parse::<u32>().is_ok());
        let names: Vec<&str> = listing.lines().filter(is_gpu).filter_map(|line| line.split(',').nth(1)).collect();
        let each_mib =
            usage.vram_total_mb.positive().zip(usage.gpu_count.positive()).map(|(total, count)| total / count);
        let mut hardware = gpus_present(&names, each_mib);
        hardware.set(key::GPU_COUNT, hardware.get(key::GPUS_PRESENT).filter(|_| all_worked(usage, &names)));
        hardware.set(key::OS, diagnostics.uname.get().and_then(|uname| Text::line(uname.split_whitespace().next()?)));
        Self { hardware, is_server: true }
    }

    /// The power during one cell, unless it is that of GPUs which did not serve it.
    pub fn watts(&self, cell: &Usage) -> Option<f64> {
        cell.power_total_avg_w.positive().filter(|_| self.is_server && !cell.stood_idle())
    }

    pub fn remark_on_power(&self, cell: &Usage) -> Option<&'static str> {
        (self.watts(cell).is_some() && self.hardware.get(key::GPU_COUNT).is_none())
            .then_some("Power is that of all the GPUs in one machine, and the server may have used fewer or more.")
    }
}

/// With one GPU of N idle, their mean load cannot pass (N - 1) / N.
fn all_worked(usage: &Usage, names: &[&str]) -> bool {
    let count = names.len() as f64;
    // These desktops are mostly run in clusters, of which the tool sees one member.
    let may_be_clustered = names.iter().any(|name| name.contains("GB10"));
    let needed = (100.0 * (count - 1.0) / count + 2.0).max(50.0);
    !may_be_clustered && usage.gpu_count.0 == Some(count) && usage.gpu_util_avg_pct.0 > Some(needed)
}

fn is_local(server: &str, hostname: Option<&str>) -> bool {
    let authority = server.split_once("://").map_or(server, |(_, rest)| rest).split('/').next().unwrap_or_default();
    let authority = authority.rsplit('@').next().unwrap_or_default();
    let host = authority.split(':').next().unwrap_or_default();
    let is_named = |name: &str| host.eq_ignore_ascii_case(name);
    let is_loopback = host.parse::<std::net::Ipv4Addr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified());
    is_loopback || authority.starts_with("[::1]") || is_named("localhost") || hostname.is_some_and(is_named)
}

/// A line of the event log, kept only if it is from the start-up or names a limit.
pub struct Event(Option<String>);

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let line = <&RawValue>::deserialize(input)?.get().trim_matches('"');
        let message = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':').trim_start();
        let message = message.strip_prefix("startup ").unwrap_or(message);
        let is_wanted = ["engine ", "model context", "max running", "KV cache"].iter().any(|s| message.starts_with(s));
        Ok(Self(is_wanted.then(|| message.to_owned())))
    }
}

/// The log keeps its last lines only, so a long test loses these.
#[derive(Default)]
pub struct Log {
    pub engine_version: Option<Text>,
    pub context_limit: Option<Tokens>,
    pub request_limit: Option<u64>,
    pub kv_budget_source: Option<&'static str>,
}

impl Log {
    pub fn of(events: &[Event]) -> Self {
        let after = |start: &str| events.iter().find_map(|event| event.0.as_deref()?.strip_prefix(start));
        let number = |start: &str| after(start)?.split([' ', ';']).next()?.replace(',', "").parse::<u64>().ok();
        let version = after("engine vLLM ").or_else(|| after("engine SGLang "));
        let version = version.and_then(|rest| rest.split(' ').next());
        Self {
            engine_version: version.filter(|word| word.contains(|c: char| c.is_ascii_digit())).and_then(Text::line),
            context_limit: number("model context length: ").map(Tokens),
            request_limit: number("max running requests: "),
            kv_budget_source: after("KV cache budget")
                .map(|rest| if rest.starts_with(" manual") { "given by the user" } else { "reported by the server" }),
        }
    }
}
