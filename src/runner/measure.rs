//! Measures one cell at a time.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::arrivals::{self, Traffic};
use super::client::Client;
use super::clock::Clock;
use super::cost::CostWatch;
use super::discover;
use super::greeting::Greeting;
use super::lag::LagWatch;
use super::plan::Limits;
use super::prompt::Prompt;
use super::stream::{self, Request, Supply};
use super::survey::{Survey, Surveyor};
use super::sustain::{self, Workload};
use super::trace::Trace;
use super::verdict::{self, Verdict};
use crate::model::{Load, Measurement, Outcome, Phase, Run, Status, Text, human};

/// Holds a slot long enough that each warm-up request takes one of its own.
const WARM_UP_TOKENS: u64 = 4;
const MIN_PREFILL_SAMPLES: usize = 3;
/// Quick prefills are noisier, and cheap to repeat.
const MAX_PREFILL_SAMPLES: usize = 7;
/// Also the least that a prefill cell must last to be given a power, because a GPU's sensor averages over a second.
const QUICK_PREFILL_SECONDS: f64 = 2.0;
const IDLE_WAIT: Duration = Duration::from_secs(3);

/// The settings that every cell of a run shares.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub limits: Limits,
    pub seconds: f64,
    pub max_tokens: u64,
}

pub struct Meter {
    client: Arc<Client>,
    surveyor: Surveyor,
    /// The server as it was when the run began.
    survey: Survey,
    greeting: Greeting,
    settings: Settings,
    /// Cells of one context share a prompt, so that it is computed once.
    shared: Option<Shared>,
}

#[derive(Clone, Copy)]
struct Shared {
    context: u64,
    prompt: Prompt,
    /// As the server counted it when it was new.
    tokens: Option<u64>,
}

/// Why the remaining cells are better left for `--resume`.
pub enum Trouble {
    ServerGone(Text),
    /// An indented line for each difference.
    ServerChanged(String),
}

/// The requests that start a decode cell, after their warm-up.
struct Warmed {
    requests: Vec<Request>,
    warm_up: Vec<Trace>,
    /// Of each prompt, when it was new to the server.
    prompt_tokens: Option<u64>,
}

impl Meter {
    pub fn new(surveyor: Surveyor, survey: Survey, greeting: Greeting, settings: Settings) -> Self {
        Self { client: surveyor.client.clone(), surveyor, survey, greeting, settings, shared: None }
    }

    /// A cell of the run with its outcome. Dropping the future closes its streams.
    pub async fn measure(&mut self, run: &Run, index: usize) -> (Measurement, Option<Trouble>) {
        let cell = &run.measurements[index];
        let context = cell.context.map_or(0, |context| context.0);
        self.wait_until_idle().await;
        let measured = match (cell.phase, cell.load) {
            (Phase::Prefill, _) => self.prefill(context).await,
            (_, Load::Rate(rate)) => {
                let repeat =
                    run.measurements[..index].iter().filter(|other| other.position() == cell.position()).count();
                self.rate(context, arrivals::moments(rate.get(), self.settings.seconds, repeat as u64)).await
            }
            (_, load) => self.decode(context, load.at_once().unwrap_or(1)).await,
        };
        let mut verdict = measured.unwrap_or_else(Verdict::failed);
        if cell.phase != Phase::Prefill {
            verdict.remark(self.reuse_remark());
        }
        let troubled = matches!(verdict.outcome.status(), Status::Partial | Status::Failed);
        let gone = if troubled { self.check_alive().await.err() } else { None };
        match (&gone, &verdict.outcome) {
            // Figures from a window in which the server died describe nothing.
            (Some(_), Outcome::Partial(_, reason)) => verdict = Verdict::failed(reason.clone()),
            (Some(_), _) => {}
            (None, _) => {
                // Nothing tells when it changed, so the cell may be the new server's.
                if let Some(changes) = self.surveyor.changes_since(&self.survey.setup).await {
                    return (cell.clone(), Some(Trouble::ServerChanged(changes)));
                }
            }
        }
        let Verdict { outcome, remarks, records } = verdict;
        (Measurement { outcome, remarks, records: records.map(Box::new), ..cell.clone() }, gone)
    }

