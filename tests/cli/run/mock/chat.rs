//! The paced stream of one reply.

use std::io::{ErrorKind, Result};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::tcp::OwnedWriteHalf;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Chat, Reply, State, http};

const TEMPLATE_TOKENS: usize = 12;
/// Of the replies with which the runner learns how a server counts. It does not time them, so they are not paced.
const GREETING_TOKENS: usize = 32;
/// Makes a chunk as long as a real one, so that it costs as much to read.
const ENVELOPE: &str = r#""id":"chatcmpl-5f0c1d2e3a4b5c6d7e8f9a0b1c2d3e4f","object":"chat.completion.chunk","created":1790000000,"model":"tiny""#;

pub fn receive(body: &[u8], state: &State) -> (Chat, Reply) {
    let received = std::time::Instant::now();
    let body: Value = serde_json::from_slice(body).unwrap();
    let texts = body["messages"].as_array().into_iter().flatten().map(|message| &message["content"]);
    let prompt = texts.chain([&body["prompt"]]).filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
    let max_tokens = body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()).unwrap() as usize;
    let prompt_tokens = TEMPLATE_TOKENS + prompt.split_whitespace().count() + prompt.matches('.').count();

    let mut log = state.log.lock().unwrap();
    let is_new = log.cached_prompts.insert(prompt.clone());
    let ordinal = log.chats.iter().filter(|chat| chat.max_tokens == max_tokens).count();
    let chat = Chat { body, prompt, max_tokens, ordinal, received };
    log.chats.push(chat.clone());
    drop(log);

    let mut reply = Reply {
        ttft: Duration::from_millis(5),
        tok_s: 200.0,
        tokens: max_tokens,
        tokens_per_chunk: 1,
        lone_first_token: false,
        prompt_tokens,
        cached_tokens: Some(if is_new { TEMPLATE_TOKENS / 2 } else { prompt_tokens - 1 }),
        field: "content",
        word: |index| format!(" w{index}"),
        running_usage: true,
        running_timings: false,
        final_usage: true,
        running_count: |count| count,
        drafts: None,
        pause: None,
        buffer: 0,
        edits_to_pages: &[],
        opening: event(&choice(r#""role":"assistant","content":"""#, "null")),
        newline: "\n",
        piece: usize::MAX,
        pause_before_usage: Duration::ZERO,
        ending: None,
        forever: None,
        hangs_up: false,
        refusal: None,
    };
    (state.setup.script)(&chat, &mut reply);
    if max_tokens == GREETING_TOKENS {
        reply.tok_s = 10_000.0;
    }
    state.log.lock().unwrap().edits_to_pages.extend(reply.edits_to_pages);
    (chat, reply)
}

pub async fn stream(chat: &Chat, reply: &Reply, state: &State, socket: &mut OwnedWriteHalf) -> Result<()> {
    let waiting = Counted::among(&state.waiting);
    let slot = state.slots.acquire().await.unwrap();
    drop(waiting);
    let running = Counted::among(&state.running);
    {
        let mut log = state.log.lock().unwrap();
        log.most_running = log.most_running.max(state.running.load(Ordering::Relaxed));
    }
    let first_due = Instant::now() + reply.ttft;
    let mut out = Out { socket, reply, bytes: http::STREAM_HEAD.into() };
    out.send(&reply.opening).await?;

    let options = &chat.body["stream_options"];
    let with_usage = reply.running_usage && options["continuous_usage_stats"] == true;
    let with_timings = reply.running_timings && chat.body["timings_per_token"] == true;
    let mut count = 0;
    while count < reply.tokens {
        let start = count;
        count =
            (start + if start == 0 && reply.lone_first_token { 1 } else { reply.tokens_per_chunk }).min(reply.tokens);
        let due_at = |count: usize| first_due + Duration::from_secs_f64(count.saturating_sub(1) as f64 / reply.tok_s);
        let due = match reply.pause.filter(|pause| count > pause.after_tokens) {
            Some(pause) if pause.catches_up => due_at(count).max(due_at(pause.after_tokens) + pause.length),
            Some(pause) => due_at(count) + pause.length,
            None => due_at(count),
        };
        // Chunks that are overdue go out together, so the pace holds on a busy machine.
        if due > Instant::now() {
            if out.bytes.len() >= reply.buffer {
                out.send("").await?;
            }
            sleep_until(due).await;
        }
        let text = Value::String((start..count).map(reply.word).collect());
        let mut fields = match chat.body.get("prompt") {
            Some(_) => format!(r#""choices":[{{"index":0,"text":{text},"finish_reason":null}}]"#),
            None => choice(&format!(r#""{}":{text}"#, reply.field), "null"),
        };
        if with_usage {
            fields += &usage(reply, (reply.running_count)(count));
        }
        if with_timings {
            let cached = reply.cached_tokens.unwrap_or(0);
            let computed = reply.prompt_tokens.saturating_sub(cached);
            let drafts = reply.drafts.map(|drafts| drafts(count));
            let drafts =
                drafts.map_or(String::new(), |(all, good)| format!(r#","draft_n":{all},"draft_n_accepted":{good}"#));
            fields +=
                &format!(r#","timings":{{"cache_n":{cached},"prompt_n":{computed},"predicted_n":{count}{drafts}}}"#);
        }
        out.add(&event(&fields));
    }
    out.send("").await?;

    if reply.hangs_up {
        return Err(ErrorKind::ConnectionAborted.into());
    }
    if let Some(text) = &reply.forever {
        loop {
            out.send(text).await?;
            sleep(Duration::from_millis(1)).await;
        }
    }
    drop((running, slot));
    if let Some(ending) = &reply.ending {
        out.add(ending);
    } else {
        out.send(&event(&choice("", r#""length""#))).await?;
        if !reply.pause_before_usage.is_zero() {
            sleep(reply.pause_before_usage).await;
        }
        if reply.final_usage && options["include_usage"] == true {
            out.add(&event(&format!(r#""choices":[]{}"#, usage(reply, reply.tokens))));
        }
        out.add("data: [DONE]\n\n");
    }
    out.bytes.extend_from_slice(http::LAST_CHUNK);
    out.send("").await
}

fn event(fields: &str) -> String {
    format!("data: {{{ENVELOPE},{fields}}}\n\n")
}

fn choice(delta: &str, finish_reason: &str) -> String {
    format!(r#""choices":[{{"index":0,"delta":{{{delta}}},"logprobs":null,"finish_reason":{finish_reason}}}]"#)
}

fn usage(reply: &Reply, count: usize) -> String {
    let details = reply.cached_tokens.map_or("null".into(), |cached| format!(r#"{{"cached_tokens":{cached}}}"#));
    let (prompt, total) = (reply.prompt_tokens, reply.prompt_tokens + count);
    format!(
        r#","usage":{{"prompt_tokens":{prompt},"total_tokens":{total},"completion_tokens":{count},"prompt_tokens_details":{details}}}"#
    )
}

struct Out<'a> {
    socket: &'a mut OwnedWriteHalf,
    reply: &'a Reply,
    bytes: Vec<u8>,
}

impl Out<'_> {
    fn add(&mut self, text: &str) {
        http::add_chunks(&mut self.bytes, text.replace('\n', self.reply.newline).as_bytes(), self.reply.piece);
    }

    async fn send(&mut self, text: &str) -> Result<()> {
        self.add(text);
        self.socket.write_all(&self.bytes).await?;
        self.bytes.clear();
        Ok(())
    }
}

/// Counts in a gauge for as long as it lives.
struct Counted<'a>(&'a AtomicUsize);

impl<'a> Counted<'a> {
    fn among(gauge: &'a AtomicUsize) -> Self {
        gauge.fetch_add(1, Ordering::Relaxed);
        Self(gauge)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
