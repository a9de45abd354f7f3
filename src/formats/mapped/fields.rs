//! Fills one mapping's templates from the rows of one file.

use std::cell::RefCell;

use super::mapping::{Mapping, Quantity};
use super::source::{Row, Source, Value};
use crate::formats::dates::Dates;
use crate::formats::fault::Fault;
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::model::{self, Date, Text};

pub struct Fields<'a> {
    pub mapping: &'a Mapping,
    /// The error says why `each` leads nowhere.
    all: Result<Vec<Row<'a>>, String>,
    /// The places of those that `where` lets through.
    chosen: Vec<usize>,
    /// The figures that rows hold themselves. Around the rows, a field of that name sums them up.
    figures_of_rows: Vec<&'a str>,
    /// Of a table's header.
    header_line: Option<usize>,
    numbers: RefCell<Numbers>,
    dates: Dates,
}

/// What a mapping looked for in a file in vain.
#[derive(Debug, Clone)]
pub struct Absent {
    /// Equal for the same thing in another file.
    pub what: String,
    /// Otherwise it is worth a warning.
    pub is_error: bool,
    pub message: String,
}

impl<'a> Fields<'a> {
    pub fn of(source: &'a Source, mapping: &'a Mapping) -> Result<Self, Fault> {
        let all = source.rows(mapping.each.as_deref())?;
        let rows = all.as_deref().unwrap_or_default();
        let chosen: Vec<usize> = (0..rows.len()).filter(|place| is_chosen(&rows[*place], mapping)).collect();
        let chosen_rows = || chosen.iter().map(|place| &rows[*place]);

        let (header_line, custom) = match source {
            Source::Table(sheet) if sheet.delimiter == b',' => (Some(sheet.header_line), Custom::PointsOrQuotedCommas),
            Source::Table(sheet) => (Some(sheet.header_line), Custom::Unknown),
            Source::Json(_) => (None, Custom::PointsOrQuotedCommas),
        };
        let cells: Vec<Value> =
            chosen_rows().flat_map(|row| mapping.number_fields().filter_map(|field| row.get(field))).collect();
        let numbers = Numbers::of(cells.iter().filter_map(Value::text), custom).into();
        let date = mapping.params.iter().find(|(key, _)| key == "date").map(|(_, template)| template);
        let dates: Vec<String> = rows.iter().filter_map(|row| date?.fill(|field| text(row, field)).ok()).collect();
        let dates = Dates::of(dates.iter().map(String::as_str));
        let figures = mapping
            .cells
            .iter()
            .flat_map(|cell| cell.figures.iter().map(|(_, quantity)| quantity).chain(cell.get("time")));
        let figures = figures.filter_map(|quantity| quantity.field.as_deref());
        let figures_of_rows = figures.filter(|field| rows.iter().any(|row| row.has_itself(field))).collect();
        Ok(Self { mapping, all, chosen, figures_of_rows, header_line, numbers, dates })
    }

    fn all(&self) -> &[Row<'a>] {
        self.all.as_deref().unwrap_or_default()
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row<'a>> {
        self.chosen.iter().map(|place| &self.all()[*place])
    }

    pub fn is_table(&self) -> bool {
        self.header_line.is_some()
    }

    /// Whether the file has rows, and `where` has seen them and wants none.
    pub fn is_filtered_out(&self) -> bool {
        let is_seen = |(field, _): &(String, _)| self.all().iter().any(|row| row.get(field).is_some());
        self.chosen.is_empty() && !self.all().is_empty() && self.mapping.only.iter().all(is_seen)
    }