    async fn prefill(&mut self, context: u64) -> Result<Verdict, Text> {
        let Self { client, surveyor, survey, .. } = &*self;
        let watch = CostWatch::start(client, &surveyor.identity, survey, 4.0 * QUICK_PREFILL_SECONDS).await;
        let (clock, lag) = (Clock::start(), LagWatch::start());
        let mut ruler = self.greeting.ruler;
        let mut samples: Vec<Trace> = Vec::new();
        while samples.len() < MIN_PREFILL_SAMPLES
            || (samples.len() < MAX_PREFILL_SAMPLES && clock.now() < QUICK_PREFILL_SECONDS)
        {
            let prompt = Prompt::fresh(ruler.words_for(self.settings.limits.prompt_tokens(context, 1)));
            let mut sample = stream::complete(client, &self.greeting.template.request(prompt, 1), &clock).await;
            ruler.check(prompt, sample.prompt_tokens)?;
            let length = *sample.prompt_tokens.get_or_insert(ruler.tokens_in(prompt));
            // Every prompt shares the start of the chat template.
            if let Some(cached) = sample.cached_tokens.filter(|cached| *cached > ruler.bare_tokens.max(length / 10)) {
                let (cached, length) = (human::count(cached), human::count(length));
                let message = format!("the cache was not cold: it held {cached} of a new prompt's {length} tokens");
                sample.failure = Some(client.failure(&message));
            }
            samples.push(sample);
            if samples.iter().filter(|sample| sample.failure.is_some()).count() == 2 {
                break;
            }
        }
        let timed = (clock.now() >= QUICK_PREFILL_SECONDS).then(|| clock.instant(0.0)..clock.instant(clock.now()));
        let lag = lag.finish().await;
        let cost = watch.finish(timed, &samples).await;
        self.greeting.ruler = ruler;
        Ok(verdict::prefill(context, &samples, lag).with_cost(cost))
    }

    async fn decode(&mut self, context: u64, lanes: u32) -> Result<Verdict, Text> {
        let first = self.attempt(context, lanes).await?;
        if first.outcome.status() != Status::Looped {
            return Ok(first);
        }
        // Greedy sampling would loop again on the same prompt.
        self.shared = None;
        self.wait_until_idle().await;
        let mut second = self.attempt(context, lanes).await?;
        second.remark(Text::line("A first attempt looped and was discarded."));
        Ok(second)
    }

    async fn attempt(&mut self, context: u64, lanes: u32) -> Result<Verdict, Text> {
        let Warmed { requests, warm_up, prompt_tokens } = self.warm(context, lanes as usize).await?;
        let mut starts: Vec<f64> = warm_up.iter().filter_map(Trace::first_token_at).chain([0.0]).collect();
        starts.sort_by(f64::total_cmp);
        let longest_gap = starts.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
        let patience = Duration::from_secs_f64(2.0 + 2.0 * longest_gap);
        let load = Workload { requests, replacements: self.file_supply(), seconds: self.settings.seconds, patience };

        let watch = self.watch_cost().await;
        let clock = Arc::new(Clock::start());
        let mut seen = sustain::sustain(&self.client, &self.surveyor.identity, &clock, load).await;
        seen.traces.iter_mut().for_each(|trace| trace.count_cached_prompt(prompt_tokens));
        let timed = seen.window.map(|window| clock.instant(window.start)..clock.instant(window.end));
        let cost = watch.finish(timed, &seen.traces).await;
        Ok(verdict::decode(self.nominal(context), seen, self.greeting.calibration).with_cost(cost))
    }

    /// Warms at the full load, because llama.cpp and Ollama keep a cache for each slot.
    async fn warm(&mut self, context: u64, lanes: usize) -> Result<Warmed, Text> {
        let (max_tokens, few) = (self.settings.max_tokens, self.warm_up_tokens());
        let template = self.greeting.template.clone();
        if let Some(file) = &self.surveyor.options.prompts {
            let contents: Vec<_> = (0..lanes).map(|_| file.draw()).collect();
            let requests =
                |tokens| contents.iter().map(|content| template.request_from_file(content, tokens)).collect();
            return Ok(Warmed {
                requests: requests(max_tokens),
                warm_up: self.send(requests(few)).await?,
                prompt_tokens: None,
            });
        }
        if self.surveyor.options.distinct_prompts {
            let prompts: Vec<Prompt> = (0..lanes).map(|_| self.fresh_prompt(context)).collect();
            let warm_up = self.introduce(&prompts).await?;
            let requests = prompts.into_iter().map(|prompt| template.request(prompt, max_tokens)).collect();
            let prompt_tokens = warm_up.iter().filter_map(|trace| trace.prompt_tokens).min();
            return Ok(Warmed { requests, warm_up, prompt_tokens });
        }
        let Shared { prompt, tokens, .. } = self.shared_prompt(context).await?;
        let warm_up = self.send(vec![template.request(prompt, few); lanes]).await?;
        Ok(Warmed { requests: vec![template.request(prompt, max_tokens); lanes], warm_up, prompt_tokens: tokens })
    }

    async fn shared_prompt(&mut self, context: u64) -> Result<Shared, Text> {
        if let Some(shared) = self.shared.filter(|shared| shared.context == context) {
            return Ok(shared);
        }
        let prompt = self.fresh_prompt(context);
        let tokens = self.introduce(&[prompt]).await?.first().and_then(|trace| trace.prompt_tokens);
        Ok(*self.shared.insert(Shared { context, prompt, tokens }))
    }

