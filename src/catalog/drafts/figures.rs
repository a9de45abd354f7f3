//! Finds the draft whose figures a run repeats, in whatever format and however rounded.
//!
//! This errs the other way than the rule for copies does: a part of a draft counts, and so does a renamed one.

use std::collections::{BTreeMap, HashSet};

use crate::model::{Figure, Figures, Group, Load, Measurement, Metric, Phase, Run, Setup, Tokens, key};

/// Cells are looked up by these.
const LEADING: [Metric; 5] = [Metric::TOTAL, Metric::COMBINED, Metric::PER_REQUEST, Metric::TTFT, Metric::TBT];
/// This many equal digits are no chance, whatever the two runs say of their setups.
const DIGITS_BEYOND_CHANCE: usize = 8;
/// A longer figure may be computed from another, and then its digits prove nothing more.
const MOST_PRINTED_DIGITS: usize = 6;
const MOST_DECIMALS: usize = 9;

type Position = (Phase, Option<Tokens>, Load);

#[derive(Default)]
pub struct DraftFigures {
    runs: Vec<DraftRun>,
    /// Each with the place of its run.
    cells: Vec<(usize, Position, Figures)>,
    /// By a figure's bits, which sort as figures above 0 do.
    by_figure: BTreeMap<u64, Vec<usize>>,
}

struct DraftRun {
    file: usize,
    /// As recorded, and as its settings correct it, which is what an export holds.
    setups: [Setup; 2],
    positions: HashSet<Position>,
}

impl DraftFigures {
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// `file` is any number by which the caller knows where the run is from.
    pub fn add(&mut self, run: &Run, corrected: Setup, file: usize) {
        for (position, figures) in measured(run) {
            let values: HashSet<u64> = leading(figures).map(f64::to_bits).collect();
            values.into_iter().for_each(|bits| self.by_figure.entry(bits).or_default().push(self.cells.len()));
            self.cells.push((self.runs.len(), position, figures.clone()));
        }
        let positions = measured(run).map(|(position, _)| position).collect();
        self.runs.push(DraftRun { file, setups: [run.setup.clone(), corrected], positions });
    }

    /// The file of the first draft that the run repeats.
    pub fn repeated_by(&self, run: &Run) -> Option<usize> {
        // For each draft, the run's cells that equal one of its own, with the number of equal digits.
        let mut equal = BTreeMap::<usize, BTreeMap<Position, usize>>::new();
        for (position, figures) in measured(run) {
            // A round latency is in thousands of cells, and would lead to each of them.
            let telling = leading(figures).enumerate().filter(|(place, value)| *place == 0 || digits(*value) > 3);
            for (draft, place, known) in telling.flat_map(|(_, value)| self.near(value)) {
                let Some(digits) = equal_digits(figures, known) else { continue };
                if digits >= DIGITS_BEYOND_CHANCE {
                    return Some(self.runs[*draft].file);
                }
                if may_be_same_cell(position, *place) {
                    equal.entry(*draft).or_default().insert(position, digits);
                }
            }
        }
        let positions: HashSet<Position> = measured(run).map(|(position, _)| position).collect();
        let repeated = equal.into_iter().map(|(draft, cells)| (&self.runs[draft], cells)).find(|(draft, cells)| {
            let unequal = positions.intersection(&draft.positions).filter(|both| !cells.contains_key(both)).count();
            let is_beyond_chance = unequal == 0 && cells.values().sum::<usize>() >= DIGITS_BEYOND_CHANCE;
            let may_be_same = || draft.setups.iter().any(|setup| may_be_same_setup(&run.setup, setup));
            is_beyond_chance || (cells.len() >= unequal && may_be_same())
        });
        repeated.map(|(draft, _)| draft.file)
    }

    /// The same for a text in no format, such as notes that quote a draft's speeds or hold its matrix.
    pub fn quoted_in(&self, text: &str) -> Option<usize> {
        let words = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
        let words: HashSet<String> = words.flat_map(|word| plain_numbers(word.trim_matches(['.', ',']))).collect();
        let numbers = words.iter().filter_map(|word| word.parse::<f64>().ok().filter(|own| may_be_speed(word, *own)));
        let numbers: Vec<f64> = numbers.collect();
        // For each draft, the digits of each number that is one of its speeds.
        let mut equal = BTreeMap::<usize, BTreeMap<u64, usize>>::new();
        for number in &numbers {
            for (draft, _, known) in self.near(*number) {
                let shared = leading(known).next().and_then(|speed| shared_digits(*number, speed));
                equal.entry(*draft).or_default().extend(shared.map(|digits| (number.to_bits(), digits)));
            }
        }
        // Among many numbers, a few are equal by chance.
        let quoted = equal.into_iter().map(|(draft, found)| (&self.runs[draft], found)).find(|(draft, found)| {
            found.values().sum::<usize>() >= DIGITS_BEYOND_CHANCE
                && found.len() * 2 >= numbers.len().min(draft.positions.len())
        });
        quoted.map(|(draft, _)| draft.file)
    }

