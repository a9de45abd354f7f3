//! Which words of a name say what cell a file holds, rather than what setup.
//!
//! A label that can mean only one thing (`conc8`) is believed. One that can mean several (`c8`, `ctx4096`), and a
//! number without a label, count only if the file's own figures agree. Everything else is setup.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::{Load, Phase, Run, Text, key};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Load,
    /// Of the input. Output lengths are setup.
    Length,
    /// How many were sent, which people raise with the load.
    Requests,
    Date,
    /// `run2`: the same again.
    Repeat,
    /// `trial2`, `007`: a repeat in a file's name, but folders are numbered like this when settings are tuned.
    Counter,
    Phase,
}

pub struct Mark {
    pub kind: Kind,
    pub span: Range<usize>,
    pub number: Option<f64>,
}

/// Whether a file's figures bear out a number in its name.
type Check = fn(&Run, f64) -> bool;

/// Labels in front of a number, their words joined by `_`. The longest that fits is taken.
const BEFORE: &[(&str, Kind, Option<Check>)] = &[
    ("conc concurrency concurrent max_concurrency max_conc maxconc maxconcurrency", Kind::Load, None),
    ("qps rps request_rate req_rate requestrate", Kind::Load, None),
    ("c cc con mc u user users client clients par parallel np b bs batch batch_size", Kind::Load, Some(is_at_once)),
    ("r rr rate", Kind::Load, Some(is_rate)),
    ("isl input_len inputlen input_length input_tokens random_input_len prompt_len", Kind::Length, None),
    ("in input", Kind::Length, Some(is_roughly_length)),
    ("i il p pp prompt ctx context len seq seq_len d depth", Kind::Length, Some(is_length)),
    ("num_prompts numprompts num_requests request_count", Kind::Requests, None),
    ("n np num number prompts req reqs requests", Kind::Requests, Some(is_request_count)),
    ("run rerun rep repeat retry attempt run_number", Kind::Repeat, Some(is_small)),
    ("trial iter iteration round take try", Kind::Counter, Some(is_small)),
];

/// Labels behind a number.
const AFTER: &[(&str, Kind, Option<Check>)] = &[
    ("qps rps", Kind::Load, Some(is_rate)),
    ("c conc concurrent concurrency u user users client clients", Kind::Load, Some(is_at_once)),
    ("in input isl ctx context tok tokens", Kind::Length, Some(is_length)),
    ("prompts req reqs requests", Kind::Requests, Some(is_request_count)),
];

/// A number beside one of these is setup, even if it happens to equal the load or the length.
const SETUP_WORDS: &str = "tp pp dp ep cp dcp gpu gpus node nodes card cards replica replicas worker workers x v \
    version rtx gtx rx pro ada cuda rocm mtp spec draft eagle k seqs threads t ub ubatch chunk block size len model \
    max bit bits fp int q w watts out output osl o tg gen seed ngl";

/// A run of letters, or a number.
struct Word {
    /// In lower case.
    text: String,
    span: Range<usize>,
    /// With `k` multiplied out.
    number: Option<f64>,
}

/// `known` is what the rest of the path has named already.
pub fn find(name: &str, run: &Run, known: &[Mark]) -> Vec<Mark> {
    let words = words(name);
    let model = run
        .setup
        .text(key::MODEL)
        .map(Text::as_str)
        .or(run.setup.text(key::SERVED_MODEL).map(Text::as_str))
        .map(self::words)
        .unwrap_or_default();
    let mut finder = Finder { name, words: &words, model: &model, run, marks: dates(name) };
    for at in 0..words.len() {
        finder.take(finder.labelled(at));
    }
    for at in 0..words.len() {
        finder.take(finder.unlabelled(at, known));
    }
    finder.marks
}