    async fn rate(&mut self, context: u64, moments: Vec<f64>) -> Result<Verdict, Text> {
        // One request of this size shows whether the server cuts it, and how long an idle server takes over it.
        let sample = self.introduce(&[self.fresh_prompt(context)]).await?;
        let idle_wait = sample.first().and_then(Trace::first_token_at).unwrap_or(0.0);
        let supply = self.file_supply().unwrap_or_else(|| {
            let (template, words) = (self.greeting.template.clone(), self.fresh_prompt(context).words);
            let max_tokens = self.settings.max_tokens;
            Arc::new(move || template.request(Prompt::fresh(words), max_tokens))
        });
        let traffic = Traffic { moments, supply, patience: self.settings.seconds.max(2.0 + 3.0 * idle_wait) };

        let watch = self.watch_cost().await;
        let clock = Arc::new(Clock::start_open_loop());
        let seen = arrivals::send(&self.client, &clock, traffic).await;
        let cost = watch.finish(Some(clock.instant(0.0)..clock.instant(clock.now())), &seen.traces).await;
        Ok(verdict::rate(self.nominal(context), seen, self.greeting.calibration).with_cost(cost))
    }

    /// Sends new prompts together. Only now is a server sure to count a whole prompt, so only now can a cut show.
    async fn introduce(&mut self, prompts: &[Prompt]) -> Result<Vec<Trace>, Text> {
        let requests = prompts.iter().map(|prompt| self.greeting.template.request(*prompt, self.warm_up_tokens()));
        let traces = self.send(requests.collect()).await?;
        // They are of one length, so any stands for all.
        for (prompt, trace) in prompts.iter().zip(&traces) {
            self.greeting.ruler.check(*prompt, trace.prompt_tokens)?;
        }
        Ok(traces)
    }

    /// Sends the requests together. Fails only if none of them generated.
    async fn send(&self, requests: Vec<Request>) -> Result<Vec<Trace>, Text> {
        let clock = Arc::new(Clock::start());
        let mut tasks = JoinSet::new();
        for request in requests {
            let (client, clock) = (self.client.clone(), clock.clone());
            tasks.spawn(async move { stream::complete(&client, &request, &clock).await });
        }
        let traces = tasks.join_all().await;
        match traces.iter().find_map(|trace| trace.failure.as_ref()) {
            Some(refusal) if traces.iter().all(|trace| trace.events == 0) => Err(refusal.message.clone()),
            _ => Ok(traces),
        }
    }

    async fn watch_cost(&self) -> CostWatch<'_> {
        CostWatch::start(&self.client, &self.surveyor.identity, &self.survey, self.settings.seconds).await
    }

    fn warm_up_tokens(&self) -> u64 {
        WARM_UP_TOKENS.min(self.settings.max_tokens)
    }

    fn fresh_prompt(&self, context: u64) -> Prompt {
        Prompt::fresh(
            self.greeting.ruler.words_for(self.settings.limits.prompt_tokens(context, self.settings.max_tokens)),
        )
    }

    fn file_supply(&self) -> Option<Supply> {
        let file = self.surveyor.options.prompts.clone()?;
        let (template, max_tokens) = (self.greeting.template.clone(), self.settings.max_tokens);
        Some(Arc::new(move || template.request_from_file(file.draw(), max_tokens)))
    }

    /// The length that the prompts were meant to have. Those of a file are as long as they are.
    fn nominal(&self, context: u64) -> u64 {
        if self.surveyor.options.prompts.is_some() { 0 } else { context }
    }

    fn reuse_remark(&self) -> Option<Text> {
        let file = self.surveyor.options.prompts.as_ref().filter(|file| file.has_started_again())?;
        let prompts = human::counted(file.count(), "prompt");
        Text::line(&format!("The file's {prompts} ran out, so some were sent again and may have been in the cache."))
    }

    /// Gives the server time to notice that the last cell's streams were closed. Gauges can be stale, so not long.
    async fn wait_until_idle(&self) {
        let idle = async {
            while discover::gauges(&self.client, &self.surveyor.identity).await.is_some_and(|now| now.running > 0.0) {
                sleep(Duration::from_millis(50)).await;
            }
        };
        let _busy_or_idle = timeout(IDLE_WAIT, idle).await;
    }

    /// By a request, because a server's front end can outlive its engine.
    async fn check_alive(&self) -> Result<(), Trouble> {
        let request = self.greeting.template.request(Prompt::fresh(0), 1);
        let mut answer = stream::complete(&self.client, &request, &Clock::start()).await;
        if answer.failure.is_some() {
            // It may still be clearing the load that failed.
            sleep(Duration::from_secs(1)).await;
            answer = stream::complete(&self.client, &request, &Clock::start()).await;
        }
        answer.failure.map_or(Ok(()), |failure| Err(Trouble::ServerGone(failure.message)))
    }
}
