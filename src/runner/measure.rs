//! Measures one cell at a time.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::body::{Dialect, Template};
use super::client::{Cause, Client};
use super::discover::{self, Kind};
use super::lag::LagWatch;
use super::plan::Limits;
use super::prompt::{Prompt, Ruler};
use super::stream::{self, Clock, Request};
use super::sustain::{self, Workload};
use super::trace::{self, Counting, Trace};
use super::verdict::{self, Calibration, Verdict};
use crate::model::{Measurement, Outcome, Phase, Status, Text, human};

const GREETING_TOKENS: u64 = 32;
/// Enough events to scale by, where each holds several tokens and only the last has a count.
const SCALING_TOKENS: u64 = 256;
/// Short enough for the smallest usual context, long enough to give tokens per word within a percent or two.
const SIZING_WORDS: u64 = 330;
/// Holds a slot long enough that each warm-up request takes one of its own.
const WARM_UP_TOKENS: u64 = 4;
const MIN_PREFILL_SAMPLES: usize = 3;
/// Quick prefills are noisier, and cheap to repeat.
const MAX_PREFILL_SAMPLES: usize = 7;
const QUICK_PREFILL_SECONDS: f64 = 2.0;
const IDLE_WAIT: Duration = Duration::from_secs(3);

/// What the first requests showed about the server.
pub struct Greeting {
    pub template: Template,
    pub calibration: Calibration,
    ruler: Ruler,
}

/// Finds the request that the server accepts, which also loads its model, and sizes prompts by its counts.
pub async fn greet(client: &Client, mut template: Template) -> anyhow::Result<Greeting> {
    let fresh = |words| Prompt { seed: RandomState::new().hash_one(words), words };
    let mut refusal = None;
    for dialect in Dialect::RICHEST_FIRST {
        template.dialect = dialect;
        let first = stream::complete(client, &template.request(fresh(0), GREETING_TOKENS), &Clock::start()).await;
        match first.failure {
            Some(failure) if matches!(failure.cause, Cause::Status(400 | 422)) => refusal = Some(failure),
            Some(failure) => return Err(client.explain(&failure)),
            None => {
                let mut ruler = Ruler::new(first.prompt_tokens);
                let sample = fresh(SIZING_WORDS);
                let second = stream::complete(client, &template.request(sample, 1), &Clock::start()).await;
                ruler.check(sample, second.prompt_tokens).map_err(anyhow::Error::msg)?;
                let mut tokens_per_event = trace::tokens_per_event([&first]).unwrap_or(1.0);
                if first.counting() == Counting::FinalUsage && tokens_per_event > 1.1 {
                    let request = template.request(fresh(0), SCALING_TOKENS);
                    let longer = stream::complete(client, &request, &Clock::start()).await;
                    tokens_per_event = trace::tokens_per_event([&longer]).unwrap_or(tokens_per_event);
                }
                let calibration = Calibration { counting: first.counting(), tokens_per_event };
                return Ok(Greeting { template, calibration, ruler });
            }
        }
    }
    Err(client.explain(&refusal.unwrap_or_else(|| client.failure("every request was refused"))))
}

/// The settings that every cell of a run shares.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub kind: Kind,
    pub limits: Limits,
    pub seconds: f64,
    pub max_tokens: u64,
    pub distinct_prompts: bool,
}

pub struct Meter {
    client: Arc<Client>,
    greeting: Greeting,
    settings: Settings,
    /// Makes this run's prompts unlike any other's.
    salt: RandomState,
    fresh_prompts: u64,
    /// Cells of one context share a prompt, so that it is computed once.
    shared: Option<(u64, Prompt)>,
}

/// The server no longer answers, so the remaining cells are better left for `--resume`.
pub struct ServerGone(pub Text);

impl Meter {
    pub fn new(client: Client, greeting: Greeting, settings: Settings) -> Self {
        Self { client: Arc::new(client), greeting, settings, salt: RandomState::new(), fresh_prompts: 0, shared: None }
    }

    /// The cell with its outcome. Dropping the future closes its streams.
    pub async fn measure(&mut self, cell: &Measurement) -> (Measurement, Option<ServerGone>) {
        let context = cell.context.map_or(0, |context| context.0);
        self.wait_until_idle().await;
        let mut verdict = match cell.phase {
            Phase::Prefill => self.prefill(context).await,
            Phase::Decode | Phase::EndToEnd => self.decode(context, cell.load.at_once().unwrap_or(1)).await,
        };
        let troubled = matches!(verdict.outcome.status(), Status::Partial | Status::Failed);
        let gone = if troubled { self.check_alive().await.err() } else { None };
        // Figures from a window in which the server died describe nothing.
        if let (Some(_), Outcome::Partial(_, reason)) = (&gone, &verdict.outcome) {
            verdict = Verdict::failed(reason.clone());
        }
        let Verdict { outcome, remarks, records } = verdict;
        (Measurement { outcome, remarks, records: records.map(Box::new), ..cell.clone() }, gone)
    }