/// Words that say how the run was tested: its length in `longctx32768`, the end of a range as in `512-32768`, and
/// llama-bench's repetitions in `r20`. Unlike marks, they do not make files one run.
pub fn test_words(name: &str, run: &Run, marks: &[Mark]) -> Vec<(Kind, Range<usize>)> {
    // A prompt that is timed at that depth adds to it.
    let is_own = |length: f64| lengths(run).any(|own| (0.88 * length..=1.5 * length).contains(&own));
    let is_llama_bench = run.setup.text(key::TOOL).is_some_and(|tool| tool.as_str() == "llama-bench");
    let is_whole = |span: &Range<usize>| {
        !name[..span.start].ends_with(char::is_alphanumeric) && !name[span.end..].starts_with(char::is_alphanumeric)
    };
    let is_in_model = |word: &str| run.setup.text(key::MODEL).is_some_and(|model| model.to_lowercase().contains(word));
    let kind = |pair: &[Word]| {
        let (label, number, span) = (&pair[0], pair[1].number?, pair[0].span.start..pair[1].span.end);
        let starts_range = |mark: &Mark| mark.kind == Kind::Length && mark.span.end == label.span.end;
        match label.number {
            Some(first) => (first < number && marks.iter().any(starts_range) && is_asked_length(run, number))
                .then(|| (Kind::Length, pair[1].span.clone())),
            // A capital is that of a model or a quantization: `DeepSeek-R1`, `Q4_K_R4`.
            None if &name[label.span.clone()] == "r" => {
                (is_llama_bench && number <= 100.0 && is_whole(&span) && !is_in_model(&name[span.clone()]))
                    .then_some((Kind::Requests, span))
            }
            None => (is_context_label(&label.text) && is_own(number)).then_some((Kind::Length, span)),
        }
    };
    words(name).windows(2).filter_map(kind).collect()
}

/// llama-bench's name for the test of a run that only decodes, such as `tg128`.
pub fn output_words(name: &str, run: &Run) -> Vec<Range<usize>> {
    let only_decodes = run.measurements.iter().all(|measurement| measurement.phase == Phase::Decode);
    let own = run.setup.get(key::OUTPUT_TOKENS).filter(|_| only_decodes).map(|tokens| tokens.0 as f64);
    let words = labelled_numbers(name).into_iter().filter(|(label, number, _)| label == "tg" && own == Some(*number));
    words.map(|(_, _, span)| span).collect()
}

/// For a file that has no figures to bear them out: the words of its path that give a length or a phase, in lower
/// case, and the length. `is_length` knows such words from other files.
pub fn lengths_in(path: &str, is_length: impl Fn(&str) -> bool) -> (Vec<String>, Option<u64>) {
    let mut found = labelled_numbers(path);
    found.extend(words(path).into_iter().map(|word| (String::new(), word.number.unwrap_or(0.0), word.span)));
    let mut taken_to = 0;
    found.sort_by_key(|(_, _, span)| span.start);
    found.retain(|(label, number, span)| {
        let is_plain = is_context_label(label) || (*number >= 256.0 && is_among(label, "ctx context d depth isl pp"));
        let is_it = span.start >= taken_to && (is_plain || is_length(&path[span.clone()].to_lowercase()));
        taken_to = if is_it { span.end } else { taken_to };
        is_it
    });
    let mut texts: Vec<String> = found.iter().map(|(_, _, span)| path[span.clone()].to_lowercase()).collect();
    texts.sort();
    (texts, found.iter().map(|(_, number, _)| *number as u64).max().filter(|length| *length > 0))
}

/// A bare `ctx` is a mark, and `maxctx` a server's limit.
fn is_context_label(label: &str) -> bool {
    label.ends_with("ctx") && label != "ctx" && !label.starts_with("max")
}

fn labelled_numbers(name: &str) -> Vec<(String, f64, Range<usize>)> {
    let pair = |pair: &[Word]| Some((pair[0].text.clone(), pair[1].number?, pair[0].span.start..pair[1].span.end));
    words(name).windows(2).filter(|pair| pair[0].number.is_none()).filter_map(pair).collect()
}

pub fn numbers(name: &str) -> impl Iterator<Item = f64> {
    words(name).into_iter().filter_map(|word| word.number)
}

struct Finder<'a> {
    name: &'a str,
    words: &'a [Word],
    model: &'a [Word],
    run: &'a Run,
    marks: Vec<Mark>,
}

