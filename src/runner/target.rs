//! From a connection and options to a planned run.

use std::sync::Arc;

use anyhow::{bail, ensure};

use super::body::Template;
use super::client::{Client, Connection};
use super::discover::{self, Kind};
use super::hardware::Machine;
use super::measure::{Meter, Settings};
use super::method::{self, Phases};
use super::options::Options;
use super::plan::{self, Limits};
use super::survey::{Survey, Surveyor};
use super::trace::Counting;
use super::{greeting, resume};
use crate::model::{Date, Param, Phase, Run, Seconds, Status, Text, key};

const DEFAULT_SECONDS: f64 = 30.0;

/// A server that answers, and the run wanted of it.
pub struct Target {
    surveyor: Surveyor,
    earlier: Option<Run>,
}

impl Target {
    pub async fn connect(
        connection: &Connection,
        mut options: Options,
        mut earlier: Option<Run>,
    ) -> anyhow::Result<Self> {
        match &mut earlier {
            Some(earlier) => resume::inherit(&mut options, earlier)?,
            None => options.choose_phases(),
        }
        let client = Client::new(connection, options.endpoint)?;
        if let Some(file) = &options.prompts {
            file.check_fit_for(client.endpoint)?;
        }
        let earlier_model = earlier.as_ref().and_then(|run| run.setup.text(key::SERVED_MODEL));
        let identity = discover::identify(&client, options.model.as_deref(), earlier_model).await?;
        let machine = Machine::behind(client.local_port(), options.gpus.clone())?;
        Ok(Self { surveyor: Surveyor { client: Arc::new(client), identity, options, machine }, earlier })
    }

    /// Says so if the model was one of several.
    pub fn choice_note(&self) -> Option<&str> {
        self.surveyor.identity.choice_note.as_deref()
    }

    /// The run as planned, without asking the model for anything.
    pub async fn preview(mut self) -> anyhow::Result<Run> {
        let options = &mut self.surveyor.options;
        if let Some(file) = &options.prompts {
            options.contexts.get_or_insert_with(|| vec![file.estimated_tokens()]);
        }
        let (mut run, _) = self.plan(&self.surveyor.survey().await?)?;
        let Some(earlier) = self.earlier else { return Ok(run) };
        // Some facts show only after a request, and more of them where that request is what loads the model.
        let is_unloaded =
            run.setup.get(key::CONTEXT_LIMIT).is_none() && earlier.setup.get(key::CONTEXT_LIMIT).is_some();
        resume::fill(&mut run.setup, &earlier.setup, |param| is_unloaded || method::OBSERVED.contains(&param.key()));
        resume::merge(earlier, run)
    }

    /// The run as planned, and the means to measure it.
    pub async fn prepare(mut self) -> anyhow::Result<(Run, Meter)> {
        let Surveyor { client, identity, options, .. } = &self.surveyor;
        let (client, kind) = (client.clone(), identity.kind);
        let mut template = Template::new(&identity.model, client.endpoint, options);
        // vLLM would log a warning about llama.cpp's field for every request.
        template.fields.timings = matches!(kind, Kind::LlamaCpp | Kind::Unknown);
        // First, because Ollama describes only a model that it has loaded.
        let greeting = greeting::greet(&client, template).await?;
        let survey = self.surveyor.survey().await?;
        if let Some(file) = self.surveyor.options.prompts.clone() {
            let limits = survey.limits;
            let room = limits.room_for_prompt(self.max_tokens(limits));
            let median = greeting.size(&client, &file, room).await?;
            self.surveyor.options.contexts.get_or_insert(vec![median]);
        }
        let (mut run, settings) = self.plan(&survey)?;
        run.setup.extend(method::observed(&greeting, kind, self.phases()));
        // A rate's requests run to their end, where even a server without a running count tells their tokens.
        let counting = greeting.calibration.counting;
        let is_estimated = counting != Counting::FinalUsage || self.phases().decode;
        run.caveats.extend(counting.caveat().filter(|_| is_estimated).map(Text::new));
        if let Some(earlier) = self.earlier {
            run = resume::merge(earlier, run)?;
        }
        Ok((run, Meter::new(self.surveyor, survey, greeting, settings)))
    }

    fn plan(&self, survey: &Survey) -> anyhow::Result<(Run, Settings)> {
        let Surveyor { client, identity, options, .. } = &self.surveyor;
        let limits = survey.limits;
        let seconds = options.duration.map_or(DEFAULT_SECONDS, Seconds::get);
        let max_tokens = self.max_tokens(limits);
        plan::check_rates(options, seconds)?;
        let measurements = plan::cells(options, identity.kind, limits, survey.slots, max_tokens);
        ensure!(!measurements.is_empty(), "there is nothing to measure; prefill needs a context above 0");
        if measurements.iter().all(|cell| cell.outcome.status() == Status::OverCapacity)
            && let Some(reason) = measurements.iter().find_map(|cell| cell.outcome.reason())
        {
            bail!("no cell fits the server: the first {reason}; lower --contexts, --concurrency or --max-tokens");
        }
        let mut setup = survey.setup.clone();
        setup.overlay(&method::planned(client, options, self.phases(), seconds, max_tokens));
        let without_keys =
            |param: &Param| Param::stated(param.key(), &client.secrets.remove_from(param.value.text())).ok();
        setup.extend(options.params.iter().filter_map(without_keys));
        let run =
            Run { date: Some(Date::now()), setup, caveats: survey.caveats.clone(), measurements, ..Run::default() };
        Ok((run, Settings { limits, seconds, max_tokens }))
    }

    fn max_tokens(&self, limits: Limits) -> u64 {
        let phases = self.phases();
        let default = limits.default_max_tokens(phases.rates && !phases.decode);
        self.surveyor.options.max_tokens.map_or(default, |tokens| tokens.0)
    }

    fn phases(&self) -> Phases {
        let options = &self.surveyor.options;
        let had = |key| self.earlier.as_ref().is_some_and(|run| run.setup.text(key).is_some());
        Phases {
            prefill: options.asks_for(Phase::Prefill) || had(key::PREFILL_MODE),
            decode: options.asks_for(Phase::Decode) || had(key::DECODE_TEST),
            rates: options.rates.is_some(),
        }
    }
}
