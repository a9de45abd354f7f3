//! How a run was measured, as parameters of its setup.

use super::client::{Client, Endpoint};
use super::discover::Kind;
use super::greeting::Greeting;
use super::options::Options;
use super::secrets::Secrets;
use crate::model::{Group, Param, REDACTED, Seconds, Setup, Text, Tokens, key};

pub const TOOL: &str = "speedmatrix";

// The keys of what a resumed run reads back. Each is absent unless its option was given.
pub const DISTINCT_PROMPTS: &str = "distinct_prompts";
pub const ENDPOINT: &str = "endpoint";
pub const EXTRA_BODY: &str = crate::model::REQUEST_FIELDS;
pub const PROMPT_COUNT: &str = "prompts_in_the_file";
pub const KV_BUDGET_GIVEN: &str = "kv_budget_given";
pub const GPUS_GIVEN: &str = "gpus_given";

/// Whether requests share a prompt. It is compared, since not every stored result has [`DISTINCT_PROMPTS`] beside it.
pub const PROMPTS: &str = "prompts";

/// The keys of sentences that explain the method to a reader. The other keys decide them, so nothing compares them.
pub const EXPLANATIONS: [&str; 3] = ["load", "arrivals", "clock_starts"];

/// The phases that a run has, whether or not they are measured this time.
#[derive(Clone, Copy)]
pub struct Phases {
    pub prefill: bool,
    pub decode: bool,
    pub rates: bool,
}

impl Phases {
    pub fn has_window(self) -> bool {
        self.decode || self.rates
    }
}

/// What is known before any request.
pub fn planned(client: &Client, options: &Options, phases: Phases, seconds: f64, max_tokens: u64) -> Setup {
    let mut setup = Setup::default()
        .with(key::TOOL, Text::line(TOOL))
        .with(key::TOOL_VERSION, Text::line(env!("CARGO_PKG_VERSION")))
        .with(key::DECODE_TEST, Text::line("Fixed duration").filter(|_| phases.decode))
        .with(key::PREFILL_MODE, Text::line("Cold cache").filter(|_| phases.prefill))
        .with(key::DURATION, Seconds::new(seconds).filter(|_| phases.has_window()))
        .with(key::OUTPUT_TOKENS, phases.has_window().then_some(Tokens(max_tokens)))
        .with(key::TEMPERATURE, options.temperature);
    let prompts = match (&options.prompts, options.distinct_prompts) {
        (Some(_), _) => "From a file, each in its turn",
        (None, true) => "Distinct for each request in flight",
        (None, false) => "Shared by the requests in flight",
    };
    let arrivals =
        "Open loop: seeded Poisson arrivals, each with a prompt of its own and timed from its planned moment";
    let extra = options.extra_body.as_ref().and_then(|extra| serde_json::to_string(extra).ok());
    let extra = extra.map(|json| extra_body_to_save(&json, &client.secrets));
    let rows = [
        ("Prompts", prompts, phases.decode),
        (DISTINCT_PROMPTS, "true", phases.decode && options.distinct_prompts),
        ("Load", "Closed loop: a request that ends is replaced at once", phases.decode),
        ("Arrivals", arrivals, phases.rates),
        ("Clock starts", "When the request is handed to the HTTP client", phases.decode || phases.prefill),
        ("Connection", if client.has_proxy { "Through a proxy" } else { "Direct" }, true),
        ("Endpoint", client.endpoint.key(), client.endpoint != Endpoint::Chat),
        ("Extra request fields", extra.as_deref().unwrap_or_default(), true),
    ];
    setup.extend(rows.into_iter().filter(|row| row.2).filter_map(|(name, value, _)| option(name, value)));
    if let Some(file) = &options.prompts {
        let [shortest, median, longest] = file.characters();
        let counts = [
            ("Prompts in the file", file.count()),
            ("Shortest prompt, characters", shortest),
            ("Median prompt, characters", median),
            ("Longest prompt, characters", longest),
        ];
        setup.extend(option("Workload", &file.name));
        setup.extend(counts.into_iter().filter_map(|(name, count)| option(name, &count.to_string())));
    }
    setup
}

/// What the first requests showed.
pub fn observed(greeting: &Greeting, kind: Kind, phases: Phases) -> impl Iterator<Item = Param> + use<> {
    let end_of_text = match (greeting.template.ignores_end_of_text(), kind) {
        (false, _) | (_, Kind::Ollama) => "Ends the request",
        (true, Kind::Unknown | Kind::LmStudio) => "Asked to be ignored",
        (true, _) => "Ignored",
    };
    let end_of_text = option("End of text", end_of_text).filter(|_| phases.has_window());
    end_of_text.into_iter().chain(option("Counted by", greeting.calibration.counting.label()))
}

/// The keys of [`observed`].
pub const OBSERVED: [&str; 2] = ["end_of_text", "counted_by"];

/// Whether a run depends on its own value of this parameter, so that a user may not state another.
pub fn records_itself(param: &Param) -> bool {
    let read_back = [PROMPTS, DISTINCT_PROMPTS, ENDPOINT, EXTRA_BODY, PROMPT_COUNT, KV_BUDGET_GIVEN, GPUS_GIVEN];
    param.group() == Group::Method
        || [&read_back[..], &EXPLANATIONS, &OBSERVED].iter().any(|keys| keys.contains(&param.key()))
}

fn option(name: &str, value: &str) -> Option<Param> {
    Param::option(Group::Method, name, value)
}

/// Without its free text. It is marked if anything was taken out, so that it cannot be sent in place of the real one.
fn extra_body_to_save(json: &str, secrets: &Secrets) -> String {
    let safe = Text::new(&secrets.remove_from(json));
    let safe = safe.as_recorded(EXTRA_BODY).unwrap_or(safe);
    if safe.as_str() == json || safe.contains(REDACTED) { safe.to_string() } else { format!("{safe} (redacted)") }
}
