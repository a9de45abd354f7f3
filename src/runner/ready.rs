//! Whether a server that was just launched can be measured, and whether its address is free beforehand.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::body::Template;
use super::client::{Cause, Client, Connection, Endpoint, Failure};
use super::discover;
use super::greeting;
use super::options::Options;
use crate::model::Text;

/// A server that answers but generates nothing for this long never will, as after it ran out of memory.
const BARREN_FOR: Duration = Duration::from_secs(3);
const ANSWERS_WITHIN: Duration = Duration::from_secs(2);

/// Ends when the server has generated a token, or with its answer when it is up and does not.
pub async fn until_ready(connection: &Connection, options: &Options) -> Result<(), Text> {
    let began = Instant::now();
    let mut barren_since = None;
    loop {
        match try_each_endpoint(connection, options).await {
            Ok(()) => return Ok(()),
            Err(failure)
                if is_not_up(&failure) || matches!(failure.cause, Cause::Silent | Cause::Status(404 | 429)) =>
            {
                barren_since = None;
            }
            Err(failure) if barren_since.get_or_insert_with(Instant::now).elapsed() > BARREN_FOR => {
                return Err(failure.message);
            }
            Err(_) => {}
        }
        // Each question is a line in the server's log.
        sleep((began.elapsed() / 10).clamp(Duration::from_millis(20), Duration::from_millis(500))).await;
    }
}

/// The address, if a server answers there. A proxy or a tunnel with nothing behind it is none.
pub async fn taken_address(connection: &Connection) -> anyhow::Result<Option<String>> {
    let client = Client::new(connection, None)?;
    let ask = || tokio::time::timeout(ANSWERS_WITHIN, client.models());
    let mut answer = ask().await;
    if answer.is_err() {
        // A machine that has just run out of memory can be that slow to refuse.
        answer = ask().await;
    }
    let is_taken = match answer {
        Ok(answer) => answer.err().is_none_or(|failure| !is_not_up(&failure)),
        // Another machine's firewall is as silent.
        Err(_) => client.local_port().is_some() && cfg!(unix),
    };
    Ok(is_taken.then(|| client.address()))
}

fn is_not_up(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Unreachable | Cause::Broken | Cause::Status(502..=504))
}

/// Another client than ours may be meant for a model without a chat template.
async fn try_each_endpoint(connection: &Connection, options: &Options) -> Result<(), Failure> {
    let Err(failure) = generate(connection, options, options.endpoint).await else { return Ok(()) };
    if options.endpoint.is_none() && matches!(failure.cause, Cause::Status(400 | 404 | 422) | Cause::Reported) {
        return generate(connection, options, Some(Endpoint::Completions)).await.map_err(|_| failure);
    }
    Err(failure)
}

async fn generate(connection: &Connection, options: &Options, endpoint: Option<Endpoint>) -> Result<(), Failure> {
    let other = |error: anyhow::Error| Failure { cause: Cause::Other, message: Text::message(&error.to_string()) };
    let client = Client::new(connection, endpoint).map_err(other)?;
    if let Err(failure) = client.models().await
        && (options.model.is_none() || !matches!(failure.cause, Cause::Status(404 | 405)))
    {
        return Err(failure);
    }
    let identity = discover::identify(&client, options.model.as_deref(), None).await.map_err(other)?;
    let mut template = Template::new(&identity.model, client.endpoint, options);
    greeting::negotiate(&client, &mut template).await
}
