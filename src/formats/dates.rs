//! Dates as spreadsheets write them. One that could mean two days is an error.

use crate::model::{Date, Text};

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Reads the dates of one column.
pub struct Dates {
    /// Where the column shows it, as `13/2/2026` does.
    is_day_first: Option<bool>,
}

impl Dates {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut orders = cells.filter_map(|cell| match [true, false].map(|is_day_first| spelt(cell, is_day_first)) {
            [Some(_), None] => Some(true),
            [None, Some(_)] => Some(false),
            _ => None,
        });
        let first = orders.next();
        Self { is_day_first: first.filter(|first| orders.all(|order| order == *first)) }
    }

    /// The error names the cell's text and the remedy.
    pub fn read(&self, cell: &str) -> Result<Date, String> {
        let shown = || Text::message(&cell[..cell.floor_char_boundary(40)]);
        match (Date::parse(cell).or_else(|| serial(cell)), spelt(cell, true), spelt(cell, false)) {
            (Some(date), ..) | (_, Some(date), None) | (_, None, Some(date)) => Ok(date),
            (_, Some(day_first), Some(month_first)) => match self.is_day_first {
                None if day_first != month_first => Err(format!(
                    "\"{}\" is ambiguous: it may be {} or {}. Write it as one of these",
                    shown(),
                    day_first.day(),
                    month_first.day()
                )),
                Some(false) => Ok(month_first),
                _ => Ok(day_first),
            },
            _ => Err(format!("\"{}\" is not a date. Write one such as 2026-02-10", shown())),
        }
    }
}

/// A spreadsheet counts days from the end of 1899. Only those from 2009 to 2064 are taken for dates.
fn serial(cell: &str) -> Option<Date> {
    const START_OF_1970: f64 = 25_569.0;
    let days = cell.trim().replace(',', ".").parse::<f64>().ok().filter(|days| (40_000.0..60_000.0).contains(days))?;
    Date::from_unix_seconds(((days - START_OF_1970) * 86_400.0).round())
}

/// `is_day_first` decides only between `2/4/2026` and `4/2/2026`. With dots, the day always comes first.
fn spelt(cell: &str, is_day_first: bool) -> Option<Date> {
    let cell = cell.trim().to_lowercase();
    let start_of_time = cell.find(':').map(|colon| cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (day, time) = cell.split_at(start_of_time.unwrap_or(cell.len()));
    let day = if time.is_empty() { day } else { day.strip_suffix('t').unwrap_or(day) };
    let words: Vec<&str> = day.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let month_of = |word: &str| MONTHS.iter().position(|month| word.starts_with(month)).map(|month| month + 1);
    let number = |word: &str| word.parse::<usize>().ok();
    let (year, month, day) = match words[..] {
        [all] if all.len() == 8 && all.is_ascii() => (&all[..4], number(&all[4..6])?, &all[6..]),
        [year, month, day] if year.len() == 4 && number(year).is_some() => {
            (year, month_of(month).or(number(month))?, day)
        }
        [.., month, day, year] if month_of(month).is_some() => (year, month_of(month)?, day),
        [.., day, month, year] if month_of(month).is_some() => (year, month_of(month)?, day),
        // Some write `26-02-10` for the year 2026.
        [.., year] if year.len() == 2 && day.contains('-') => return None,
        [first, second, year] if is_day_first || day.contains('.') => (year, number(second)?, first),
        [month, day, year] => (year, number(month)?, day),
        _ => return None,
    };
    let year = Some(year).filter(|year| [2, 4].contains(&year.len())).and_then(number)?;
    let day = format!("{}-{month:02}-{:02}", if year < 100 { year + 2000 } else { year }, number(day)?);
    let Some((hour, rest)) = time.split_once(':') else { return Date::parse(&day) };
    let hour = match (number(hour)?, rest.ends_with("am"), rest.ends_with("pm")) {
        (hour, false, false) => hour,
        (hour, _, is_afternoon) => hour % 12 + 12 * usize::from(is_afternoon),
    };
    Date::parse(&format!("{day} {hour:02}:{rest}"))
}
