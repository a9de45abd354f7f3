//! The first requests, which load the model and show what the server accepts and how it counts.

use anyhow::ensure;

use super::body::{Fields, Template};
use super::client::{Cause, Client, Failure};
use super::clock::Clock;
use super::prompt::{Prompt, Ruler};
use super::prompt_file::{Entry, PromptFile};
use super::stream::{self, Request};
use super::trace::{self, Calibration, Counting, Trace};
use crate::model::human;

const GREETING_TOKENS: u64 = 32;
/// The length of reply that is put up with while a model may be loading, for the sake of a proxy's status text.
const LOADING_TOKENS: u64 = 1024;
/// Enough events to scale by, where each holds several tokens and only the last has a count.
const SCALING_TOKENS: u64 = 256;
/// Short enough for the smallest usual context, long enough to give tokens per word within a percent or two.
const SIZING_WORDS: u64 = 330;

pub struct Greeting {
    pub template: Template,
    pub calibration: Calibration,
    pub ruler: Ruler,
}

pub async fn greet(client: &Client, mut template: Template) -> anyhow::Result<Greeting> {
    negotiate(client, &mut template).await.map_err(|failure| client.explain(&failure))?;
    // A proxy may stream status text while it loads the model, so the reply that waited for that sets no scale.
    let mut first = ask(client, &template, Prompt::fresh(0), GREETING_TOKENS).await;
    if let Some(failure) = &first.failure {
        return Err(client.explain(failure));
    }
    template.believes_zero = first.zero_counted_events * 2 <= first.events;
    if template.believes_zero && first.zero_counted_events > 0 {
        first = ask(client, &template, Prompt::fresh(0), GREETING_TOKENS).await;
    }
    let mut ruler = Ruler::new(first.prompt_tokens);
    let sample = Prompt::fresh(SIZING_WORDS);
    ruler.check(sample, ask(client, &template, sample, 1).await.prompt_tokens).map_err(anyhow::Error::msg)?;
    let mut tokens_per_event = trace::tokens_per_event([&first]).unwrap_or(1.0);
    if first.counting() == Counting::FinalUsage && tokens_per_event > 1.1 {
        let longer = ask(client, &template, Prompt::fresh(0), SCALING_TOKENS).await;
        tokens_per_event = trace::tokens_per_event([&longer]).unwrap_or(tokens_per_event);
    }
    Ok(Greeting { template, calibration: Calibration { counting: first.counting(), tokens_per_event }, ruler })
}

async fn ask(client: &Client, template: &Template, prompt: Prompt, max_tokens: u64) -> Trace {
    stream::complete(client, &template.request(prompt, max_tokens), &Clock::start()).await
}

/// Leaves in the template every field that the server accepts.
pub async fn negotiate(client: &Client, template: &mut Template) -> Result<(), Failure> {
    let wanted = template.fields;
    let mut refusal = match try_fields(client, template, wanted).await? {
        Ok(()) => return Ok(()),
        Err(refusal) => refusal,
    };
    // Refusals are worded in many ways, so the fields are tried instead: first the standard ones, then each other.
    for (final_usage, renamed_limit) in [(true, false), (true, true), (false, false), (false, true)] {
        match try_fields(client, template, Fields { final_usage, renamed_limit, ..Fields::default() }).await? {
            Ok(()) => return add_fields(client, template, wanted).await,
            Err(newer) if !renamed_limit => refusal = newer,
            Err(_) => {}
        }
    }
    Err(refusal)
}

async fn add_fields(client: &Client, template: &mut Template, wanted: Fields) -> Result<(), Failure> {
    let additions: [fn(Fields, Fields) -> Fields; 3] = [
        |fields, wanted| Fields { ignore_eos: wanted.ignore_eos, ..fields },
        |fields, wanted| Fields { running_usage: wanted.running_usage && fields.final_usage, ..fields },
        |fields, wanted| Fields { timings: wanted.timings, ..fields },
    ];
    for add in additions {
        let more = add(template.fields, wanted);
        if more != template.fields {
            let _kept_or_refused = try_fields(client, template, more).await?;
        }
    }
    Ok(())
}

/// Keeps the fields if the server accepts them. The inner error is a refusal; the outer one ends the run.
async fn try_fields(client: &Client, template: &mut Template, fields: Fields) -> Result<Result<(), Failure>, Failure> {
    let accepted = std::mem::replace(&mut template.fields, fields);
    let request = Request { max_tokens: LOADING_TOKENS, ..template.request(Prompt::fresh(0), GREETING_TOKENS) };
    match stream::complete(client, &request, &Clock::start()).await.failure {
        None => Ok(Ok(())),
        Some(refusal) if matches!(refusal.cause, Cause::Status(400 | 422)) => {
            template.fields = accepted;
            Ok(Err(refusal))
        }
        Some(failure) => Err(failure),
    }
}

impl Greeting {
    /// The tokens of the file's median prompt. Refuses a file whose longest has more than `room`.
    pub async fn size(&self, client: &Client, file: &PromptFile, room: Option<u64>) -> anyhow::Result<u64> {
        let [_, median, longest] = file.by_length();
        if let (Some(tokens), Some(room)) = (self.count(client, file, longest).await?, room) {
            ensure!(
                tokens <= room,
                "{}, line {}: the prompt has {} tokens, but only {} fit in the model's context beside the output; \
                 shorten it, or lower --max-tokens",
                file.name,
                longest.line,
                human::count(tokens),
                human::count(room)
            );
        }
        Ok(self.count(client, file, median).await?.unwrap_or_else(|| file.estimated_tokens()))
    }

    /// Random words go first, so that the prompt is still new to the cache when it is measured.
    async fn count(&self, client: &Client, file: &PromptFile, entry: &Entry) -> anyhow::Result<Option<u64>> {
        let content = entry.content.after(&Prompt::fresh(0).opening());
        // A refusal here reaches only the terminal, so it keeps the server's words.
        let request = Request { is_private: false, ..self.template.request_from_file(&content, 1) };
        let reply = stream::complete(client, &request, &Clock::start()).await;
        match reply.failure {
            Some(failure) if !matches!(failure.cause, Cause::Broken | Cause::Silent | Cause::Other) => {
                anyhow::bail!("{}, line {}: the server refused this prompt: {}", file.name, entry.line, failure.message)
            }
            _ => Ok(reply.prompt_tokens.map(|tokens| tokens.saturating_sub(Prompt::OPENING_WORDS as u64).max(1))),
        }
    }
}