    pub fn absent(&self, has_given_anything: bool) -> Vec<Absent> {
        let absent = |what: &str, is_error, message| Absent { what: what.into(), is_error, message };
        let mut found = Vec::from_iter(self.all.as_ref().err().map(|why| absent("each", true, why.clone())));
        if let Some(first) = self.all().first() {
            let lacking = self.mapping.fields().filter(|field| self.all().iter().all(|row| row.get(field).is_none()));
            found.extend(lacking.map(|field| absent(&format!("{{{field}}}"), true, self.no_field(first, field))));
        }
        if !has_given_anything {
            let why = match self.mapping.only.first().zip(self.all().first()).filter(|_| self.is_filtered_out()) {
                Some(((field, _), first)) => format!(
                    "no row passes `where`; in line {}, `{}` is \"{}\". Correct the values there",
                    first.line,
                    Text::message(field),
                    Text::value_of(field, &text(first, field).unwrap_or_default())
                        .map_or(Text::new(""), |value| Text::message(&value))
                ),
                None => "no row has a value in the fields that `[[read]]` names. Check `files` and `each`".into(),
            };
            found.push(absent("rows", false, why));
        }
        found
    }

    fn no_field(&self, first: &Row, field: &str) -> String {
        let fields = first.fields();
        let likeness = |own: &&String| {
            let last = own.rsplit('.').next().unwrap_or(own);
            let of = |name: &str| strsim::jaro_winkler(&name.to_lowercase(), &field.to_lowercase());
            (of(own).max(of(last)) * 1e6) as u32
        };
        let remedy = match fields.iter().rev().max_by_key(likeness) {
            Some(nearest) => format!("The nearest is `{}`", Text::message(nearest)),
            None => "It has none".into(),
        };
        let lists =
            if self.is_table() || self.mapping.each.is_some() { "" } else { ", or name the list of rows with `each`" };
        let line = self.header_line.unwrap_or(first.line);
        format!(
            "line {line}: no row has the field `{}`. {remedy}. Correct it in `[[read]]`{lists}",
            Text::message(field)
        )
    }

    /// Those that are not empty. A date comes in our own spelling.
    pub fn params(&self, row: &Row) -> Result<Vec<(String, String)>, Fault> {
        let mut params = Vec::new();
        for (key, template) in &self.mapping.params {
            let value = template.fill(|field| self.param_text(row, key, field))?;
            if key == "date" && !value.is_empty() {
                let date = self.dates.read(&value).or_else(|why| timestamp(&value).ok_or(why));
                params.push((key.clone(), date.map_err(|why| wrong(row, "date", &why))?.to_string()));
            } else if !value.is_empty() {
                params.push((key.clone(), value));
            }
        }
        Ok(params)
    }

    fn param_text(&self, row: &Row, key: &str, field: &str) -> Result<String, Fault> {
        let value = text(row, field)?;
        // In a row, a bare `key` is its name.
        let is_key = field.starts_with('@') || field.eq_ignore_ascii_case("key");
        let is_secret = || !is_key && !value.is_empty() && model::is_secret_option(field, &value);
        // A spreadsheet writes a score or a size with the decimal mark of its figures.
        let is_decimal = self.is_table() && value.matches(',').count() == 1 && key != "date";
        match is_decimal.then(|| self.numbers.borrow_mut().figure(&value)) {
            Some(Ok(Some(number))) if value.replace(',', ".").parse() == Ok(number) => Ok(value.replace(',', ".")),
            Some(Ok(Some(number))) => Ok(number.to_string()),
            _ if is_secret() => Ok(model::REDACTED.into()),
            _ => Ok(value),
        }
    }

    /// In the unit of our metrics, with the deviation of a cell such as `12.3 ± 0.4`.
    pub fn figure(&self, row: &Row, quantity: &Quantity) -> Result<(Option<f64>, Option<f64>), Fault> {
        let (name, value) = value_of(row, quantity);
        if self.figures_of_rows.contains(&name) && !row.has_itself(name) {
            return Ok((None, None));
        }
        let cell = value.text().ok_or_else(|| nested(row, name))?;
        // A spreadsheet may show a fraction as a percentage.
        let percent = cell.strip_suffix('%').filter(|_| quantity.unit == "fraction");
        let scale = if percent.is_some() { 1.0 } else { quantity.scale };
        let cell = percent.or(cell.strip_suffix(quantity.unit)).unwrap_or(cell);
        let mut numbers = self.numbers.borrow_mut();
        let read = match value {
            Value::Number(_) => Ok((cell.parse().ok(), None)),
            _ if cell.eq_ignore_ascii_case("inf") => Ok((None, None)),
            _ if cell.contains(['±', '+']) => numbers.spread(cell),
            _ => numbers.figure(cell).map(|figure| (figure, None)),
        };
        let (figure, deviation) = read.map_err(|why| wrong(row, name, &why))?;
        Ok((figure.map(|figure| scaled(figure, scale)), deviation.map(|deviation| scaled(deviation, scale))))
    }

