//! Joins the measurements of one file by their setup, and refuses to take two rows for repeats unasked.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::cell;
use super::fields::{Fields, wrong};
use super::source::Row;
use crate::formats::Part;
use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::limits::MAX_MEASUREMENTS_A_FILE;
use crate::model::{Date, Load, Measurement, Param, Phase, Role, Text, Tokens, Value, human, key};

/// A run's place, a day and a cell.
type Slot = (usize, Option<String>, (Phase, Option<Tokens>, Load));

#[derive(Default)]
pub struct Runs {
    parts: Vec<Part>,
    /// By the parameters that tell setups apart.
    places: HashMap<Vec<(String, String)>, usize>,
    /// The line of the first row for each.
    taken: HashMap<Slot, usize>,
    measurements: usize,
    has_model: bool,
    /// The last value of each parameter that says what was measured.
    above: HashMap<String, String>,
    /// For a run's place and such a parameter that it lacks, what stood above its first row.
    above_run: HashMap<(usize, String), String>,
}

impl Runs {
    pub fn count(&self) -> usize {
        self.measurements
    }

    pub fn add(&mut self, fields: &Fields, row: &Row) -> Result<(), Fault> {
        let cells = fields.mapping.cells.iter().filter_map(|cell| cell::measurement(fields, row, cell).transpose());
        let cells = cells.collect::<Result<Vec<Measurement>, _>>()?;
        if cells.is_empty() {
            return Ok(());
        }
        let mut params = fields.params(row)?;
        let date = params.extract_if(.., |(key, _)| key == "date").next().and_then(|(_, date)| Date::parse(&date));
        self.refuse_merged_cells(fields, row, &params)?;
        let place = self.place_of(&params, row)?;
        self.refuse_pooled_blanks(fields, row, &params, place)?;
        let part = &mut self.parts[place];
        part.started = part.started.into_iter().chain(date).min();
        part.run.date = part.run.date.max(date);
        for cell in cells {
            match self.taken.entry((place, date.map(Date::day), cell.position())) {
                Entry::Occupied(first) if !fields.mapping.repeats => return Err(same_cell(fields, *first.get(), row)),
                slot => drop(slot.or_insert(row.line)),
            }
            part.run.measurements.push(Measurement { date, ..cell });
            self.measurements += 1;
        }
        if self.measurements > MAX_MEASUREMENTS_A_FILE {
            let limit = human::count(MAX_MEASUREMENTS_A_FILE as u64);
            return Err(Fault::Whole(format!("has more than the limit of {limit} measurements a file. Split it")));
        }
        Ok(())
    }

    /// A spreadsheet saves merged cells as one value and blanks, which would pool the rows of different models.
    fn refuse_merged_cells(&mut self, fields: &Fields, row: &Row, params: &[(String, String)]) -> Result<(), Fault> {
        let is_model = |name: &String| name == key::MODEL.0.key;
        let has_model = params.iter().any(|(name, _)| is_model(name));
        let template = fields.mapping.params.iter().find(|(name, _)| is_model(name));
        let field = template.and_then(|(_, template)| template.fields().next());
        if let Some(field) = field.filter(|_| self.has_model && !has_model && fields.is_table()) {
            return Err(wrong(row, field, "the cell is empty, as merged cells are. Write the model in every row"));
        }
        self.has_model |= has_model;
        Ok(())
    }

    /// A machine or a quantization may be left empty, unless that joins rows which the cells above them keep apart.
    fn refuse_pooled_blanks(
        &mut self,
        fields: &Fields,
        row: &Row,
        params: &[(String, String)],
        place: usize,
    ) -> Result<(), Fault> {
        let subjects = fields.mapping.params.iter().filter(|(name, _)| key::role(name) == Role::Subject);
        for (name, template) in subjects.filter(|_| fields.is_table()) {
            if let Some((_, value)) = params.iter().find(|(own, _)| own == name) {
                self.above.insert(name.clone(), value.clone());
            } else if let Some(above) = self.above.get(name)
                && self.above_run.entry((place, name.clone())).or_insert_with(|| above.clone()).as_str() != above
            {
                let field = template.fields().next().unwrap_or(name);
                return Err(wrong(row, field, "the cell is empty, as merged cells are. Fill it in on every row"));
            }
        }
        Ok(())
    }

    fn place_of(&mut self, params: &[(String, String)], row: &Row) -> Result<usize, Fault> {
        let mut telling = params.to_vec();
        telling.retain(|(name, _)| key::role(name) != Role::Description);
        telling.sort_unstable();
        let free = match self.places.entry(telling) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(free) => free,
        };
        let mut draft = Draft::new("");
        draft.run.setup.remove(key::TOOL);
        for (name, value) in params {
            let mut param = match Param::stated(name, value) {
                // Zero is how people write "none", as for the GPUs of a machine without one.
                Err(_) if value.parse() == Ok(0.0) => continue,
                param => {
                    param.map_err(|expected| wrong(row, name, &format!("the value must be {expected}. Correct it")))?
                }
            };
            if let Some(hidden) = param.value.text().as_recorded(name) {
                param.value = Value::of_text(hidden);
            }
            if param.role() != Role::Description {
                // What redaction took out still sets runs apart.
                draft.private(name, Some(value).filter(|_| param.value.text().contains(['<', '$'])));
                draft.fact(name, Some(param.value.text()));
            }
            draft.run.setup.insert(param);
        }
        self.parts.push(draft.finish(true));
        Ok(*free.insert(self.parts.len() - 1))
    }

    pub fn into_parts(mut self) -> Vec<Part> {
        self.parts.iter_mut().for_each(|part| part.run.measurements.sort_by_key(Measurement::position));
        self.parts
    }
}

/// Names what tells the two rows apart. Words and whole numbers are more often settings than other numbers are.
fn same_cell(fields: &Fields, first_line: usize, row: &Row) -> Fault {
    let first = fields.rows().find(|first| first.line == first_line && !std::ptr::eq(*first, row));
    let differs = |field: &String| first.is_some_and(|first| first.get(field) != row.get(field));
    let mut differing: Vec<String> = row.fields().into_iter().filter(differs).collect();
    differing.retain(|field| !fields.mapping.fields().any(|own| own.eq_ignore_ascii_case(field)));
    differing.sort_by_key(|field| {
        let number = row.get(field).and_then(|value| value.text()?.replace(',', ".").parse::<f64>().ok());
        number.map(|number| number.fract() != 0.0)
    });
    let names: Vec<String> = differing.iter().take(3).map(|field| format!("`{}`", Text::message(field))).collect();
    let remedy = match names.is_empty() {
        true => "Add what tells them apart to `params`".into(),
        false => {
            format!("They differ in {}. Add what matters to `params`, or choose rows with `where`", human::list(&names))
        }
    };
    Fault::Whole(format!(
        "line {}: has the same setup and cell as line {first_line}. {remedy}. If they are repeats, set `repeats = true`",
        row.line
    ))
}
