//! What went wrong with a request, in words that are safe to keep.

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
    /// The server's certificate was refused.
    Untrusted,
    /// The connection broke after it was made.
    Broken,
    /// The server did not answer in time.
    Silent,
    Status(u16),
    /// The server sent an error in place of a stream, or within one.
    Reported,
    Other,
}

impl Failure {
    /// Servers quote a request that they refuse.
    pub fn without_the_server_s_words(self) -> Self {
        let what = match self.cause {
            Cause::Status(code) => format!("HTTP {code}"),
            Cause::Reported => "the server reported an error".into(),
            Cause::Unreachable | Cause::Untrusted | Cause::Broken | Cause::Silent | Cause::Other => return self,
        };
        Self { message: Text::new(&format!("{what} (see the server's log; its message may quote a prompt)")), ..self }
    }
}
