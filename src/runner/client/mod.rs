//! The connection to one server.

mod address;
mod failure;
mod headers;
mod trust;

use std::error::Error;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use bytes::Bytes;
use reqwest::header::{CONTENT_TYPE, LOCATION};
use reqwest::{Proxy, RequestBuilder, Response, Url, redirect};
use serde_json::Value;

use super::secrets::{Secrets, UNMISTAKABLE_LENGTH};
use super::wire::chunk;
pub use address::Endpoint;
use address::{api_url, below, web_url};
pub use failure::{Cause, Failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
/// Servers close idle connections after about 5 s, and until then each may hold one of their threads.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(2);
const STALE_CONNECTION_SHOWS_WITHIN: Duration = Duration::from_secs(2);
const MAX_PAGE_BYTES: usize = 16 << 20;
const MAX_ERROR_BYTES: usize = 16 << 10;

/// How to reach a server. Holds the live key, so it is neither printed nor saved.
#[derive(Default)]
pub struct Connection {
    pub url: String,
    pub api_key: Option<String>,
    /// Each as `Name: value`.
    pub headers: Vec<String>,
    pub proxy: Option<String>,
    pub ca_cert: Option<PathBuf>,
    /// The longest wait for a request's next token.
    pub timeout: Duration,
}

impl Connection {
    /// Without connecting.
    pub fn check(&self) -> anyhow::Result<()> {
        Client::new(self, None).map(drop)
    }
}

pub struct Client {
    /// Keeps the handshake out of TTFT.
    reusing: reqwest::Client,
    /// Opens a connection for each request, so it cannot meet one that the server has closed.
    fresh: reqwest::Client,
    /// Where `chat/completions` and `models` are.
    api: Url,
    pub endpoint: Endpoint,
    generating: Url,
    pub secrets: Secrets,
    pub timeout: Duration,
    has_key: bool,
    has_headers: bool,
    pub has_proxy: bool,
}

impl Client {
    pub fn new(connection: &Connection, endpoint: Option<Endpoint>) -> anyhow::Result<Self> {
        let (api, named) = api_url(&connection.url)?;
        let endpoint = endpoint.or(named).unwrap_or(Endpoint::Chat);
        let key = connection.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let proxy = connection.proxy.as_deref().map(|proxy| web_url(proxy, "--proxy")).transpose()?;

        let headers = headers::parse(key, &connection.headers)?;
        let trust = connection.ca_cert.as_deref().map(trust::only).transpose()?;
        let urls = || std::iter::once(&api).chain(&proxy);
        let http = |idle_connections| {
            let mut builder = reqwest::Client::builder()
                .user_agent(concat!("speedmatrix/", env!("CARGO_PKG_VERSION")))
                .default_headers(headers.clone())
                .no_proxy()
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .pool_max_idle_per_host(idle_connections)
                .pool_idle_timeout(IDLE_CONNECTION_LIFE);
            if let Some(proxy) = &proxy {
                builder = builder.proxy(Proxy::all(proxy.clone()).context("--proxy cannot be used")?);
            }
            if let Some(trust) = &trust {
                builder = builder.tls_backend_preconfigured(trust.clone());
            } else if urls().all(|url| url.scheme() == "http") {
                // Plain HTTP must work on a machine that has no certificate store.
                builder = builder.tls_certs_only([]);
            }
            builder.build().context("cannot set up HTTPS; install the system's CA certificates")
        };
        let queries: Vec<String> = api.query_pairs().map(|(_, value)| value.into()).collect();
        // A value as short as `1` would also blot out parts of versions and names, so only messages lose it.
        let (long, short): (Vec<&str>, Vec<&str>) =
            headers::private_parts(&connection.headers).partition(|part| part.len() >= UNMISTAKABLE_LENGTH);
        let literals = key.into_iter().chain(urls().filter_map(Url::password)).chain(long);
        let address = urls().filter_map(Url::domain).chain(queries.iter().map(String::as_str));
        Ok(Self {
            reusing: http(usize::MAX)?,
            fresh: http(0)?,
            secrets: Secrets::new(literals).hiding(address.chain(short)),
            endpoint,
            generating: below(&api, api.path(), endpoint.path()),
            api,
            timeout: connection.timeout,
            has_key: key.is_some(),
            has_headers: !connection.headers.is_empty(),
            has_proxy: proxy.is_some(),
        })
    }

    /// For messages on the terminal. Has no credentials.
    pub fn address(&self) -> String {
        self.api.origin().ascii_serialization() + self.api.path()
    }

    /// The port, if the address is this machine's own.
    pub fn local_port(&self) -> Option<u16> {
        let host = self.api.host_str()?.trim_matches(['[', ']']);
        let local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
        self.api.port_or_known_default().filter(|_| local && !self.has_proxy)
    }

    pub async fn models(&self) -> Result<String, Failure> {
        self.read(self.fresh.get(below(&self.api, self.api.path(), "/models"))).await
    }

    /// One of the engine's own pages, which lie beside `/v1`.
    pub async fn page(&self, path: &str) -> Result<String, Failure> {
        self.read(self.fresh.get(self.beside_api(path))).await
    }

    pub async fn page_with(&self, path: &str, query: &[(&str, &str)]) -> Result<String, Failure> {
        let mut url = self.beside_api(path);
        url.query_pairs_mut().extend_pairs(query);
        self.read(self.fresh.get(url)).await
    }

    /// Null if the page cannot be had, so that every field read from it is unknown.
    pub async fn json(&self, path: &str) -> Value {
        parsed(self.page(path).await)
    }

    pub async fn ask(&self, path: &str, question: &Value) -> Value {
        parsed(self.read(self.fresh.post(self.beside_api(path)).json(question)).await)
    }

    /// The response, once it is known to be a stream. Calls `on_resend` if the request has to start again.
    pub async fn generate(&self, body: &Bytes, on_resend: impl FnOnce()) -> Result<Response, Failure> {
        let send = |http: &reqwest::Client| {
            http.post(self.generating.clone()).header(CONTENT_TYPE, "application/json").body(body.clone()).send()
        };
        let began = Instant::now();
        let mut sent = send(&self.reusing).await;
        // llama.cpp closes a connection after each stream without saying so, and the next request can race with that.
        if sent.as_ref().is_err_and(|error| !error.is_connect()) && began.elapsed() < STALE_CONNECTION_SHOWS_WITHIN {
            on_resend();
            sent = send(&self.fresh).await;
        }
        let response = self.accepted(sent).await?;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        if !kind.starts_with("application/json") && !kind.starts_with("text/html") {
            return Ok(response);
        }
        let body = self.body(response, MAX_ERROR_BYTES).await?;
        let message = chunk::error_message(&body);
        // Anything but an error is generated text or a web page, and neither belongs in a result.
        Err(if message == body.trim() {
            self.failure("the server answered without streaming")
        } else {
            self.reported(&message)
        })
    }

    pub fn failure(&self, message: &str) -> Failure {
        Failure { cause: Cause::Other, message: self.secrets.message(message) }
    }

    /// In the server's own words.
    pub fn reported(&self, message: &str) -> Failure {
        Failure { cause: Cause::Reported, ..self.failure(message) }
    }

    pub fn broken(&self, error: &reqwest::Error) -> Failure {
        // The outer errors only quote the URL.
        let mut root: &(dyn Error + 'static) = error;
        while let Some(inner) =
            root.downcast_ref::<std::io::Error>().and_then(|io| io.get_ref()).map(|inner| inner as _).or(root.source())
        {
            root = inner;
        }
        if error.is_connect() {
            let is_untrusted = matches!(root.downcast_ref(), Some(rustls::Error::InvalidCertificate(_)));
            let cause = if is_untrusted { Cause::Untrusted } else { Cause::Unreachable };
            Failure { cause, ..self.failure(&format!("cannot connect: {root}")) }
        } else if error.is_timeout() {
            Failure { cause: Cause::Silent, ..self.failure("the server did not answer in time") }
        } else {
            Failure { cause: Cause::Broken, ..self.failure(&format!("the connection broke: {root}")) }
        }
    }

    /// A failure that ends the run before it began, with its remedy.
    pub fn explain(&self, failure: &Failure) -> anyhow::Error {
        let remedy = match failure.cause {
            Cause::Untrusted => {
                "To trust the server's own certificate or a private authority, give its file with --ca-cert or in SSL_CERT_FILE."
            }
            Cause::Unreachable if self.has_proxy => "Check that the proxy and the server are running.",
            Cause::Unreachable => "Check that the server is running and that --url has its scheme, host and port.",
            Cause::Status(401 | 403) if self.has_headers => {
                "The server refused the request. Check --header and the API key."
            }
            Cause::Status(401 | 403) if self.has_key => {
                "The server refused the API key. Check SPEEDMATRIX_API_KEY or --api-key."
            }
            Cause::Status(401 | 403) => {
                "The server needs an API key. Set SPEEDMATRIX_API_KEY, or pass --api-key. A gateway may want a --header."
            }
            Cause::Status(404 | 405) => "Check --model, and that --url leads to an OpenAI-compatible API.",
            Cause::Status(502..=504) => "The server may still be loading its model. Try again when it is ready.",
            _ if self.endpoint == Endpoint::Chat => {
                "Check the server's log, and --model and --extra-body if you gave them. \
                 A model without a chat template needs --endpoint completions."
            }
            _ => "Check the server's log, and --model and --extra-body if you gave them.",
        };
        anyhow!("{}: {}\n{remedy}", self.address(), failure.message)
    }

    fn beside_api(&self, path: &str) -> Url {
        below(&self.api, self.api.path().strip_suffix("/v1").unwrap_or(self.api.path()), path)
    }

    async fn read(&self, request: RequestBuilder) -> Result<String, Failure> {
        let response = self.accepted(request.timeout(PROBE_TIMEOUT.min(self.timeout)).send().await).await?;
        self.body(response, MAX_PAGE_BYTES).await
    }

    async fn accepted(&self, sent: reqwest::Result<Response>) -> Result<Response, Failure> {
        let response = sent.map_err(|error| self.broken(&error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let redirected = response.headers().contains_key(LOCATION);
        let said = chunk::error_message(&self.body(response, MAX_ERROR_BYTES).await.unwrap_or_default());
        let said = match said.as_str() {
            _ if redirected => "the server redirects; give --url the address that it redirects to",
            said if said.is_empty() || said.starts_with('<') => status.canonical_reason().unwrap_or("no message"),
            said => said,
        };
        let code = status.as_u16();
        Err(Failure { cause: Cause::Status(code), ..self.failure(&format!("HTTP {code}: {said}")) })
    }

    async fn body(&self, mut response: Response, limit: usize) -> Result<String, Failure> {
        let mut body = Vec::new();
        while body.len() < limit
            && let Some(bytes) = response.chunk().await.map_err(|error| self.broken(&error))?
        {
            body.extend_from_slice(&bytes);
        }
        Ok(String::from_utf8_lossy(&body).into())
    }
}

pub fn parsed(page: Result<String, Failure>) -> Value {
    page.ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client(url: &str) -> Client {
        Client::new(&Connection { url: url.into(), ..Connection::default() }, None).unwrap()
    }

    #[test]
    fn a_url_may_stop_anywhere_on_the_way_to_the_chat_endpoint() {
        for end in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            let client = client(&format!("user:pw@box.invalid:81/llm{end}"));
            assert_eq!(client.address(), "http://box.invalid:81/llm/v1");
            assert_eq!(
                (client.generating.path(), client.beside_api("/props").path()),
                ("/llm/v1/chat/completions", "/llm/props")
            );
        }
        assert_eq!(client("http://box.invalid/api/v4/chat/completions").generating.path(), "/api/v4/chat/completions");
        assert_eq!(client("http://box.invalid/v1/completions").endpoint, Endpoint::Completions);
    }

    #[test]
    fn only_loopback_is_this_machine() {
        for host in ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"] {
            assert_eq!(client(&format!("{host}:81")).local_port(), Some(81));
        }
        for host in ["192.0.2.1", "localhost.invalid"] {
            assert_eq!(client(host).local_port(), None);
        }
    }
}
