//! Runs one setting once: starts its server, measures it, and leaves the machine as it was.

mod output;
mod watch;

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};

use super::children::{self, Started};
use super::commands::{self, Command, Commands};
use super::logs::{self, Files, Logs};
use super::plan::Plan;
use super::results::has_figures;
use super::space::Setting;
use crate::model::{Failure, Run, Status, Text};
use crate::runner::{self, Connection, GpuMemory, Options, Secrets};
use watch::{Launched, Watch};

/// For `stop` and `recover`.
const MENDING_TIMEOUT: Duration = Duration::from_secs(600);
/// For a client to notice that its server died, and to save what it has.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// For a server's port and memory.
const FREED_WITHIN: Duration = Duration::from_secs(60);
/// A command may be the client of a server that is not ours, and that keeps its model.
const COMMAND_FREES_WITHIN: Duration = Duration::from_secs(5);
/// As shares of a GPU. More than the first is waited for. Up to the second may in the end be a desktop's.
const STRAY_MEMORY: f64 = 0.02;
const HELD_MEMORY: f64 = 0.1;
const FREED_CHECK_EVERY: Duration = Duration::from_millis(100);

/// What one launch gave. It can have both figures and a fault.
#[derive(Default)]
pub struct Attempt {
    pub runs: Vec<Run>,
    pub fault: Option<Fault>,
    /// What our runner was asked for, if it was the client.
    pub options: Option<Options>,
}

#[derive(Clone)]
pub struct Fault {
    pub reason: Failure,
    /// What the server answered, or why the output could not be read. For the terminal only.
    pub detail: Option<Text>,
    /// `None` if nothing was logged.
    pub log: Option<PathBuf>,
    pub end_of_log: String,
}

pub struct Launcher<'a> {
    plan: &'a Plan,
    logs: Logs,
    watch: Watch,
    /// As it was at the start, since an upgrade may replace it.
    own_program: String,
    gpu_memory: Option<GpuMemory>,
    has_launched: bool,
    pub warnings: Vec<String>,
}

/// One launch, while it lasts.
struct Launch {
    commands: Commands,
    files: Files,
    server: Option<(Connection, Options)>,
    secret_values: Vec<String>,
    secrets: Secrets,
}

impl Launch {
    /// The log says it best. `otherwise` is what the way of the end suggests.
    fn fault(&self, log: &Path, otherwise: Failure, detail: Option<Text>) -> Fault {
        let is_client = log == self.files.client;
        let text =
            if is_client { logs::end_of(&self.files.printed) + "\n" } else { String::new() } + &logs::end_of(log);
        let reason = match (Failure::in_log(&text), otherwise) {
            (Some(cause @ (Failure::OutOfMemory | Failure::DeviceLost)), _) => cause,
            (_, Failure::TimedOut) | (None, _) => otherwise,
            (Some(reason), _) => reason,
        };
        let mut logs = [log].into_iter().chain(is_client.then_some(self.files.printed.as_path()));
        let log = logs.find(|log| log.metadata().is_ok_and(|log| log.len() > 0)).map(PathBuf::from);
        Fault { reason, detail, log, end_of_log: logs::last_lines(&text, &self.secrets) }
    }

    fn death(&self, log: &Path, status: ExitStatus, otherwise: Failure) -> Fault {
        self.fault(log, children::failure_of(status).unwrap_or(otherwise), None)
    }
}

impl<'a> Launcher<'a> {
    pub fn new(plan: &'a Plan, logs: Logs) -> anyhow::Result<Self> {
        let own_program = std::env::current_exe().context("cannot find our own program")?.to_string_lossy().into();
        let watch = Watch::new(logs.folder.join("running.json"))?;
        Ok(Self { plan, logs, watch, own_program, gpu_memory: None, has_launched: false, warnings: Vec::new() })
    }

    /// Cleans up after a call that was killed. True if there was one.
    pub fn end_leftovers(&mut self) -> anyhow::Result<bool> {
        let Some(Launched { name, setting, port }) = self.watch.take_over() else { return Ok(false) };
        let setting = Some(Setting(setting)).filter(|setting| self.plan.space.holds(setting));
        let files = self.logs.existing_files(&name)?;
        let launch = self.prepare(&setting.unwrap_or_else(|| self.plan.space.first()), port, files)?;
        self.clean_up(&launch, false)?;
        Ok(true)
    }