    async fn prefill(&mut self, context: u64) -> Verdict {
        let (clock, lag) = (Clock::start(), LagWatch::start());
        let mut samples: Vec<Trace> = Vec::new();
        while samples.len() < MIN_PREFILL_SAMPLES
            || (samples.len() < MAX_PREFILL_SAMPLES && clock.now() < QUICK_PREFILL_SECONDS)
        {
            let prompt = self.fresh_prompt(context, 1);
            let mut sample = stream::complete(&self.client, &self.greeting.template.request(prompt, 1), &clock).await;
            let ruler = &mut self.greeting.ruler;
            if let Err(cut) = ruler.check(prompt, sample.prompt_tokens) {
                return Verdict::failed(cut);
            }
            let length = *sample.prompt_tokens.get_or_insert(ruler.tokens_in(prompt));
            // Every prompt shares the start of the chat template.
            if let Some(cached) = sample.cached_tokens.filter(|cached| *cached > ruler.bare_tokens.max(length / 10)) {
                let (cached, length) = (human::count(cached), human::count(length));
                let message = format!("the cache was not cold: it held {cached} of a new prompt's {length} tokens");
                sample.failure = Some(self.client.failure(&message));
            }
            samples.push(sample);
            if samples.iter().filter(|sample| sample.failure.is_some()).count() == 2 {
                break;
            }
        }
        verdict::prefill(context, &samples, lag.finish().await)
    }

    async fn decode(&mut self, context: u64, lanes: u32) -> Verdict {
        let first = self.attempt(context, lanes).await;
        if first.outcome.status() != Status::Looped {
            return first;
        }
        // Greedy sampling would loop again on the same prompt.
        self.shared = None;
        self.wait_until_idle().await;
        let mut second = self.attempt(context, lanes).await;
        if second.outcome.figures().is_some() {
            second.remarks.push(Text::new("A first attempt looped and was discarded."));
        }
        second
    }

    async fn attempt(&mut self, context: u64, lanes: u32) -> Verdict {
        let Settings { kind, seconds, max_tokens, distinct_prompts, .. } = self.settings;
        let prompts: Vec<Prompt> = if distinct_prompts {
            (0..lanes).map(|_| self.fresh_prompt(context, max_tokens)).collect()
        } else {
            match self.shared_prompt(context).await {
                Ok(prompt) => vec![prompt; lanes as usize],
                Err(reason) => return Verdict::failed(reason),
            }
        };
        // At the full load, because llama.cpp and Ollama keep a cache for each slot.
        let longest_gap = match self.warm_up(&prompts).await {
            Ok(gap) => gap,
            Err(reason) => return Verdict::failed(reason),
        };
        let patience = Duration::from_secs_f64(2.0 + 2.0 * longest_gap);
        let load = Workload { requests: self.requests(&prompts, max_tokens), seconds, patience };
        verdict::decode(context, sustain::sustain(&self.client, kind, load).await, self.greeting.calibration)
    }

    async fn shared_prompt(&mut self, context: u64) -> Result<Prompt, Text> {
        if let Some((_, prompt)) = self.shared.filter(|(length, _)| *length == context) {
            return Ok(prompt);
        }
        let prompt = self.fresh_prompt(context, self.settings.max_tokens);
        self.warm_up(&[prompt]).await?;
        self.shared = Some((context, prompt));
        Ok(prompt)
    }

    /// Sends the prompts together. Gives the longest time, in seconds, in which none began to generate.
    async fn warm_up(&mut self, prompts: &[Prompt]) -> Result<f64, Text> {
        let clock = Arc::new(Clock::start());
        let mut tasks = JoinSet::new();
        for (&prompt, request) in
            prompts.iter().zip(self.requests(prompts, WARM_UP_TOKENS.min(self.settings.max_tokens)))
        {
            let (client, clock) = (self.client.clone(), clock.clone());
            tasks.spawn(async move { (prompt, stream::complete(&client, &request, &clock).await) });
        }
        let (mut starts, mut refusal) = (vec![0.0], None);
        for (prompt, trace) in tasks.join_all().await {
            self.greeting.ruler.check(prompt, trace.prompt_tokens)?;
            starts.extend(trace.first_token_at());
            refusal = refusal.or(trace.failure);
        }
        starts.sort_by(f64::total_cmp);
        match (starts.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::max), refusal) {
            (None, Some(refusal)) => Err(refusal.message),
            (gap, _) => Ok(gap.unwrap_or(0.0)),
        }
    }

    /// Equal prompts share one body.
    fn requests(&self, prompts: &[Prompt], max_tokens: u64) -> Vec<Request> {
        let same = prompts.chunk_by(|a, b| a.seed == b.seed);
        same.flat_map(|same| vec![self.greeting.template.request(same[0], max_tokens); same.len()]).collect()
    }

    fn fresh_prompt(&mut self, context: u64, max_tokens: u64) -> Prompt {
        self.fresh_prompts += 1;
        let words = self.greeting.ruler.words_for(self.settings.limits.prompt_tokens(context, max_tokens));
        Prompt { seed: self.salt.hash_one(self.fresh_prompts), words }
    }

    /// Gives the server time to notice that the last cell's streams were closed. Gauges can be stale, so not long.
    async fn wait_until_idle(&self) {
        let idle = async {
            while discover::gauges(&self.client, self.settings.kind).await.is_some_and(|now| now.running > 0.0) {
                sleep(Duration::from_millis(50)).await;
            }
        };
        let _busy_or_idle = timeout(IDLE_WAIT, idle).await;
    }

    /// By a request, because a server's front end can outlive its engine.
    async fn check_alive(&mut self) -> Result<(), ServerGone> {
        let prompt = self.fresh_prompt(0, 1);
        let request = self.greeting.template.request(prompt, 1);
        let mut answer = stream::complete(&self.client, &request, &Clock::start()).await;
        if answer.failure.is_some() {
            // It may still be clearing the load that failed.
            sleep(Duration::from_secs(1)).await;
            answer = stream::complete(&self.client, &request, &Clock::start()).await;
        }
        answer.failure.map_or(Ok(()), |failure| Err(ServerGone(failure.message)))
    }
}
