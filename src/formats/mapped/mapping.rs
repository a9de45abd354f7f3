//! One `[[read]]` table, checked before any file is opened.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::template::Template;
use crate::model::{Metric, Phase, Text, human, key};

const KEYS: [&str; 10] =
    ["files", "each", "where", "params", "prefill", "decode", "end_to_end", "repeats", "match", "tool"];
const COUNTS: [&str; 6] = ["context", "concurrency", "tokens", "samples", "completed", "failed"];
/// Each with what it is worth in the unit of our metrics.
const TIME_UNITS: [(&str, f64); 5] = [("ms", 1.0), ("us", 1e-3), ("µs", 1e-3), ("ns", 1e-6), ("s", 1e3)];
const SHARE_UNITS: [(&str, f64); 2] = [("%", 1.0), ("fraction", 100.0)];

#[derive(Debug)]
pub struct Mapping {
    /// Lines as in `.gitignore`.
    pub files: Vec<String>,
    pub purpose: Purpose,
    pub(super) each: Option<String>,
    /// Each field with the values that it may have.
    pub(super) only: Vec<(String, Vec<String>)>,
    pub(super) params: Vec<(String, Template)>,
    pub(super) cells: Vec<CellMapping>,
    pub(super) repeats: bool,
}

#[derive(Debug, PartialEq)]
pub enum Purpose {
    Measurements,
    /// The timing lines of llama-server's log.
    ServerLog,
    /// For the results in the file's folder and below.
    FolderFacts,
    /// For the runs that agree with a row in these keys.
    MatchedFacts(Vec<String>),
}