impl Finder<'_> {
    fn take(&mut self, found: Option<(Kind, Range<usize>)>) {
        if let Some((kind, words)) = found {
            let (first, last) = (&self.words[words.start], &self.words[words.end - 1]);
            self.marks.push(Mark { kind, span: first.span.start..last.span.end, number: last.number.or(first.number) });
        }
    }

    fn labelled(&self, at: usize) -> Option<(Kind, Range<usize>)> {
        let number = self.words[at].number?;
        let before = (1..=at.min(3)).rev().map(|count| (BEFORE, at - count..at, at - count..at + 1));
        let after = (at + 1 < self.words.len()).then_some((AFTER, at + 1..at + 2, at..at + 2));
        before.chain(after).find_map(|(rules, label, whole)| {
            let label = self.words[label].iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("_");
            let (_, kind, _) = rules.iter().find(|(labels, _, check)| {
                is_among(&label, labels) && check.is_none_or(|check| check(self.run, number))
            })?;
            (self.is_free(&whole) && self.starts_phrase(whole.start) && self.ends_phrase(whole.end - 1))
                .then_some((*kind, whole))
        })
    }

    fn unlabelled(&self, at: usize, known: &[Mark]) -> Option<(Kind, Range<usize>)> {
        let word = &self.words[at];
        if !self.is_free(&(at..at + 1)) || self.touches_previous(at) {
            return None;
        }
        let stands_alone = !self.touches_previous(at + 1);
        let Some(number) = word.number else {
            let is_only = |phase| self.run.measurements.iter().all(|measurement| measurement.phase == phase);
            return match word.text.as_str() {
                "prefill" | "pp" if stands_alone && is_only(Phase::Prefill) => Some((Kind::Phase, at..at + 1)),
                "decode" | "generation" | "tg" if stands_alone && is_only(Phase::Decode) => {
                    Some((Kind::Phase, at..at + 1))
                }
                "rerun" | "retry" if stands_alone => Some((Kind::Counter, at..at + 1)),
                _ => None,
            };
        };
        // `070` and `090` are more often fractions, and a name that is only a number may be anything.
        let is_padded = word.text.starts_with('0') && !word.text.contains('.') && number < 50.0;
        let is_numbering = at == 0 && stands_alone && is_padded && self.words.len() > 1;
        let is_copy = self.name[..word.span.start].ends_with('(') && &self.name[word.span.end..] == ")";
        if (is_numbering || is_copy) && is_small(self.run, number) {
            return Some((Kind::Counter, at..at + 1));
        }
        let is_setup = |at: Option<usize>| {
            at.and_then(|at| self.words.get(at).filter(|_| self.is_unmarked(at)))
                .is_some_and(|word| is_among(&word.text, SETUP_WORDS))
        };
        // `4_gpus`, but not `8_tp2`, where the next word has a number of its own.
        let is_counted =
            stands_alone && is_setup(Some(at + 1)) && self.words.get(at + 2).is_none_or(|word| word.number.is_none());
        let is_limit = at >= 2 && self.words[at - 2].text == "max";
        if is_setup(at.checked_sub(1))
            || is_limit
            || is_counted
            || self.name[..word.span.start].ends_with('=')
            || self.continues_model(at)
        {
            return None;
        }
        let is_open = |kind| known.iter().chain(&self.marks).all(|mark| mark.kind != kind);
        // `8k1k` and `1024x128` go on with the output length.
        let is_pair = self.words.get(at + 1).is_some_and(|next| next.number.is_some() || next.text == "x");
        let kind = if is_open(Kind::Length) && (stands_alone || is_pair) && is_asked_length(self.run, number) {
            Kind::Length
        } else if is_open(Kind::Load) && stands_alone && (is_at_once(self.run, number) || is_rate(self.run, number)) {
            Kind::Load
        } else {
            return None;
        };
        Some((kind, at..at + 1))
    }

    fn is_unmarked(&self, at: usize) -> bool {
        self.marks.iter().all(|mark| !mark.span.contains(&self.words[at].span.start))
    }

    /// Not marked yet, and not a piece of the model's name, as `r1` is of `DeepSeek-R1`.
    fn is_free(&self, words: &Range<usize>) -> bool {
        words.clone().all(|at| self.is_unmarked(at)) && (words.len() == 1 || !self.is_in_model(words.clone()))
    }

    fn continues_model(&self, at: usize) -> bool {
        at > 0 && self.is_in_model(at - 1..at + 1)
    }

    fn is_in_model(&self, words: Range<usize>) -> bool {
        let words = &self.words[words];
        self.model.windows(words.len()).any(|window| window.iter().zip(words).all(|(a, b)| a.text == b.text))
    }

    fn touches_previous(&self, at: usize) -> bool {
        at > 0 && self.words.get(at).is_some_and(|word| word.span.start == self.words[at - 1].span.end)
    }

    /// Not within a word, as `c8` is in the hash `3fc8`, nor a server's limit, as in `max_batch_8`.
    fn starts_phrase(&self, at: usize) -> bool {
        let Some(previous) = at.checked_sub(1) else { return true };
        let is_limit = is_among(&self.words[previous].text, "max model");
        let follows_output = at >= 2 && is_among(&self.words[at - 2].text, "out output osl o tg");
        !is_limit && (!self.touches_previous(at) || !self.is_unmarked(previous) || follows_output)
    }

    /// Only another label and its number may follow at once: `in1024out128`, but not `c8b`.
    fn ends_phrase(&self, at: usize) -> bool {
        !self.touches_previous(at + 1) || (self.words[at].number.is_some() && self.touches_previous(at + 2))
    }
}

