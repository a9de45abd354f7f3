//! The command above a result, as typed or as Python echoes it. It may hold keys and hosts, so callers ask for options
//! by name.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Program {
    /// One of llama.cpp's own benchmarks.
    LlamaCpp,
    Benchy,
    Serving,
    Ollama,
    LlamaCli,
    LlamaServer,
    MlxBenchmark,
    MlxGenerate,
    Throughput,
}

const PROGRAMS: [(&str, Program); 18] = [
    ("llama-benchy", Program::Benchy),
    ("llama-bench", Program::LlamaCpp),
    ("batched-bench", Program::LlamaCpp),
    ("sweep-bench", Program::LlamaCpp),
    ("bench serve", Program::Serving),
    ("benchmark_serving", Program::Serving),
    ("bench_serving", Program::Serving),
    ("sglang.benchmark.serving", Program::Serving),
    ("ollama run", Program::Ollama),
    ("llama-cli", Program::LlamaCli),
    ("llama-completion", Program::LlamaCli),
    ("llama-server", Program::LlamaServer),
    ("mlx_lm.benchmark", Program::MlxBenchmark),
    ("mlx_lm benchmark", Program::MlxBenchmark),
    ("mlx_lm.generate", Program::MlxGenerate),
    ("mlx_lm generate", Program::MlxGenerate),
    ("bench throughput", Program::Throughput),
    ("benchmark_throughput", Program::Throughput),
];
pub const UNFIT_COMMAND: &str =
    "the command above does not fit this result, and was not used. Give each result its own command, or none";
const MOST_WORDS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Command {
    pub program: Program,
    /// Whether the tool itself printed it.
    pub is_echo: bool,
    /// What follows the program's name.
    words: Vec<String>,
    /// The words of the commands before it that have no result yet. The next result may be of any of them.
    rivals: Vec<Vec<String>>,
    /// Whether the last line ended in a backslash.
    continues: bool,
}

impl Command {
    pub fn parse(line: &str) -> Option<Self> {
        let echo = || line.split_once("Namespace(").or_else(|| line.split_once("Args("));
        if let Some((_, fields)) = line.contains("num_prompts=").then(echo).flatten() {
            return Some(Self::of_fields(fields));
        }
        let (name, program) = PROGRAMS.iter().find(|(name, _)| line.contains(name))?;
        line.match_indices(name).take(3).find_map(|(at, _)| Self::of_arguments(*program, &line[at + name.len()..]))
    }

    /// From Python's `a=1, b='x'`.
    pub fn of_fields(fields: &str) -> Self {
        Self { is_echo: true, words: namespace(fields), ..Self::new(Program::Serving) }
    }

    fn new(program: Program) -> Self {
        Self { program, is_echo: false, words: Vec::new(), rivals: Vec::new(), continues: false }
    }

    /// For a command that comes before the `earlier` one has a result. Only what both say is then known.
    pub fn rival(&mut self, earlier: Self) {
        const MOST_RIVALS: usize = 64;
        if earlier.program == self.program && !earlier.is_echo && !self.is_echo && self.program != Program::Ollama {
            self.rivals = earlier.rivals;
            self.rivals.push(earlier.words);
            if self.rivals.len() > MOST_RIVALS {
                self.rivals = vec![Vec::new()];
            }
        }
    }

    fn of_arguments(program: Program, rest: &str) -> Option<Self> {
        // The name may go on, as in `.exe` or `==0.4.0`. A backtick ends a command that prose quotes.
        let rest = rest.split('`').next()?.trim_start_matches(|c: char| !c.is_whitespace());
        let mut command = Self::new(program);
        command.add(rest);
        let starts_well = |word: &String| (word.starts_with('-') && word.len() > 1) || program == Program::Ollama;
        command.words.first().map_or(command.continues, starts_well).then_some(command)
    }

    /// Takes the next line if it belongs to the command.
    pub fn continue_with(&mut self, line: &str) -> bool {
        let belongs = self.continues && !line.starts_with("```");
        self.continues = false;
        if belongs {
            self.add(line);
        }
        belongs
    }

