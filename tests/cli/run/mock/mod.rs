//! An OpenAI-compatible server on loopback that streams at a known pace. Shared by the tests and the benchmark.
//!
//! It knows no engine and no fault by name: `Setup::pages` gives it an engine's face, and `Setup::script`
//! bends each reply. A token is a word or a full stop.

mod chat;
mod http;

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::{TcpSocket, TcpStream};
use tokio::sync::Semaphore;

pub struct Setup {
    /// 0 for any free one.
    pub port: u16,
    /// By path, with or without its query. `$running`, `$waiting` and `$received` stand for numbers of requests.
    pub pages: BTreeMap<String, String>,
    /// Every path lies below this.
    pub prefix: &'static str,
    pub key: Option<&'static str>,
    /// A line that the head of every request must have, in lower case.
    pub header: Option<&'static str>,
    /// Whether the list of models needs the key too.
    pub guards_models: bool,
    /// Requests beyond these wait their turn.
    pub slots: usize,
    /// Beyond these, a request is met by closing its connection.
    pub requests_per_connection: usize,
    pub script: Script,
}

pub type Script = Box<dyn Fn(&Chat, &mut Reply) + Send + Sync>;

impl Default for Setup {
    fn default() -> Self {
        Self {
            port: 0,
            pages: [("/v1/models".into(), json!({ "data": [{ "id": "tiny" }] }).to_string())].into(),
            prefix: "",
            key: None,
            header: None,
            guards_models: false,
            slots: Semaphore::MAX_PERMITS,
            requests_per_connection: usize::MAX,
            script: Box::new(|_, _| {}),
        }
    }
}

/// A request for text, as it was received.
#[derive(Clone)]
pub struct Chat {
    pub body: Value,
    pub prompt: String,
    pub max_tokens: usize,
    /// How many requests with the same `max_tokens` came before.
    pub ordinal: usize,
    pub received: Instant,
}

/// Token `n`, counted from 0, is due `ttft + n / tok_s` after the request gets its slot.
pub struct Reply {
    pub ttft: Duration,
    pub tok_s: f64,
    pub tokens: usize,
    pub tokens_per_chunk: usize,
    /// The first token has a chunk to itself.
    pub lone_first_token: bool,
    pub prompt_tokens: usize,
    pub cached_tokens: Option<usize>,
    pub field: &'static str,
    pub word: fn(usize) -> String,
    /// Each is sent only if the request asks for it.
    pub running_usage: bool,
    pub running_timings: bool,
    pub final_usage: bool,
    /// What the running usage says after this many tokens.
    pub running_count: fn(usize) -> usize,
    /// Of the tokens so far, how many the timings call drafted, and how many accepted.
    pub drafts: Option<fn(usize) -> (usize, usize)>,
    pub pause: Option<Pause>,
    /// Nothing but the end is sent until this many bytes are waiting.
    pub buffer: usize,
    /// Replacements in every page, from now on.
    pub edits_to_pages: &'static [(&'static str, &'static str)],
    /// Sent at once, before the wait for the first token.
    pub opening: String,
    pub newline: &'static str,
    /// The most bytes in one HTTP chunk.
    pub piece: usize,
    pub pause_before_usage: Duration,
    /// Sent in place of the finish reason, the usage and `[DONE]`.
    pub ending: Option<String>,
    /// Sent every millisecond, for ever, in place of any ending.
    pub forever: Option<String>,
    /// Closes the connection after the tokens.
    pub hangs_up: bool,
    /// An HTTP status and a JSON body in place of the stream.
    pub refusal: Option<(u16, String)>,
}

#[derive(Clone, Copy)]
pub struct Pause {
    pub after_tokens: usize,
    pub length: Duration,
    /// Tokens are made meanwhile, and come together at its end.
    pub catches_up: bool,
}

/// What the server has seen.
#[derive(Default)]
pub struct Log {
    pub chats: Vec<Chat>,
    /// Of every request, as on its first line.
    pub targets: Vec<String>,
    pub most_running: usize,
    cached_prompts: HashSet<String>,
    edits_to_pages: Vec<(&'static str, &'static str)>,
}

struct State {
    setup: Setup,
    log: Arc<Mutex<Log>>,
    slots: Semaphore,
    running: AtomicUsize,
    waiting: AtomicUsize,
}

/// Dropping it closes every connection, as a crash would.
pub struct Mock {
    pub url: String,
    pub log: Arc<Mutex<Log>>,
    _runtime: tokio::runtime::Runtime,
}

impl Mock {
    pub fn start(setup: Setup) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(async {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, 1], setup.port).into()).unwrap();
            socket.listen(4096).unwrap()
        });
        let url = format!("http://{}{}", listener.local_addr().unwrap(), setup.prefix);
        let (log, slots) = (Arc::<Mutex<Log>>::default(), Semaphore::new(setup.slots));
        let state = Arc::new(State { setup, log: log.clone(), slots, running: 0.into(), waiting: 0.into() });
        runtime.spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(serve(socket, state.clone()));
            }
        });
        Self { url, log, _runtime: runtime }
    }
}

async fn serve(socket: TcpStream, state: Arc<State>) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    let (reader, mut writer) = socket.into_split();
    let mut reader = BufReader::new(reader);
    for served in 0.. {
        let request = http::read_request(&mut reader).await?;
        let Some(request) = request.filter(|_| served < state.setup.requests_per_connection) else { break };
        state.log.lock().unwrap().targets.push(request.target.clone());
        let setup = &state.setup;
        let path = request.path().strip_prefix(setup.prefix).unwrap_or_default();
        let (status, body) = if setup.key.is_some_and(|key| request.bearer != key)
            && (setup.guards_models || path != "/v1/models")
        {
            (401, json!({ "error": { "message": format!("{} is not the key", request.bearer) } }).to_string())
        } else if setup.header.is_some_and(|header| !request.head.to_lowercase().lines().any(|line| line == header)) {
            (403, json!({ "error": format!("not allowed: {}", request.head.replace("\r\n", " ")) }).to_string())
        } else if ["/v1/chat/completions", "/v1/completions"].contains(&path) {
            let (chat, mut reply) = chat::receive(&request.body, &state);
            match reply.refusal.take() {
                Some(refusal) => refusal,
                None => {
                    tokio::select! {
                        sent = chat::stream(&chat, &reply, &state, &mut writer) => sent?,
                        () = http::closed(&mut reader) => break,
                    }
                    continue;
                }
            }
        } else if let Some(page) = setup.pages.get(path).or(setup.pages.get(path.split('?').next().unwrap())) {
            let count = |gauge: &AtomicUsize| gauge.load(Ordering::Relaxed).to_string();
            let log = state.log.lock().unwrap();
            let page = log.edits_to_pages.iter().fold(page.clone(), |page, (from, to)| page.replace(from, to));
            let page = page.replace("$received", &log.chats.len().to_string());
            (200, page.replace("$running", &count(&state.running)).replace("$waiting", &count(&state.waiting)))
        } else {
            (404, json!({ "detail": "Not Found" }).to_string())
        };
        writer.write_all(http::response(status, &body).as_bytes()).await?;
    }
    Ok(())
}

/// The mock needs a socket for each stream.
pub fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        let raise = |current| setrlimit(Resource::Nofile, Rlimit { current, ..limit });
        raise(limit.maximum).or_else(|_| raise(Some(10_240))).unwrap();
    }
}
