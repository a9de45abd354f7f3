//! One setting as the words to run, and as what may be shown and saved of them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use xxhash_rust::xxh3::xxh3_64;

use super::plan::Plan;
use super::space::{Setting, TEST};
use super::template::{self, Filling, Fillings, at_home, placeholder};
use crate::model::{self, Text, engine, human};
use crate::runner::{Connection, Options, Secrets, UNMISTAKABLE_LENGTH};

/// Reads the arguments of `speedmatrix run`.
pub type ReadRunOptions = fn(&[String]) -> anyhow::Result<(Connection, Options)>;

/// A launch has a port and a file of its own, which say nothing about a setting. What is shown has these.
const SHOWN_PORT: u16 = 8080;
const SHOWN_OUT: &str = "result.json";
const KEY_VARIABLE: &str = "SPEEDMATRIX_API_KEY";

/// Any variables, the program and its arguments, as on a shell's line. `~` is still in them.
#[derive(Clone)]
pub struct Command(Vec<String>);

pub struct Commands {
    pub serve: Option<Command>,
    /// `None` leaves the measuring to our runner.
    pub client: Option<Command>,
    pub stop: Option<Command>,
    pub recover: Option<Command>,
    /// Empty if the plan has no server.
    pub run_arguments: Vec<String>,
    api_key: Option<String>,
}

/// What a result says of its setting, and what tells it from any other. None of it depends on a secret.
#[derive(Clone)]
pub struct Described {
    /// Keys and values, without the test.
    pub params: Vec<(String, String)>,
    test: Option<String>,
    pub launch_command: Option<Text>,
    /// Equal for all tests and rounds of a setting.
    pub series: String,
    of_test: String,
}

impl Command {
    pub fn words(&self) -> &[String] {
        &self.0
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map_while(|word| template::variable(word))
    }

    pub fn until_arguments(&self) -> &[String] {
        self.0.get(..=self.variables().count()).unwrap_or(&self.0)
    }

    /// Found as a shell in `folder` would find it.
    pub fn program(&self, folder: &Path) -> anyhow::Result<PathBuf> {
        let typed = self.0.get(self.variables().count()).context("it has no program")?;
        let name = at_home(typed);
        let own_path = self.variables().filter(|(name, _)| *name == "PATH").last();
        let path = own_path.map(|(_, path)| OsString::from(at_home(path))).or_else(|| std::env::var_os("PATH"));
        let (places, remedy) = match name.contains(std::path::is_separator) {
            true => (vec![PathBuf::new()], "Paths are from the plan's folder, and it must be executable"),
            false => (std::env::split_paths(&path.unwrap_or_default()).collect(), "Install it, or write its path"),
        };
        let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
        let names: Vec<String> = endings.iter().map(|ending| format!("{name}{ending}")).collect();
        let mut files = places.iter().flat_map(|place| names.iter().map(move |name| folder.join(place).join(name)));
        files
            .find(|file| is_executable(file))
            .with_context(|| format!("there is no program {}. {remedy}", Text::new(typed)))
    }

    pub fn to_run(&self, folder: &Path) -> anyhow::Result<std::process::Command> {
        let mut command = std::process::Command::new(self.program(folder)?);
        command.envs(self.variables().map(|(name, value)| (name, at_home(value)))).current_dir(folder);
        command.args(self.0[self.until_arguments().len()..].iter().map(|word| at_home(word)));
        Ok(command)
    }

    /// To paste into a shell.
    fn shown(&self, secrets: &Secrets) -> Option<Text> {
        let words: Vec<String> = self.0.iter().map(|word| human::shell_word(&secrets.remove_from(word))).collect();
        Text::block(&words.join(" "))
    }