    /// Hands the attempt to `keep` at once, so that nothing that happens while the server ends can lose it.
    pub fn run<T>(
        &mut self,
        setting: &Setting,
        name: &str,
        keep: impl FnOnce(Attempt) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.watch.interrupts.check()?;
        let port = TcpListener::bind(("127.0.0.1", 0)).and_then(|free| free.local_addr());
        let port = port.context("cannot find a free port")?.port();
        let launch = self.prepare(setting, port, self.logs.files(name)?)?;
        if let Some(address) = self.taken_address(&launch)? {
            bail!(
                "the port of {address} is in use by something that this sweep did not start. \
                 Stop that, or write {{port}} in place of the number"
            );
        }
        // Later, `stop` or `recover` may be restarting it.
        if let Some((connection, _)) =
            launch.server.as_ref().filter(|_| self.plan.serve.is_none() && !self.has_launched)
        {
            let answers = self.watch.runtime.block_on(runner::taken_address(connection))?.is_some();
            ensure!(answers, "no server answers at `url`. Start it, or add `serve` to have the sweep do that");
        }
        self.has_launched = true;
        let gpu_memory = self.gpu_memory.take().unwrap_or_else(GpuMemory::now);
        self.watch.begin(Launched { name: name.into(), setting: setting.0.clone(), port });

        // What dies of the signal that ends us has not failed.
        let attempt = self.attempt(&launch).and_then(|attempt| match attempt.fault {
            Some(_) => Ok(self.watch.interrupts.check().map(|()| attempt)?),
            None => Ok(attempt),
        });
        let has_failed = attempt.as_ref().is_ok_and(|attempt| attempt.fault.is_some());
        let kept = attempt.and_then(keep);
        let cleaned = self.clean_up(&launch, has_failed);
        let kept = cleaned.and(kept)?;
        self.wait_until_free(&launch, &gpu_memory)?;
        Ok(kept)
    }

    fn prepare(&self, setting: &Setting, port: u16, files: Files) -> anyhow::Result<Launch> {
        let commands = self.plan.commands(setting, port, &files.out.to_string_lossy());
        let secret_values = [commands.secret_values(), commands::inherited_secrets()].concat();
        let secrets = Secrets::new(secret_values.iter().flat_map(|value| value.lines()));
        Ok(Launch { server: self.plan.server_of(&commands)?, commands, files, secret_values, secrets })
    }

    fn attempt(&mut self, launch: &Launch) -> anyhow::Result<Attempt> {
        let Launch { commands, files, .. } = launch;
        let options = launch.server.as_ref().filter(|_| commands.client.is_none()).map(|(_, options)| options.clone());
        let server =
            commands.serve.as_ref().map(|serve| self.start(serve, &files.server, &files.server)).transpose()?;
        if let Some(fault) = self.wait_until_ready(launch, server)? {
            return Ok(Attempt { runs: Vec::new(), fault: Some(fault), options });
        }
        let runner = || commands.runner(&self.own_program, &files.out.to_string_lossy());
        let client = self.start(&commands.client.clone().unwrap_or_else(runner), &files.printed, &files.client)?;

        let mut died = None;
        let status = self.watch.until(self.plan.timeout, |children| {
            // A script may leave its server running and end.
            let death = server.and_then(|server| children.status(server)).filter(|status| !status.success());
            died = died.or(death.map(|status| (status, Instant::now())));
            let gives_up = died.is_some_and(|(_, when)| when.elapsed() > LAST_WORDS);
            children.status(client).map(Some).or(gives_up.then_some(None))
        })?;
        let read = output::read(files, self.plan.command.is_some() && !self.plan.uses("out"), &launch.secret_values);
        let (runs, unread) = read.map_or_else(|why| (Vec::new(), Some(why)), |runs| (runs, None));
        let has = |status| runs.iter().flat_map(|run| &run.measurements).any(|cell| cell.outcome.status() == status);
        let is_whole = match options {
            // Requests that failed have their own reasons. Our runner leaves cells out only when the server is gone.
            Some(_) => !runs.is_empty() && !has(Status::NotRun),
            None => !runs.is_empty() && status.flatten().is_some_and(|status| status.success()),
        };
        let is_sound = is_whole && !has(Status::Failed) && !has(Status::Partial);
        let server_log = server.map(|_| files.server.as_path());
        let fault = match (died, status.flatten()) {
            _ if is_sound => None,
            (Some((status, _)), _) => Some(launch.death(&files.server, status, Failure::Crashed)),
            (None, None) => Some(launch.fault(server_log.unwrap_or(&files.client), Failure::TimedOut, None)),
            (None, Some(status)) => match server_log.filter(|log| is_fatal(&logs::end_of(log))) {
                Some(log) => Some(launch.fault(log, Failure::Crashed, None)),
                None if is_whole && runs.iter().any(has_figures) => None,
                // A launch without any figure may be the machine's fault, whatever the client made of it.
                None if is_whole => Some(launch.fault(server_log.unwrap_or(&files.client), Failure::NoResult, None)),
                None if status.success() => Some(launch.fault(&files.client, Failure::NoResult, unread)),
                None if runs.is_empty() => Some(launch.death(&files.client, status, Failure::NoResult)),
                None => Some(launch.death(&files.client, status, Failure::Crashed)),
            },
        };
        Ok(Attempt { runs, fault, options })
    }

