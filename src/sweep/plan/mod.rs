//! Reads a plan, and refuses one that could not run before anything is started.

mod field;
mod run_table;
mod vary;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use toml::de::DeTable;

use super::commands::ReadRunOptions;
use super::goal::Goal;
use super::space::{Setting, Space, TEST};
use super::template::{self, Filling, placeholder};
use crate::formats;
use crate::model::{Load, Metric, Phase, RequestRate, Text, Tokens, human, key};
use field::Field;
pub use run_table::RunOption;

const KEYS: [&str; 15] = [
    "name",
    "serve",
    "command",
    "url",
    "env",
    "stop",
    "recover",
    "repeat",
    "ready_timeout",
    "timeout",
    "goal",
    "for_each",
    "exclude",
    "vary",
    "run",
];
const MOST_SETTINGS: usize = 10_000;
/// `exclude` is asked about each, so that many are not even counted.
const MOST_COMBINATIONS: usize = 100 * MOST_SETTINGS;
const MOST_BYTES: u64 = 1 << 20;
const READY_TIMEOUT: Duration = Duration::from_secs(900);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(7200);

pub struct Plan {
    pub name: Text,
    /// Absolute. Commands run in it.
    pub(super) folder: PathBuf,
    pub(super) serve: Option<Vec<String>>,
    pub(super) command: Option<Vec<String>>,
    pub(super) stop: Option<Vec<String>>,
    pub(super) recover: Option<Vec<String>>,
    pub(super) url: Option<String>,
    pub(super) env: Vec<(String, String)>,
    pub(super) run: Vec<RunOption>,
    pub(super) read_run_options: ReadRunOptions,
    pub repeat: u32,
    pub(super) ready_timeout: Duration,
    pub(super) timeout: Duration,
    pub goal: Option<Goal>,
    pub(super) space: Space,
    /// The keys that a search chooses for.
    pub(super) searched: Vec<usize>,
    /// Where each search begins.
    pub(super) starts: Vec<Setting>,
    /// All of them, or with a goal those of the first pass if it finds nothing better.
    pub(super) settings: Vec<Setting>,
}

impl Plan {
    pub fn read(path: &Path, read_run_options: ReadRunOptions) -> anyhow::Result<Self> {
        let read = || {
            ensure!(std::fs::metadata(path)?.len() <= MOST_BYTES, "is larger than 1 MiB, so it is no plan");
            let text = formats::decode(&std::fs::read(path)?).into_owned();
            let mut plan = Self::parse(&text, &std::path::absolute(path)?, read_run_options)?;
            plan.check_placeholders()?;
            plan.list_settings()?;
            plan.check_commands()?;
            Ok(plan)
        };
        read().with_context(|| path.display().to_string())
    }

    fn parse(text: &str, path: &Path, read_run_options: ReadRunOptions) -> anyhow::Result<Self> {
        let table = DeTable::parse(text).map_err(|error| {
            let (line, what) = (field::line(text, error.span().unwrap_or_default().start), error.message().trim_end());
            anyhow!("line {line}: {}. Correct the TOML there", Text::new(what))
        })?;
        let fields = Field::all_of(table.get_ref(), text);
        field::only(&fields, &KEYS)?;
        let get = |name: &str| fields.iter().find(|field| field.name == name);
        let command = |name| get(name).map(Field::command).transpose();
        let seconds = |name| get(name).map(Field::seconds).transpose();
        let table = |name| get(name).map_or(Ok(Vec::new()), Field::fields);

        let folder = path.parent().unwrap_or(path).to_owned();
        let name = get("name").map(Field::text).transpose()?.and_then(|name| Text::line(&name));
        let space = vary::space(&table("vary")?, get("exclude"), &folder)?;
        let goal = get("goal").map(goal).transpose()?;
        let in_goal = table("goal")?.into_iter().find(|field| field.name == "for_each");
        let for_each = get("for_each").or(in_goal.as_ref());
        if let Some(for_each) = for_each.filter(|_| goal.is_none()) {
            bail!(for_each.error("is for a search. Add a `goal`, or remove it"));
        }
        let (serve, client) = (command("serve")?, command("command")?);
        let url = get("url").map(Field::text).transpose()?;
        ensure!(
            serve.is_some() || client.is_some() || url.is_some(),
            "there is nothing to run. Add `serve`, which starts a server, or `command`, which prints a result"
        );
        let variable = |field: &Field| match template::variable(&format!("{}=", field.name)) {
            Some((name, "")) => Ok((name.to_owned(), field.text()?)),
            _ => Err(field.error("is no name for a variable. Use letters, digits and _")),
        };
        Ok(Self {
            name: name.unwrap_or_else(|| Text::new(&path.file_stem().unwrap_or_default().to_string_lossy())),
            stop: command("stop")?,
            recover: command("recover")?,
            env: table("env")?.iter().map(variable).collect::<anyhow::Result<_>>()?,
            run: run_table::options(&table("run")?, client.is_some(), goal.as_ref())?,
            repeat: get("repeat").map_or(Ok(1), |repeat| repeat.whole_number(1..=100))?,
            ready_timeout: seconds("ready_timeout")?.unwrap_or(READY_TIMEOUT),
            // Our runner times each of its requests.
            timeout: seconds("timeout")?.unwrap_or(if client.is_some() { COMMAND_TIMEOUT } else { Duration::MAX }),
            searched: vary::searched(&space, for_each)?,
            starts: Vec::new(),
            settings: Vec::new(),
            command: client,
            serve,
            url,
            folder,
            read_run_options,
            goal,
            space,
        })
    }