/// Makes one measurement of a row.
#[derive(Debug)]
pub struct CellMapping {
    pub phase: Phase,
    pub figures: Vec<(Metric, Quantity)>,
    /// By their keys: the counts, `rate`, `time` and `stddev`.
    pub others: Vec<(&'static str, Quantity)>,
}

/// A number, from a field or a constant.
#[derive(Debug)]
pub struct Quantity {
    pub field: Option<String>,
    pub constant: String,
    /// A cell may repeat it.
    pub unit: &'static str,
    pub scale: f64,
}

/// What is wrong at an offset of the settings file, with the remedy.
#[derive(Debug)]
pub struct Mistake(pub usize, pub String);

type Item<'a> = Spanned<DeValue<'a>>;

fn mistake(item: &Item, key: &str, what: impl std::fmt::Display) -> Mistake {
    Mistake(item.span().start, format!("`read.{}` {what}", Text::new(key)))
}

impl Mapping {
    /// Numbers and flags must have been turned into the text that was typed.
    pub fn of(table: &Item) -> Result<Self, Mistake> {
        let whole = |what: &str| Mistake(table.span().start, format!("this `[[read]]` {what}"));
        let keys = table.get_ref().as_table().ok_or_else(|| whole("must be a heading over its keys"))?;
        let mut mapping = Self {
            files: Vec::new(),
            purpose: Purpose::FolderFacts,
            each: None,
            only: Vec::new(),
            params: Vec::new(),
            cells: Vec::new(),
            repeats: false,
        };
        keys.iter().try_for_each(|(key, value)| mapping.set(key.get_ref(), value))?;
        if mapping.files.iter().all(|line| line.trim().is_empty()) {
            return Err(whole(r#"names no file. Add `files = "NAME.csv"`"#));
        }
        mapping.purpose = mapping.purpose_by(keys)?;
        if mapping.purpose == Purpose::FolderFacts && mapping.params.is_empty() {
            return Err(whole(
                "reads nothing. Add `prefill`, `decode` or `end_to_end` for speeds, or `params` for facts",
            ));
        }
        Ok(mapping)
    }

    fn set(&mut self, key: &str, value: &Item) -> Result<(), Mistake> {
        match (key, Phase::ALL.into_iter().find(|phase| phase.key() == key)) {
            (_, Some(phase)) => {
                let tables = value.get_ref().as_array().map_or(std::slice::from_ref(value), |tables| tables);
                for table in tables {
                    self.cells.push(CellMapping::of(phase, table)?);
                }
            }
            ("files", _) => self.files = list(value, key)?,
            ("each", _) => self.each = Some(text(value, key)?.into()),
            ("repeats", _) => {
                self.repeats = text(value, key)?.parse().map_err(|_| mistake(value, key, "must be true or false"))?;
            }
            ("where", _) => {
                for (field, values) in entries(value, key)? {
                    self.only.push((field.trim_matches(['{', '}']).into(), list(values, &format!("where.{field}"))?));
                }
            }
            ("params", _) => {
                for (name, value) in entries(value, key)? {
                    let place = format!("params.{name}");
                    let template =
                        Template::parse(text(value, &place)?).map_err(|what| mistake(value, &place, what))?;
                    self.params.push((key::of_name(&name), template));
                }
            }
            // A `draft` that was added at the end of the file counts for the folder.
            ("match" | "tool" | "draft", _) => {}
            _ => {
                let remedy = human::nearest(key, KEYS).map_or_else(
                    || format!("Use {}, or move it above the first heading", KEYS.join(", ")),
                    |near| format!("Did you mean `{near}`?"),
                );
                return Err(mistake(value, key, format!("is unknown. {remedy}")));
            }
        }
        Ok(())
    }

    fn purpose_by(&self, keys: &DeTable) -> Result<Purpose, Mistake> {
        let refuse = |names: &[&str], why: &str| {
            let found = names.iter().find_map(|name| Some((name, keys.get(*name)?)));
            found.map_or(Ok(()), |(name, value)| Err(mistake(value, name, why)))
        };
        let has_param = |name: &str| self.params.iter().any(|(key, _)| key == name);
        let refuse_params = |names: &[&str], why: &str| match names.iter().find(|name| has_param(name)) {
            Some(name) => refuse(&["params"], &format!("cannot hold `{name}`. {why}")),
            None => Ok(()),
        };
        refuse_params(&["run", "phase"], "Give it another name, since every result has its own")?;
        if let Some(tool) = keys.get("tool") {
            if text(tool, "tool")? != "llama-server" {
                return Err(mistake(
                    tool,
                    "tool",
                    r#"must be "llama-server". To name your own tool, put it in `params`"#,
                ));
            }
            let others: Vec<&str> = KEYS.into_iter().filter(|key| !["files", "tool"].contains(key)).collect();
            refuse(&others, "does not go with `tool`. Remove it; a log's parameters go under `[params]`")?;
            return Ok(Purpose::ServerLog);
        }
        if !self.cells.is_empty() {
            refuse(&["match"], "joins facts to other results. Give the facts a `[[read]]` of their own")?;
            refuse_params(&["context", "concurrency", "rate"], "Move it into the measurement")?;
            return Ok(Purpose::Measurements);
        }
        refuse(&["repeats"], "needs a measurement. Add `prefill`, `decode` or `end_to_end`, or remove it")?;
        let Some(item) = keys.get("match") else { return Ok(Purpose::FolderFacts) };
        refuse_params(&["date", "context", "concurrency", "rate"], "With `match`, only parameters are joined")?;
        let matched: Vec<String> = list(item, "match")?.iter().map(|name| key::of_name(name)).collect();
        if let Some(name) = matched.iter().find(|name| !has_param(name)).map(|name| Text::new(name)) {
            return Err(mistake(item, "match", format!("names `{name}`. Add `{name} = \"{{FIELD}}\"` to `params`")));
        }
        if matched.is_empty() || self.params.iter().all(|(key, _)| matched.contains(key)) {
            return Err(mistake(item, "match", "needs keys to match by, and other keys in `params` to add"));
        }
        Ok(Purpose::MatchedFacts(matched))
    }

    /// Every field that it names.
    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        let params = self.params.iter().flat_map(|(_, template)| template.fields());
        self.only.iter().map(|(field, _)| field.as_str()).chain(params).chain(self.number_fields())
    }

    pub(super) fn number_fields(&self) -> impl Iterator<Item = &str> {
        let quantities = self.cells.iter().flat_map(|cell| {
            cell.figures.iter().map(|(_, quantity)| quantity).chain(cell.others.iter().map(|(_, quantity)| quantity))
        });
        quantities.filter_map(|quantity| quantity.field.as_deref())
    }
}

impl CellMapping {
    fn of(phase: Phase, table: &Item) -> Result<Self, Mistake> {
        let (mut cell, mut deviation) = (Self { phase, figures: Vec::new(), others: Vec::new() }, None);
        for (name, value) in entries(table, phase.key())? {
            let place = format!("{}.{name}", phase.key());
            let (written, wrong) = (text(value, &place)?, |what| mistake(value, &place, what));
            let plain = COUNTS.into_iter().chain(["rate"]).find(|key| *key == name);
            match (name.as_str(), plain) {
                (_, Some(key)) => cell.others.push((key, Quantity::parse(written, "").map_err(wrong)?)),
                ("time", _) => cell.others.push(("time", Quantity::parse(written, "ms").map_err(wrong)?)),
                ("stddev", _) => deviation = Some((written, value, place.clone())),
                _ => {
                    let metric = metric(&name).map_err(wrong)?;
                    cell.figures.push((metric, Quantity::parse(written, metric.unit()).map_err(wrong)?));
                }
            }
        }
        let wrong = |what: &str| mistake(table, phase.key(), what);
        if cell.get("time").is_some() && cell.get("tokens").is_none() {
            return Err(wrong("has `time`, which gives a speed only with `tokens`. Add that, or write `latency`"));
        }
        if cell.figures.is_empty() && cell.get("time").is_none() {
            return Err(wrong(r#"has no figure. Add one, such as `total = "{FIELD}"`, or `tokens` with `time`"#));
        }
        if cell.main().is_none() && (deviation.is_some() || cell.get("samples").is_some()) {
            return Err(wrong("has `stddev` or `samples`, which go with `total` or with the only figure. Remove them"));
        }
        if let Some(((written, value, place), main)) = deviation.zip(cell.main()) {
            let deviation = Quantity::parse(written, main.unit()).map_err(|what| mistake(value, &place, what))?;
            cell.others.push(("stddev", deviation));
        }
        Ok(cell)
    }

    pub fn get(&self, key: &str) -> Option<&Quantity> {
        self.others.iter().find(|(own, _)| *own == key).map(|(_, quantity)| quantity)
    }

    /// The figure that `stddev` and `samples` are about.
    pub fn main(&self) -> Option<Metric> {
        let has_total = self.get("time").is_some() || self.figures.iter().any(|(metric, _)| *metric == Metric::TOTAL);
        match &self.figures[..] {
            _ if has_total => Some(Metric::TOTAL),
            [(only, _)] => Some(*only),
            _ => None,
        }
    }
}

fn metric(name: &str) -> Result<Metric, String> {
    let others = || COUNTS.into_iter().chain(["rate", "time", "stddev"]);
    match (Metric::parse(name), human::nearest(name, others())) {
        (Ok(metric), _) if metric.is_derived() => Err("is computed from the other figures. Remove it".into()),
        (Ok(metric), _) => Ok(metric),
        (Err(_), Some(near)) => Err(format!("is unknown. Did you mean `{near}`?")),
        (Err(why), None) => Err(format!("is unknown: {why}; or {}", others().collect::<Vec<_>>().join(", "))),
    }
}

impl Quantity {
    /// `target` is the unit that the number is wanted in. The error goes on from the key.
    fn parse(written: &str, target: &'static str) -> Result<Self, String> {
        let written = written.trim();
        let units: &[(&str, f64)] = match target {
            "ms" => &TIME_UNITS,
            "%" => &SHARE_UNITS,
            _ => &[(target, 1.0), ("", 1.0)],
        };
        let split = |(unit, scale): &(&'static str, f64)| Some((written.strip_suffix(unit)?.trim_end(), *unit, *scale));
        let Some((number, unit, scale)) = units.iter().find_map(split) else {
            let choices = if target == "ms" {
                "s, ms, us or ns, as in \"{FIELD} ms\""
            } else {
                "% or fraction, as in \"{FIELD} %\""
            };
            return Err(format!("needs its unit: {choices}"));
        };
        let template = Template::parse(number)?;
        let field = template.fields().next().map(String::from);
        let is_one_field = number.starts_with('{') && number.ends_with('}') && template.fields().count() == 1;
        let is_number = || number.trim_end_matches(['k', 'K']).replace('_', "").parse().is_ok_and(f64::is_finite);
        if !is_one_field && !is_number() {
            return Err("must be a number, or one field in braces, as in \"{FIELD}\"".into());
        }
        Ok(Self { field, constant: number.replace('_', ""), unit: if unit.is_empty() { target } else { unit }, scale })
    }
}

fn text<'a>(item: &'a Item, key: &str) -> Result<&'a str, Mistake> {
    item.get_ref().as_str().ok_or_else(|| mistake(item, key, r#"must be text in quotes, such as "{FIELD}""#))
}

fn list(item: &Item, key: &str) -> Result<Vec<String>, Mistake> {
    let items = item.get_ref().as_array().map_or(std::slice::from_ref(item), |items| items);
    let texts = items.iter().map(|item| item.get_ref().as_str().map(String::from)).collect::<Option<_>>();
    texts.ok_or_else(|| mistake(item, key, "must be text in quotes, or a list of such"))
}

/// In the order of the file. TOML reads `config.gpu = 1` as a table within the table, and here it is one key.
fn entries<'a, 'i>(item: &'a Item<'i>, key: &str) -> Result<Vec<(String, &'a Item<'i>)>, Mistake> {
    let expected = || mistake(item, key, format!("must be a table, as in `{key} = {{ name = \"…\" }}`"));
    let mut all = Vec::new();
    for (name, value) in item.get_ref().as_table().ok_or_else(expected)? {
        if value.get_ref().is_table() {
            all.extend(
                entries(value, key)?.into_iter().map(|(rest, value)| (format!("{}.{rest}", name.get_ref()), value)),
            );
        } else {
            all.push((name.get_ref().to_string(), value));
        }
    }
    all.sort_by_key(|(_, value)| value.span().start);
    Ok(all)
}
