//! The tables of one file, joined into runs and named by their headings.

use std::collections::{BTreeSet, HashMap};

use super::outline::{Section, is_common};
use super::table::{Joins, Table};
use crate::formats::limits::{MAX_SETUPS, check_limits};
use crate::formats::part::{Part, by_setup};
use crate::formats::{ReadError, Signature, Sizes};
use crate::model::{Load, Measurement, Param, Phase, Text, Tokens, key};

/// The parameter that holds what tells the runs of one file apart.
const SECTION: &str = "section";

/// The parts of one run.
struct Group {
    section: Section,
    parts: Vec<Part>,
    sizes: Sizes,
    cells: BTreeSet<(Phase, Option<Tokens>, Load)>,
}

/// What [`crate::formats::Contents`] holds for a file of JSON.
pub fn parts(tables: Vec<Table>, warnings: &mut Vec<String>) -> Result<Vec<Part>, ReadError> {
    let mut runs = Vec::new();
    for Group { section, parts, .. } in groups(tables, warnings)? {
        let joined = by_setup(parts.into_iter().map(Ok)).map_err(|fault| fault.locate(""))?;
        runs.extend(joined.into_iter().map(|part| (part, section.clone())));
    }
    runs.iter().try_for_each(|(part, _)| check_limits(&part.run))?;
    let names = names(&runs);
    let subjects: Vec<_> =
        runs.iter().zip(&names).map(|((part, _), name)| (model(part).cloned(), name.titles.clone())).collect();
    for (((part, section), name), subject) in runs.iter_mut().zip(names).zip(&subjects) {
        // The runs of one table get their variants from what differs in their setups.
        apply(part, section, name, subjects.iter().filter(|other| *other == subject).count() == 1);
    }
    Ok(runs.into_iter().map(|(part, _)| part).collect())
}

fn groups(tables: Vec<Table>, warnings: &mut Vec<String>) -> Result<Vec<Group>, ReadError> {
    let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::<_, Vec<usize>>::new());
    let (mut last, mut parted) = (Section::default(), None);
    for table in tables {
        let section = without_cell(&table);
        // A table without a caption goes on under the last one's.
        let goes_on = (&last.headings, last.serial) == (&section.headings, section.serial);
        last = Section { caption: section.caption.clone().or(last.caption.filter(|_| goes_on)), ..section.clone() };
        for part in table.parts {
            let alike = places.entry((setup(&part), last.headings.clone(), last.caption.clone())).or_default();
            let is_printed_again = |place: &usize| {
                table.export_of.is_none()
                    && groups[*place].parts.iter().any(|own| own.run.measurements == part.run.measurements)
            };
            if alike.iter().any(is_printed_again) {
                continue;
            }
            let cells = || part.run.measurements.iter().map(Measurement::position);
            let has_room = |group: &Group| match table.joins {
                Joins::Never => false,
                Joins::UnlessCellsRepeat => !cells().any(|cell| group.cells.contains(&cell)),
                Joins::Always => true,
            };
            let fits = |place: &usize| has_room(&groups[*place]) && groups[*place].sizes.agree_with(&part.sizes);
            let place =
                alike.iter().copied().filter(fits).find(|place| groups[*place].section.serial == section.serial);
            if place.is_none() && table.joins == Joins::UnlessCellsRepeat && alike.iter().any(fits) {
                parted = parted.or(Some(table.line));
            }
            let place = place.unwrap_or(groups.len());
            if place == MAX_SETUPS {
                return Err(ReadError::Damaged(format!(
                    "has more than the limit of {MAX_SETUPS} setups a file. Split it"
                )));
            }
            if place == groups.len() {
                alike.push(place);
                groups.push(Group {
                    section: section.clone(),
                    parts: Vec::new(),
                    sizes: Sizes::default(),
                    cells: BTreeSet::new(),
                });
            }
            let group = &mut groups[place];
            group.cells.extend(cells());
            group.sizes.add(&part.sizes);
            group.parts.push(part);
        }
    }
    warnings.extend(parted.map(|line| {
        format!(
            "line {line}: this table is a run of its own, as the text above it or a column may tell of another setup. \
             Name each setup in a Markdown heading or give it a file; to join the tables, remove that text"
        )
    }));
    Ok(groups)
}

