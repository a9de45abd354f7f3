//! What went wrong with a request, in words that are safe to keep, and what to do about it.

use std::error::Error;

use anyhow::anyhow;

use super::Client;
use crate::model::Text;

/// Why a request gave nothing.
#[derive(Debug, Clone)]
pub struct Failure {
    pub cause: Cause,
    pub message: Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Unreachable,
    Status(u16),
    Other,
}

impl Client {
    pub fn failure(&self, message: &str) -> Failure {
        Failure { cause: Cause::Other, message: self.secrets.message(message) }
    }

    pub fn broken(&self, error: &reqwest::Error) -> Failure {
        // The outer errors only quote the URL.
        let mut root: &dyn Error = error;
        while let Some(source) = root.source() {
            root = source;
        }
        if error.is_connect() {
            Failure { cause: Cause::Unreachable, ..self.failure(&format!("cannot connect: {root}")) }
        } else if error.is_timeout() {
            self.failure("the server did not answer in time")
        } else {
            self.failure(&format!("the connection broke: {root}"))
        }
    }

    /// A failure that ends the run before it began, with its remedy.
    pub fn explain(&self, failure: &Failure) -> anyhow::Error {
        let remedy = match failure.cause {
            Cause::Unreachable if failure.message.contains("certificate") => {
                "To trust a private certificate authority, add it to the system's store or name it in SSL_CERT_FILE."
            }
            Cause::Unreachable if self.has_proxy => "Check that the proxy and the server are running.",
            Cause::Unreachable => "Check that the server is running and that --url has its scheme, host and port.",
            Cause::Status(401 | 403) if self.has_key => {
                "The server refused the API key. Check SPEEDMATRIX_API_KEY or --api-key."
            }
            Cause::Status(401 | 403) => "The server needs an API key. Set SPEEDMATRIX_API_KEY, or pass --api-key.",
            Cause::Status(404 | 405) => "Check --model, and that --url leads to an OpenAI-compatible API.",
            Cause::Status(502..=504) => "The server may still be loading its model. Try again when it is ready.",
            Cause::Status(_) | Cause::Other => "Check the server's log, and --model and --extra-body if you gave them.",
        };
        anyhow!("{}: {}\n{remedy}", self.address(), failure.message)
    }
}