    fn secrets(&self) -> Vec<String> {
        // Without spaces and quotes, the value of a secret's flag ends where its word does, whatever it holds.
        let plain = |(place, word): (usize, &String)| {
            let follows_c = place > 0 && matches!(self.0[place - 1].as_str(), "-c" | "-lc" | "-ec");
            let is_document = word.starts_with(['{', '[']) || (follows_c && word.contains(char::is_whitespace));
            let keeps = |byte: u8| !is_document && (byte.is_ascii_alphanumeric() || b"-_=:/.@?+".contains(&byte));
            word.bytes().map(|byte| if keeps(byte) { char::from(byte) } else { 'x' }).collect::<String>()
        };
        let (line, plain) = (self.0.join(" "), self.0.iter().enumerate().map(plain).collect::<Vec<_>>().join(" "));
        let by_position = model::secrets_in(&plain).into_iter().filter_map(|span| line.get(span));
        let within_words = self.0.iter().flat_map(|word| {
            model::secrets_in(word).into_iter().filter_map(|span| Some(word.get(span)?.trim_matches(['"', '\''])))
        });
        by_position.chain(within_words).map(String::from).collect()
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(file: &Path) -> bool {
    file.is_file()
}

impl Commands {
    /// With the plan's key for each.
    pub fn each(&self) -> impl Iterator<Item = (&'static str, &Command)> {
        let all = [("serve", &self.serve), ("command", &self.client), ("stop", &self.stop), ("recover", &self.recover)];
        all.into_iter().filter_map(|(key, command)| Some((key, command.as_ref()?)))
    }

    /// `speedmatrix run` with the options of `[run]`. Its key is in a variable, where other users cannot see it.
    pub fn runner(&self, program: &str, out: &str) -> Command {
        let key = self.api_key.iter().map(|key| format!("{KEY_VARIABLE}={key}"));
        let words = [program.into(), "run".into()].into_iter().chain(self.run_arguments.iter().cloned());
        Command(key.chain(words).chain(["--out".into(), out.into()]).collect())
    }

    /// Those in the commands and their variables, the longest first so that none is removed by halves.
    pub fn secret_values(&self) -> Vec<String> {
        let runner = self.runner("speedmatrix", SHOWN_OUT);
        let mut values: Vec<String> =
            self.each().map(|(_, command)| command).chain([&runner]).flat_map(Command::secrets).collect();
        let headers = self.run_arguments.windows(2).filter(|pair| pair[0] == "--header");
        values.extend(headers.filter_map(|pair| Some(pair[1].split_once(':')?.1.trim().to_owned())));
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        values
    }

    fn secrets(&self) -> Secrets {
        Secrets::new(self.secret_values().iter().map(String::as_str))
    }
}

/// The secrets in our own environment, which every command inherits and may print.
pub fn inherited_secrets() -> Vec<String> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let secret =
        variables.filter(|(name, value)| value.len() >= UNMISTAKABLE_LENGTH && model::is_secret_option(name, value));
    secret.map(|(_, value)| value).collect()
}

impl Plan {
    pub(super) fn commands(&self, setting: &Setting, port: u16, out: &str) -> Commands {
        self.commands_with(self.command.as_deref(), self.fillings(setting), port, out)
    }

    pub(super) fn sample_commands(&self, setting: &Setting) -> Commands {
        self.commands(setting, SHOWN_PORT, SHOWN_OUT)
    }

    /// How to reach the server and what to ask of it, if the plan has one.
    pub(super) fn server_of(&self, commands: &Commands) -> anyhow::Result<Option<(Connection, Options)>> {
        if commands.run_arguments.is_empty() {
            return Ok(None);
        }
        let mut arguments = commands.run_arguments.clone();
        for place in 1..arguments.len() {
            if ["--prompts", "--ca-cert"].contains(&arguments[place - 1].as_str()) {
                arguments[place] = self.folder.join(at_home(&arguments[place])).to_string_lossy().into();
            }
        }
        let refusal = |error| anyhow!("[run]: {}", Text::new(&commands.secrets().remove_from(&format!("{error:#}"))));
        let (mut connection, options) = (self.read_run_options)(&arguments).map_err(refusal)?;
        connection.api_key = commands.api_key.clone().or(connection.api_key);
        connection.check()?;
        Ok(Some((connection, options)))
    }

    /// The server's and the client's.
    pub(super) fn shown_commands(&self, setting: &Setting) -> Vec<String> {
        let commands = self.sample_commands(setting);
        let client = commands.client.clone().unwrap_or_else(|| commands.runner("speedmatrix", SHOWN_OUT));
        let secrets = commands.secrets();
        commands
            .serve
            .iter()
            .chain([&client])
            .filter_map(|command| Some(command.shown(&secrets)?.to_string()))
            .collect()
    }

    pub(super) fn describe(&self, setting: &Setting) -> Described {
        let (commands, untested) = (self.sample_commands(setting), self.without_test(setting));
        let secrets = commands.secrets();
        let values = self.space.choices(setting).map(|(key, choice)| {
            let value = Text::value_of(key, &secrets.remove_from(&choice.name));
            (key.to_owned(), value.map(|value| value.to_string()).unwrap_or_default())
        });
        let (mut test, params): (Vec<_>, Vec<_>) = values.partition(|(key, _)| key == TEST);
        let fingerprint_of = |commands: &Commands| {
            let mut sorted = params.clone();
            sorted.sort_unstable();
            let words = commands.serve.iter().chain(&commands.client).flat_map(Command::words);
            let options = commands.run_arguments.split(|word| word == "--timeout");
            // How long to wait changes no figure.
            let options = options.enumerate().flat_map(|(place, words)| words.iter().skip(place.min(1)));
            let words = words.chain(options).map(|word| secrets.remove_from(word));
            fingerprint(sorted.into_iter().flat_map(<[String; 2]>::from).chain(words))
        };
        let is_given = self.run.iter().any(|option| option.flag == "launch-command");
        let launched = commands.serve.as_ref().or(untested.client.as_ref()).filter(|_| !is_given);
        Described {
            launch_command: launched.and_then(|command| command.shown(&secrets)),
            series: fingerprint_of(&untested),
            of_test: fingerprint_of(&commands),
            test: test.pop().map(|(_, name)| name),
            params,
        }
    }