    /// Whether a launch depends on this key.
    pub(super) fn uses(&self, key: &str) -> bool {
        let words = self.serve.iter().chain(&self.command).flatten();
        let values = self.env.iter().map(|(_, value)| value).chain(self.run.iter().flat_map(|option| &option.value));
        let choices = self.space.keys.iter().filter(|other| other.name != key).flat_map(|other| &other.choices);
        let named = choices.filter_map(|choice| match &choice.filling {
            Filling::Named { text, .. } => Some(text),
            Filling::Value(_) => None,
        });
        words.chain(values).chain(named).chain(&self.url).any(|text| text.contains(&placeholder(key)))
    }

    fn check_placeholders(&self) -> anyhow::Result<()> {
        if let Some(key) = self.space.keys.iter().find(|key| !self.uses(&key.name)) {
            let key = Text::new(&key.name);
            bail!("`{key}` under [vary] is unused. Write {} in a command, or remove it", placeholder(&key));
        }
        ensure!(
            self.serve.is_none() || self.url.is_some() || self.uses("port"),
            "nothing tells where the server listens. Write {{port}} in `serve`, or add `url`"
        );
        ensure!(
            self.serve.is_some() || self.url.is_some() || !self.uses("url"),
            "{{url}} stands for a server's address. Add `serve` or `url`"
        );
        Ok(())
    }

    fn list_settings(&mut self) -> anyhow::Result<()> {
        let Self { space, searched, .. } = &*self;
        let (first, all) = (space.first(), Vec::from_iter(0..space.keys.len()));
        let remedy = match self.goal {
            Some(_) => "List fewer values",
            None => "List fewer values, or add a `goal` to search them",
        };
        let too_many =
            || anyhow!("there are more than {} settings to try. {remedy}", human::count(MOST_SETTINGS as u64));
        let (mut starts, mut settings) = (Vec::new(), Vec::new());
        if self.goal.is_none() {
            ensure!(space.count(&all) <= MOST_COMBINATIONS, too_many());
            settings.extend(space.combinations(&first, &all).filter(|it| space.allows(it)).take(MOST_SETTINGS + 1));
        } else {
            let fixed: Vec<usize> =
                all.into_iter().filter(|key| !searched.contains(key) && space.keys[*key].name != TEST).collect();
            ensure!(space.count(&fixed) <= MOST_SETTINGS, too_many());
            for group in space.combinations(&first, &fixed) {
                let mut candidates = space.combinations(&group, searched).take(MOST_SETTINGS);
                let Some(start) = candidates.find(|start| !space.with_each_test(start).is_empty()) else { continue };
                let others = searched.iter().flat_map(|key| space.others(&start, *key));
                settings.extend([start.clone()].into_iter().chain(others).flat_map(|it| space.with_each_test(&it)));
                ensure!(settings.len() <= MOST_SETTINGS, too_many());
                starts.push(start);
            }
        }
        ensure!(settings.len() <= MOST_SETTINGS, too_many());
        ensure!(!settings.is_empty(), "`exclude` leaves no setting to try");
        (self.starts, self.settings) = (starts, settings);
        Ok(())
    }

    fn check_commands(&self) -> anyhow::Result<()> {
        let (mut programs, mut options) = (HashSet::new(), HashSet::new());
        for commands in self.settings.iter().map(|setting| self.sample_commands(setting)) {
            for (key, command) in commands.each() {
                if programs.insert(command.until_arguments().to_vec()) {
                    command.program(&self.folder).map_err(|error| anyhow!("`{key}`: {error}"))?;
                }
            }
            if options.insert(commands.run_arguments.clone())
                && let Some((_, asked)) = self.server_of(&commands)?
                && let (Some(goal), None) = (&self.goal, &self.command)
                && self.space.place_of(TEST).is_none()
            {
                goal.cell_among(crate::runner::asked_cells(&asked).iter())?;
            }
        }
        Ok(())
    }
}

fn goal(field: &Field) -> anyhow::Result<Goal> {
    let mut goal = Goal { metric: Metric::TOTAL, phase: None, context: None, load: None };
    let fields = field.fields()?;
    field::only(&fields, &["metric", "phase", "context", "concurrency", "rate", "for_each"])?;
    for field in fields.iter().filter(|field| field.name != "for_each") {
        let text = field.text()?;
        match field.name {
            "metric" => goal.metric = Metric::parse(&text).map_err(|why| field.error(&format!("is wrong: {why}")))?,
            "phase" => {
                let phase = Phase::ALL.into_iter().find(|phase| phase.key() == key::of_name(&text));
                goal.phase = Some(phase.ok_or_else(|| field.error("must be prefill, decode or end_to_end"))?);
            }
            "context" => {
                let tokens = key::Kind::Tokens.parse(&text).and_then(|tokens| tokens.number());
                let tokens = tokens.ok_or_else(|| field.error("must be a number of tokens, such as 0 or \"8k\""))?;
                goal.context = Some(Tokens(tokens as u64));
            }
            _ if goal.load.is_some() => bail!(field.error("is one load too many. Keep `concurrency` or `rate`")),
            "concurrency" => goal.load = Some(Load::AtOnce(field.whole_number(1..=16_384)?)),
            _ => {
                let rate = text.parse().ok().and_then(RequestRate::new);
                goal.load = Some(Load::Rate(rate.ok_or_else(|| field.error("must be requests per second, above 0"))?));
            }
        }
    }
    Ok(goal)
}