    /// A mean is rounded. Tools write a number below 0 for none.
    pub fn count(&self, row: &Row, quantity: &Quantity) -> Result<Option<u64>, Fault> {
        let (name, value) = value_of(row, quantity);
        let whole = match &value {
            Value::Text(cell) => self.numbers.borrow().count(cell).ok(),
            _ => None,
        };
        let Some(count) = whole else {
            let number = self.figure(row, quantity)?.0.filter(|number| *number >= 0.0);
            return match number {
                Some(1e15..) => Err(wrong(row, name, "the number is too large to be a count. Correct it")),
                number => Ok(number.map(|number| number.round() as u64)),
            };
        };
        Ok(count)
    }
}

/// As scripts write one: `20260210_101911`, or Unix time in seconds or milliseconds.
fn timestamp(text: &str) -> Option<Date> {
    let whole = text.split('.').next()?;
    let is_unix = whole.starts_with('1') && [10, 13].contains(&whole.len());
    let is_compact = whole.starts_with("20") && whole.len() >= 13;
    Date::of_name(whole)
        .filter(|_| (is_unix || is_compact) && whole.chars().all(|c| c.is_ascii_digit() || "_-TZ".contains(c)))
}

fn value_of<'a>(row: &Row<'a>, quantity: &'a Quantity) -> (&'a str, Value<'a>) {
    match (&quantity.field, quantity.constant.as_str()) {
        (Some(field), _) => (field, row.get(field).unwrap_or(Value::Text("".into()))),
        (None, constant) if constant.ends_with(['k', 'K']) => (constant, Value::Text(constant.into())),
        (None, constant) => (constant, Value::Number(constant)),
    }
}

/// Without the stray last digits that multiplying leaves: 0.117 s is 117 ms.
fn scaled(value: f64, scale: f64) -> f64 {
    if scale == 1.0 { value } else { format!("{:.13e}", value * scale).parse().unwrap_or(value * scale) }
}

fn is_chosen(row: &Row, mapping: &Mapping) -> bool {
    mapping.only.iter().all(|(field, values)| {
        let Ok(own) = text(row, field) else { return false };
        let number = |text: &str| match text.to_lowercase().as_str() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            text => text.replace(',', ".").parse::<f64>().ok(),
        };
        // As written, `7.10` is no `7.1`.
        let is_same_number =
            |value: &str| number(value).is_some_and(|value| value.fract() == 0.0 && Some(value) == number(&own));
        values.iter().any(|value| {
            value.trim().eq_ignore_ascii_case(&own.replace(',', "."))
                || value.trim().eq_ignore_ascii_case(&own)
                || is_same_number(value)
        })
    })
}

fn text(row: &Row, field: &str) -> Result<String, Fault> {
    row.get(field).map_or(Ok(String::new()), |value| value.text().map(String::from).ok_or_else(|| nested(row, field)))
}

fn nested(row: &Row, field: &str) -> Fault {
    let field_name = Text::message(field);
    wrong(
        row,
        field,
        &format!(
            "there is a list or an object. Name a value in it, as in `{{{field_name}.NAME}}`, or make it the rows with `each`"
        ),
    )
}

pub fn wrong(row: &Row, field: &str, why: &str) -> Fault {
    Fault::Whole(format!("line {}: in `{}`, {why}", row.line, Text::message(field)))
}
