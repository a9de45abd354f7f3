//! Whether the lines between two tables may tell of another setup. They are compared, never understood or shown.

use std::rc::Rc;

use crate::formats::words::is_among;

const MOST_BYTES: usize = 256 << 10;

/// These say that results follow, or which of their cells, but not what was tested.
const COMMON_WORDS: &str = "a aggregate and at avg average batch bench benchmark benchmarking benchmarks burst c \
    client command commands conc concurrency concurrent context ctx data decode details e2e example expected for \
    format full generation high in itl latency llama-batched-bench llama-bench llama-benchy llama-sweep-bench log \
    logs low matrices matrix max md medium ms numbers of output outputs per per-request performance pp prefill \
    printing processing prompt qps rate raw req request requests result results rps run running runs s seconds \
    serving speed summary sustained t table test testing tests text tg the throughput tok token tokens total ttft \
    users with";

/// The value after one of these places a cell, or differs by chance.
const BEFORE_A_CELL: &str = "c conc concurrency max_concurrency num_prompts rate request_rate qps rps context ctx \
    depth input_len random_input_len seed pid result_filename output_file request_id_prefix -p --n_prompt -n --n_gen \
    -d --n_depth -pg -npp -npl";
const AFTER_A_CELL: &str = "concurrent users clients requests req qps rps";

/// How the lines start in which a benchmark reports its progress.
#[rustfmt::skip]
const CHATTER: [&str; 20] = [
    "output tokens", "average concurrency", "completed requests", "concurrency ratio", "endpoint is",
    "generated tokens", "input token", "measurement duration", "minimum concurrency", "output throughput",
    "output token throughput", "peak concurrency", "peak output throughput", "running warmup", "sampling input_len",
    "server ready",
    "starting initial single", "starting main benchmark", "steady-state result", "warmup completed",
];

#[derive(Clone, Default)]
pub struct Between {
    /// Since the last table.
    lines: String,
    has_unknown: bool,
    /// Those above the last table that told of another setup.
    earlier: Rc<str>,
    /// Counts the setups that the text may have told of.
    pub serial: usize,
}

impl Between {
    pub fn read(&mut self, line: &str) {
        self.has_unknown |= self.lines.len() + line.len() > MOST_BYTES;
        if !self.has_unknown {
            self.lines.extend([line, "\n"]);
        }
    }

    /// For lines that turn out to lie within a result.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.has_unknown = false;
    }

    /// For text that was not read, or may not be kept.
    pub fn add_unknown(&mut self) {
        self.has_unknown = true;
    }

    /// At the start of a table. It has the last one's setup only if nothing was said, or just what was said before.
    pub fn tells_of_another(&mut self) -> bool {
        let lines = std::mem::take(&mut self.lines);
        let mut earlier = self.earlier.lines().rev().filter_map(gist);
        let is_new = std::mem::take(&mut self.has_unknown)
            || lines.lines().rev().filter_map(gist).any(|line| earlier.next() != Some(line));
        if is_new {
            (self.earlier, self.serial) = (lines.into(), self.serial + 1);
        }
        is_new
    }
}

/// The words of a line, without those that only report progress or announce a cell.
fn gist(line: &str) -> Option<String> {
    let lower = line.to_lowercase();
    let message = lower.rsplit("] ").next()?.trim_start_matches(['=', ' ', '#']);
    if lower.contains("%|") || CHATTER.iter().any(|start| message.starts_with(start)) {
        return None;
    }
    let words = lower.split(|c: char| !c.is_alphanumeric() && !"-_.:".contains(c));
    let words: Vec<&str> = words.map(|word| word.trim_matches(['.', ':'])).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let names_cell = |word: &str| {
        let (dashes, name) = word.split_at(word.len() - word.trim_start_matches('-').len());
        let name = name.replace('-', "_");
        // Alone, `-c` is the size of a server's cache.
        (word != "-c" && is_among(&name, BEFORE_A_CELL))
            || is_among(&format!("{dashes}{name}"), BEFORE_A_CELL)
            || (lower.contains("mlx_lm") && is_among(&name, "b batch_size prompt_tokens"))
    };
    let (mut said, mut rest) = (String::new(), &words[..]);
    while let [word, later @ ..] = rest {
        rest = later;
        let next = later.first().copied().unwrap_or_default();
        let is_clock = is_number(word) && (word.contains(':') || word.starts_with("0x"));
        if names_cell(word) && (is_number(next) || word.contains(['-', '_'])) {
            rest = later.get(1..).unwrap_or_default();
        } else if !(is_clock || is_common_word(word) || (is_number(word) && is_among(next, AFTER_A_CELL))) {
            said = said + word + " ";
        }
    }
    (!said.is_empty()).then_some(said)
}

fn is_common_word(word: &str) -> bool {
    let is_load = word.strip_prefix('c').is_some_and(|load| load.parse::<u16>().is_ok());
    is_load || !word.contains(char::is_alphanumeric) || is_among(word, COMMON_WORDS)
}

/// The words of a title that may say what was tested, in lower case.
pub fn naming_words(title: &str) -> Vec<String> {
    let title = title.to_lowercase();
    let mut words = title.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '.').peekable();
    // Chapters are numbered as `5.1.2` or `3.`.
    words.next_if(|word| !word.contains(char::is_alphabetic) && (word.ends_with('.') || word.matches('.').count() > 1));
    let words = words.map(|word| word.trim_matches(['-', '.']));
    words.filter(|word| !word.is_empty() && !is_among(word, COMMON_WORDS)).map(String::from).collect()
}