    /// The cells with a figure that rounds to this one, or that this one rounds to.
    fn near(&self, value: f64) -> impl Iterator<Item = &(usize, Position, Figures)> {
        let reach = half_step(value);
        let finer = self.by_figure.range((value - reach).max(0.0).to_bits()..=(value + reach).to_bits());
        let scales = (0..decimals(value).min(MOST_DECIMALS)).map(|decimals| 10f64.powi(decimals as i32));
        let rounded = scales.flat_map(move |scale| [(value * scale).floor() / scale, (value * scale).ceil() / scale]);
        let coarser = rounded.filter_map(|rounded| self.by_figure.get(&rounded.to_bits()));
        finer.map(|(_, places)| places).chain(coarser).flatten().map(|place| &self.cells[*place])
    }
}

/// Without groups and with a decimal point. A comma may group thousands, start the decimals or part two numbers.
fn plain_numbers(word: &str) -> Vec<String> {
    let Some((head, last)) = word.rsplit_once(',') else { return vec![word.into()] };
    if !head.contains('.') && last.find('.').unwrap_or(last.len()) == 3 {
        vec![word.replace(',', "")]
    } else if !last.contains('.') && !head.contains(',') && head.split('.').skip(1).all(|group| group.len() == 3) {
        vec![format!("{}.{last}", head.replace('.', ""))]
    } else {
        word.split(',').map(String::from).collect()
    }
}

/// Short whole numbers are everywhere, and so are lengths such as 4096.
fn may_be_speed(word: &str, number: f64) -> bool {
    if word.contains('.') { digits(number) >= 3 } else { digits(number) >= 4 && number % 128.0 != 0.0 }
}

fn measured(run: &Run) -> impl Iterator<Item = (Position, &Figures)> {
    run.measurements.iter().filter_map(|cell: &Measurement| Some((cell.position(), cell.outcome.figures()?)))
}

fn leading(figures: &Figures) -> impl Iterator<Item = f64> {
    LEADING.into_iter().filter_map(|metric| figures.value(metric)).filter(|value| *value > 0.0)
}

/// `None` unless the cells agree in the first speed that both have, or else in most of their figures.
fn equal_digits(own: &Figures, known: &Figures) -> Option<usize> {
    let (own_first, known_first) = LEADING.into_iter().find_map(|metric| own.get(metric).zip(known.get(metric)))?;
    let first = shared_digits(own_first.value, known_first.value);
    let others = own.iter().filter_map(|(metric, figure)| Some((figure, known.stated(metric)?)));
    let mut others: Vec<(Figure, Figure)> = others.filter(|(figure, _)| figure.value != own_first.value).collect();
    others.dedup_by_key(|(figure, _)| figure.value);
    let agreeing: Vec<usize> = others.iter().filter_map(|(own, known)| shared_digits(own.value, known.value)).collect();

    // Tests at one request rate give one throughput, and only their latencies tell them apart.
    let is_contradicted = others.len() > 3 && agreeing.len() * 2 < others.len();
    let is_confirmed = others.len() > 3 && !is_contradicted;
    let deviation = match own_first.deviation.zip(known_first.deviation) {
        Some((own, known)) => shared_digits(own, known)?,
        None => 0,
    };
    let printed: usize = agreeing.into_iter().filter(|digits| *digits <= MOST_PRINTED_DIGITS).sum();
    (is_confirmed || (first.is_some() && !is_contradicted)).then(|| first.unwrap_or(0) + deviation + printed)
}

/// If one rounds to the other, the significant digits of the shorter.
fn shared_digits(own: f64, known: f64) -> Option<usize> {
    let shorter = if decimals(own) <= decimals(known) { own } else { known };
    ((own - known).abs() <= half_step(shorter)).then(|| digits(shorter))
}

fn digits(value: f64) -> usize {
    value.to_string().replace('.', "").trim_matches('0').len()
}

fn decimals(value: f64) -> usize {
    value.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len())
}

fn half_step(value: f64) -> f64 {
    0.5 / 10f64.powi(decimals(value).min(MOST_DECIMALS) as i32) + value.abs() * 1e-12
}

/// Text gives a context roughly, as `97k`, and a block without the lines above it gives no load.
fn may_be_same_cell((phase, context, load): Position, known: Position) -> bool {
    let is_near = |(Tokens(own), Tokens(other)): (Tokens, Tokens)| own.abs_diff(other) <= own.max(other) / 20;
    let is_same_load = load == known.2 || [load, known.2].contains(&Load::Unstated);
    phase == known.0 && (phase == Phase::EndToEnd || (context.zip(known.1).is_none_or(is_near) && is_same_load))
}

fn may_be_same_setup(own: &Setup, known: &Setup) -> bool {
    let texts = |key| Some([own.text(key)?.to_lowercase(), known.text(key)?.to_lowercase()]);
    let mut options = own.options(Group::Engine).filter(|option| option.value.number().is_some());
    texts(key::MODEL).is_none_or(|[own, known]| may_be_same_model(&own, &known))
        && [key::GPU, key::BACKEND, key::COMMIT].into_iter().filter_map(texts).all(|[own, known]| overlap(&own, &known))
        && options.all(|option| known.value(option.key()).is_none_or(|value| *value == option.value))
}

/// A table or a person describes a model in words, where JSON names a file. Only names of one kind can differ.
fn may_be_same_model(own: &str, known: &str) -> bool {
    match (own.contains(' '), known.contains(' ')) {
        (false, false) => overlap(own, known),
        (true, true) => {
            own.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2 && known.contains(word)) || own == known
        }
        _ => true,
    }
}

fn overlap(own: &str, known: &str) -> bool {
    own.contains(known) || known.contains(own)
}