fn words(name: &str) -> Vec<Word> {
    static WORD: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)\d+(?:\.\d+)?k?|[a-z]+|[^\x00-\x7f]+").ok());
    let mut words = Vec::new();
    for found in WORD.iter().flat_map(|word| word.find_iter(name)) {
        let text = found.as_str().to_ascii_lowercase();
        // vLLM's `infqps` and AIPerf's `request_rateinf` have no separator.
        let inf = ["infqps", "rateinf", "qpsinf"].contains(&text.as_str()).then(|| text.find("inf")).flatten();
        let cut = inf.map_or(text.len(), |at| if at == 0 { "inf".len() } else { at });
        for part in [0..cut, cut..text.len()].into_iter().filter(|part| !part.is_empty()) {
            let text = text[part.clone()].to_owned();
            let number = match text.strip_suffix('k') {
                Some(thousands) => thousands.parse().ok().map(|thousands: f64| thousands * 1024.0),
                None => text.parse().ok().filter(|number: &f64| !number.is_nan()),
            };
            words.push(Word { text, span: found.start() + part.start..found.start() + part.end, number });
        }
    }
    words
}

fn dates(name: &str) -> Vec<Mark> {
    const DAY: &str = r"20[2-9]\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:0[1-9]|[12]\d|3[01])";
    const TIME: &str = r"[-_T ]?(?:[01]\d|2[0-3])(?:[-_:.]?[0-5]\d){2}(?:\.\d+)?Z?|[T ](?:[01]\d|2[0-3])[-_:]?[0-5]\d";
    const UNIX: &str = r"1[7-9]\d{8}(?:\d{3})?";
    /// SGLang's own names: the backend, the month and day, the number of prompts, and then the lengths or data set.
    const SGLANG: &str = r"^[a-z-]+_((?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])_\d+)_(?:\d+_\d+|sharegpt)$";
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&format!("{SGLANG}|(?:^|[^0-9A-Za-z])({DAY}(?:{TIME})?|{UNIX})(?:$|[^0-9A-Za-z])")).ok()
    });
    let found = DATE.iter().flat_map(|date| date.captures_iter(name));
    found
        .filter_map(|groups| groups.get(1).or(groups.get(2)))
        .map(|date| Mark { kind: Kind::Date, span: date.range(), number: None })
        .collect()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_small(_: &Run, number: f64) -> bool {
    number.fract() == 0.0 && number < 1000.0
}

fn is_at_once(run: &Run, number: f64) -> bool {
    run.measurements.iter().any(|measurement| measurement.load.at_once().map(f64::from) == Some(number))
}

/// `inf` is the rate of a test that sets none.
fn is_rate(run: &Run, number: f64) -> bool {
    run.measurements.iter().any(|measurement| match measurement.load {
        Load::Rate(rate) => rate.get() == number,
        Load::AtOnce(_) | Load::Unstated => number.is_infinite(),
    })
}

/// A test that failed altogether has no count to check, but a small number is more likely of nodes.
fn is_request_count(run: &Run, number: f64) -> bool {
    run.measurements.iter().any(|measurement| match measurement.outcome.figures() {
        Some(figures) => figures
            .counts
            .completed
            .is_some_and(|done| done as f64 + figures.counts.failed.unwrap_or(0) as f64 == number),
        None => number >= f64::from(measurement.load.at_once().unwrap_or(0).max(10)),
    })
}

fn lengths(run: &Run) -> impl Iterator<Item = f64> {
    run.measurements.iter().filter_map(|measurement| measurement.context).map(|tokens| tokens.0 as f64)
}

/// Allows for a chat template's tokens, and for lengths drawn from just under the one asked for.
fn is_length(run: &Run, number: f64) -> bool {
    number.is_finite() && lengths(run).any(|length| (length - number).abs() <= 0.12 * number)
}

/// Lengths may be drawn from anywhere below the one asked for, and a failed test records none.
fn is_roughly_length(run: &Run, number: f64) -> bool {
    lengths(run).next().is_none() || lengths(run).any(|length| (0.4 * number..=1.2 * number + 64.0).contains(&length))
}

/// Stricter, because 4090 is nearly 4096.
fn is_asked_length(run: &Run, number: f64) -> bool {
    let is_round = number % 64.0 == 0.0 || number % 500.0 == 0.0;
    is_round && lengths(run).any(|length| (length - number).abs() <= 0.03 * number)
}