    fn fillings(&self, setting: &Setting) -> Fillings<'_> {
        let keys = self.space.keys.iter().zip(&setting.0);
        keys.map(|(key, choice)| (key.name.as_str(), &key.choices[*choice].filling)).collect()
    }

    /// A command's flags become parameters, so the words that choose the test are left out of the one that is saved.
    fn without_test(&self, setting: &Setting) -> Commands {
        let (mut fillings, test) = (self.fillings(setting), placeholder(TEST));
        let nothing = Filling::Named { text: String::new(), words: Vec::new() };
        let mut words = self.command.clone();
        if let (Some(Filling::Value(value)), Some(words)) = (fillings.get(TEST), &mut words) {
            while let Some(place) = words.iter().position(|word| word.contains(&test) && !word.contains(' ')) {
                let is_flag = words.remove(place).replace(&test, value).starts_with('-');
                if !is_flag && place > 0 && words[place - 1].starts_with('-') {
                    words.remove(place - 1);
                }
            }
        }
        fillings.entry(TEST).and_modify(|filling| *filling = &nothing);
        self.commands_with(words.as_deref(), fillings, SHOWN_PORT, SHOWN_OUT)
    }

    fn commands_with(&self, client: Option<&[String]>, fillings: Fillings, port: u16, out: &str) -> Commands {
        let mut fillings: Fillings = fillings;
        let [port, out] = [port.to_string(), out.into()].map(Filling::Value);
        fillings.extend([("port", &port), ("out", &out)]);
        let address = self.url.as_deref().or(self.serve.as_ref().map(|_| "http://127.0.0.1:{port}"));
        let address = address.map(|url| template::fill(url, &fillings));
        let url = Filling::Value(address.clone().unwrap_or_default());
        fillings.insert("url", &url);

        let fill = |text: &String| template::fill(text, &fillings);
        let mut variables: Vec<String> =
            self.env.iter().map(|(name, value)| format!("{name}={}", fill(value))).collect();
        variables.sort_unstable();
        let command = |words: &[String]| Command([variables.clone(), template::fill_words(words, &fillings)].concat());
        let (keys, options): (Vec<_>, Vec<_>) = self.run.iter().partition(|option| option.flag == "api-key");
        let options = options.iter().flat_map(|it| [Some(format!("--{}", it.flag)), it.value.as_ref().map(fill)]);
        let arguments = address.map(|url| ["--url".into(), url].into_iter().chain(options.flatten()).collect());
        let in_env = self.env.iter().find(|(name, _)| name == KEY_VARIABLE).map(|(_, key)| key);
        Commands {
            serve: self.serve.as_deref().map(command),
            client: client.map(command),
            stop: self.stop.as_deref().map(command),
            recover: self.recover.as_deref().map(command),
            run_arguments: arguments.unwrap_or_default(),
            api_key: keys.first().and_then(|key| key.value.as_ref()).or(in_env).map(fill),
        }
    }
}

impl Described {
    /// `n_ubatch=512 flash_attn=on`
    pub fn label(&self) -> String {
        let test = self.test.as_ref().map(|test| format!("{TEST}={test}"));
        let label = self.label_of(|_| true).into_iter().chain(test).collect::<Vec<_>>().join(" ");
        if label.is_empty() { "the only setting".into() } else { label }
    }

    /// `None` if no key is chosen.
    pub fn label_of(&self, is_chosen: impl Fn(&str) -> bool) -> Option<String> {
        let chosen = self.params.iter().filter(|(key, _)| is_chosen(key));
        let pairs: Vec<String> = chosen.map(|(key, value)| format!("{key}={}", short(key, value))).collect();
        (!pairs.is_empty()).then(|| pairs.join(" "))
    }

    /// What its files are called, in words that any system allows.
    pub fn file_stem(&self) -> String {
        const LONGEST: usize = 120;
        let word = |text: &str| {
            let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
            parts.map(|part| part.trim_matches('.')).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
        };
        let pair = |(key, value): &(String, String)| match key.as_str() {
            "model" => word(short(key, value)),
            _ => word(&format!("{key} {}", short(key, value))),
        };
        let stem: String = self.params.iter().map(pair).collect::<Vec<_>>().join("_").chars().take(LONGEST).collect();
        if stem.is_empty() { "result".into() } else { stem }
    }

    /// Names one launch. The closing turns of a search count only for the setting that they are taken `against`.
    pub fn trial(&self, round: u32, against: Option<&Self>) -> String {
        let against = against.map(|other| other.series.clone());
        fingerprint([self.of_test.clone(), round.to_string()].into_iter().chain(self.test.clone()).chain(against))
    }
}

/// The weights without their folders.
fn short<'a>(key: &str, value: &'a str) -> &'a str {
    if key == "model" || value.ends_with(".gguf") { engine::gguf_name(value) } else { value }
}

fn fingerprint(words: impl Iterator<Item = String>) -> String {
    format!("{:016x}", xxh3_64(words.collect::<Vec<_>>().join("\0").as_bytes()))
}