    fn start(&mut self, command: &Command, stdout: &Path, stderr: &Path) -> anyhow::Result<Started> {
        let mut process = command.to_run(&self.plan.folder)?;
        process.stdin(Stdio::null()).stdout(logs::append_to(stdout)?).stderr(logs::append_to(stderr)?);
        let program = Text::new(&process.get_program().to_string_lossy());
        self.watch.start(process).with_context(|| format!("cannot start {program}"))
    }

    fn wait_until_ready(&mut self, launch: &Launch, server: Option<Started>) -> anyhow::Result<Option<Fault>> {
        let Some((connection, options)) = &launch.server else { return Ok(None) };
        let log = &launch.files.server;
        let mut ready = pin!(runner::until_ready(connection, options));
        let runtime = self.watch.runtime.handle().clone();
        let outcome = self.watch.until(self.plan.ready_timeout, |children| {
            match server.and_then(|server| children.status(server)) {
                Some(status) if !status.success() => {
                    return Some(Err(launch.death(log, status, Failure::CouldNotLoad)));
                }
                // Only a plan with `stop` can end a server that is not among our processes, as after `docker run -d`.
                Some(_) if launch.commands.stop.is_none() && children.running().is_empty() => {
                    let hint = "the command ended. If it leaves a server running elsewhere, add `stop`";
                    return Some(Err(launch.fault(log, Failure::NoResult, Text::line(hint))));
                }
                _ => {}
            }
            let answer = runtime.block_on(async { tokio::time::timeout(watch::TICK, &mut ready).await }).ok()?;
            Some(answer.map_err(|said| launch.fault(log, Failure::NoResult, Some(launch.secrets.message(&said)))))
        })?;
        Ok(outcome.unwrap_or_else(|| Err(launch.fault(log, Failure::TimedOut, None))).err())
    }

    fn clean_up(&mut self, launch: &Launch, has_failed: bool) -> anyhow::Result<()> {
        self.watch.end_all();
        let recover = launch.commands.recover.as_ref().filter(|_| has_failed);
        for (key, command) in [("stop", launch.commands.stop.as_ref()), ("recover", recover)] {
            let Some(command) = command else { continue };
            let log = &launch.files.stop;
            let trouble = match self.start(command, log, log).map(|it| self.watch.outlast(it, MENDING_TIMEOUT)) {
                // `docker stop` fails where the container has ended by itself.
                Ok(Some(status)) if status.success() || key == "stop" => None,
                Ok(Some(_)) => Some(format!("`{key}` failed; see {}", log.display())),
                Ok(None) => Some(format!("`{key}` did not end, and was stopped")),
                Err(error) => Some(format!("`{key}`: {error:#}")),
            };
            self.warnings.extend(trouble);
            self.watch.end_all();
        }
        launch.files.tidy(&launch.secrets);
        self.watch.finish(FREED_WITHIN)
    }

    fn wait_until_free(&mut self, launch: &Launch, before: &GpuMemory) -> anyhow::Result<()> {
        let (began, is_ours) = (Instant::now(), launch.commands.serve.is_some());
        let patience = match (is_ours, &launch.server) {
            (true, _) => FREED_WITHIN,
            (false, Some(_)) => return Ok(()),
            (false, None) => COMMAND_FREES_WITHIN,
        };
        loop {
            let (now, is_late) = (before.again(), began.elapsed() > patience);
            let held = match self.taken_address(launch)? {
                Some(address) => Some(format!("the port of {address}")),
                None => now
                    .fuller_than(before, if is_late { HELD_MEMORY } else { STRAY_MEMORY })
                    .map(|gpu| format!("the memory of GPU {gpu}")),
            };
            self.gpu_memory = Some(now);
            let Some(held) = held else { return Ok(()) };
            if is_late {
                ensure!(
                    !is_ours,
                    "{held} is still in use {} s after the server ended. If a container holds it, add `stop` to the plan",
                    patience.as_secs()
                );
                return Ok(());
            }
            self.watch.until(FREED_CHECK_EVERY, |_| None::<()>)?;
        }
    }

    /// Where the plan starts a server, whatever answers at its address beforehand would be measured in its place.
    fn taken_address(&self, launch: &Launch) -> anyhow::Result<Option<String>> {
        match launch.server.as_ref().filter(|_| launch.commands.serve.is_some()) {
            Some((connection, _)) => self.watch.runtime.block_on(runner::taken_address(connection)),
            None => Ok(None),
        }
    }
}

/// Whether a server that still runs has lost its engine.
fn is_fatal(log: &str) -> bool {
    matches!(Failure::in_log(log), Some(Failure::OutOfMemory | Failure::DeviceLost))
}