    fn add(&mut self, line: &str) {
        self.continues = line.trim_end().ends_with('\\');
        let mut is_quoted = false;
        let words = line.trim_end().trim_end_matches('\\').split(|c: char| {
            is_quoted ^= c == '"' || c == '\'';
            !is_quoted && (c.is_whitespace() || c == '=')
        });
        let own = words.filter(|word| !word.is_empty()).take_while(|word| !word.starts_with(['|', '>', '&', ';', '#']));
        let room = MOST_WORDS.saturating_sub(self.words.len());
        self.words.extend(own.take(room).map(|word| word.trim_matches(['"', '\'', ';']).to_owned()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.rivals.iter().flatten().chain(&self.words).any(|word| is_option(word, name))
    }

    /// The value of an option that is given once, and not as a shell's variable or a placeholder.
    pub fn get(&self, name: &str) -> Option<&str> {
        let value = value_in(&self.words, name)?;
        self.rivals.iter().all(|rival| value_in(rival, name) == Some(value)).then_some(value)
    }

    /// For an option with several spellings.
    pub fn get_any(&self, names: &[&str]) -> Option<&str> {
        let mut given = names.iter().filter(|name| self.has(name));
        self.get(given.next()?).filter(|_| given.next().is_none())
    }

    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// The first word that is no option or the value of one.
    pub fn operand(&self, options_with_values: &[&str]) -> Option<&str> {
        let takes_value = |word: &str| options_with_values.iter().any(|name| is_option(word, name));
        let before = [""].into_iter().chain(self.words.iter().map(String::as_str));
        let (word, _) =
            self.words.iter().zip(before).find(|(word, before)| !word.starts_with('-') && !takes_value(before))?;
        Some(word.as_str()).filter(|word| is_literal(word))
    }
}

fn value_in<'a>(words: &'a [String], name: &str) -> Option<&'a str> {
    let mut values = words.windows(2).filter(|pair| is_option(&pair[0], name)).map(|pair| pair[1].as_str());
    let value = values.next().filter(|value| is_literal(value))?;
    values.all(|other| other == value).then_some(value)
}

/// Whether a shell was given a command here.
pub fn is_prompt(line: &str) -> bool {
    let is_login = |(before, _): (&str, &str)| before.contains('@') && before.split(' ').count() <= 3;
    ["$ ", "./", ".\\", "❯ ", "➜ ", "PS "].iter().any(|start| line.starts_with(start))
        || ["$ ", "# ", "% "].iter().filter_map(|sign| line.split_once(sign)).any(is_login)
}

/// Whether the line tells that a command has ended without a result.
pub fn is_failure(lower: &str) -> bool {
    const SIGNS: [&str; 6] =
        ["error: ", "failed to load model", "command not found", "segmentation fault", "core dumped", "^c"];
    SIGNS.iter().any(|sign| lower.contains(sign)) || lower.ends_with("killed") || lower.ends_with("or directory")
}

/// `--max-concurrency` is `max_concurrency`.
fn is_option(word: &str, name: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').replace('-', "_") == name
}

fn is_literal(value: &str) -> bool {
    !value.is_empty() && !value.starts_with('-') && !value.contains(['$', '<', '{', '%', '*'])
}

/// `a=1, b='x', c=None)` as the words `--a 1 --b x`.
fn namespace(fields: &str) -> Vec<String> {
    let (mut depth, mut is_quoted) = (0i32, false);
    let fields = fields.trim_end().trim_end_matches(')').split(|c| {
        is_quoted ^= c == '\'';
        if !is_quoted {
            depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        }
        c == ',' && depth <= 0 && !is_quoted
    });
    let given = fields.filter_map(|field| field.trim().split_once('=')).filter(|(_, value)| *value != "None");
    given.flat_map(|(name, value)| [format!("--{name}"), value.trim_matches('\'').into()]).take(MOST_WORDS).collect()
}