/// What the table itself says that sets a run apart.
fn setup(part: &Part) -> (Signature, Option<Text>) {
    (part.signature.sorted(), model(part).cloned())
}

fn model(part: &Part) -> Option<&Text> {
    part.run.setup.text(key::MODEL).or(part.run.setup.text(key::SERVED_MODEL))
}

/// Without the titles that only name the one cell of a block, such as "Concurrency 8".
fn without_cell(table: &Table) -> Section {
    let mut section = table.section.clone();
    if let [part] = &table.parts[..]
        && let [cell] = &part.run.measurements[..]
    {
        let numbers = [
            cell.load.at_once().map(f64::from),
            cell.load.rate().map(|rate| rate.get()),
            cell.context.map(|tokens| tokens.0 as f64),
        ];
        let numbers: Vec<f64> = numbers.into_iter().flatten().collect();
        section.headings.retain(|title| !is_common(title, &numbers));
        section.caption.take_if(|title| is_common(title, &numbers));
    }
    section
}

/// What tells a run from the others of its file.
struct Name {
    /// Those that not all runs have.
    titles: Vec<Text>,
    /// From 1, among the runs that have the same setup and titles.
    number: usize,
}

/// Runs that their titles leave alike also get their number.
fn names(runs: &[(Part, Section)]) -> Vec<Name> {
    let mut shared: Vec<&Text> = runs.iter().take(1).flat_map(|(_, section)| section.titles()).collect();
    shared.retain(|title| runs.iter().all(|(_, section)| section.titles().any(|own| own == *title)));
    let own = |section: &Section| section.titles().filter(|title| !shared.contains(title)).cloned().collect();
    let mut names: Vec<Name> = runs.iter().map(|(_, section)| Name { titles: own(section), number: 1 }).collect();

    let mut alike = HashMap::<_, Vec<usize>>::new();
    for (place, (part, _)) in runs.iter().enumerate() {
        alike.entry((setup(part), names[place].titles.clone())).or_default().push(place);
    }
    for places in alike.values() {
        for place in places {
            let (part, section) = &runs[*place];
            // Lengths tell runs apart by themselves, unless they would fit one matrix.
            let is_alike = |other: &&usize| {
                let (other, its_section) = &runs[**other];
                other.sizes.signature() == part.sizes.signature()
                    || (its_section.serial != section.serial && other.sizes.agree_with(&part.sizes))
            };
            if places.iter().filter(is_alike).nth(1).is_some() {
                let number = places.iter().filter(|other| *other <= place).filter(is_alike).count();
                names[*place].titles.push(Text::new(&format!("table {number}")));
                names[*place].number = number;
            }
        }
    }
    names
}

fn apply(part: &mut Part, section: &Section, Name { mut titles, number }: Name, is_only_one: bool) {
    // A run's address is drawn from its facts, so they must not change when the file gains a table.
    let number = (number > 1).then(|| Text::new(&format!("table {number}")));
    part.signature.add("Section", &joined(section.titles().chain(&number)));
    part.run.setup.extend(Param::stated(SECTION, &joined(titles.iter())).ok());
    if model(part).is_none() && part.run.title.is_none() {
        part.run.title = section.headings.last().cloned();
        titles.retain(|title| Some(title) != part.run.title.as_ref());
    }
    if is_only_one {
        part.run.variant = part.run.variant.take().or(Text::line(&joined(titles.iter())));
    }
}

fn joined<'a>(titles: impl Iterator<Item = &'a Text>) -> String {
    titles.map(Text::as_str).collect::<Vec<_>>().join(" · ")
}
