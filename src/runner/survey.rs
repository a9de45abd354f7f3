//! The server and its machine as they are now. Taken at the start and after each cell, so that a restart shows.

use std::sync::Arc;
use std::time::Duration;

use super::change;
use super::client::Client;
use super::discover::{self, Identity, Kind};
use super::hardware::{Machine, Wattmeter};
use super::method::{GPUS_GIVEN, KV_BUDGET_GIVEN};
use super::options::Options;
use super::plan::Limits;
use crate::model::{Group, Param, Setup, Text, key};

const SECOND_LOOK_AFTER: Duration = Duration::from_secs(1);

pub struct Surveyor {
    pub client: Arc<Client>,
    pub identity: Identity,
    pub options: Options,
    /// `None` unless the server is on this machine.
    pub machine: Option<Machine>,
}

pub struct Survey {
    pub setup: Setup,
    /// The most requests that the server runs at once.
    pub slots: Option<u64>,
    pub limits: Limits,
    pub caveats: Vec<Text>,
    pub wattmeter: Option<Wattmeter>,
}

impl Surveyor {
    pub async fn survey(&self) -> anyhow::Result<Survey> {
        let Self { client, options, .. } = self;
        let identity = discover::identify(client, Some(&self.identity.model), None).await?;
        let mut server = discover::describe(client, &identity).await?;
        if let Some(budget) = options.kv_budget {
            server.set_budget(budget, "Given with --kv-budget");
            server.setup.extend(Param::option(Group::Engine, KV_BUDGET_GIVEN, "true"));
        }
        if let Some(gpus) = &options.gpus {
            let list = gpus.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
            server.setup.extend(Param::option(Group::Engine, GPUS_GIVEN, &list));
        }
        let command = options.launch_command.as_ref().and_then(|typed| Text::block(&client.secrets.remove_from(typed)));
        server.setup.set(key::LAUNCH_COMMAND, command);

        let (mut setup, mut wattmeter) = (Setup::default(), None);
        if let Some(machine) = self.machine.as_ref().filter(|_| !server.is_elsewhere) {
            let in_use = if server.uses_no_gpu { Some(Vec::new()) } else { machine.gpus_in_use() };
            let (hardware, caveat) = machine.describe(in_use.as_deref());
            setup = hardware;
            server.caveats.extend(caveat);
            wattmeter = machine.wattmeter(in_use, server.setup.get(key::GPU_COUNT));
        }
        setup.overlay(&server.setup);
        let limits = Limits::of(&setup, server.is_budget_guessed);
        Ok(Survey { setup, slots: server.slots, limits, caveats: server.caveats, wattmeter })
    }

    /// What differs from the setup of the first survey. `None` also if the server tells nothing now.
    pub async fn changes_since(&self, first: &Setup) -> Option<String> {
        self.compare_with(first).await?;
        // One page that failed to load would look like a change too.
        tokio::time::sleep(SECOND_LOOK_AFTER).await;
        self.compare_with(first).await
    }

    async fn compare_with(&self, first: &Setup) -> Option<String> {
        let mut now = match self.survey().await {
            Ok(survey) => survey.setup,
            Err(error) => {
                let offered = error.downcast::<discover::NoSuchModel>().ok()?.offered;
                return Some(format!("\n  served model: was {}, now {offered}", first.text(key::SERVED_MODEL)?));
            }
        };
        // These describe a model only while it is loaded, and unload it when it is idle.
        if matches!(self.identity.kind, Kind::Ollama | Kind::LmStudio) && now.get(key::CONTEXT_LIMIT).is_none() {
            now = first
                .clone()
                .with(key::ENGINE, now.get(key::ENGINE))
                .with(key::ENGINE_VERSION, now.get(key::ENGINE_VERSION));
        }
        change::between(first, &now)
    }
}
