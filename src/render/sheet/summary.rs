//! A line for each run of a folder.

use super::{List, Note, Sheet, notes};
use crate::analysis::{Cell, Headline};
use crate::model::{Phase, Text, human, key};
use crate::render::subject::Subject;

/// With the site's base URL, each row leads to its run's page.
pub fn sheet(runs: &[Subject], base_url: Option<&str>) -> Sheet {
    let columns = ["Run", "One request", "Peak total", "Peak prefill", "Model", "Hardware", "Engine", "Date"];
    let mut tools: Vec<&str> =
        runs.iter().filter_map(|subject| subject.run.setup.text(key::TOOL)).map(Text::as_str).collect();
    tools.sort_unstable();
    tools.dedup();
    let mut notes = vec![Note::new("Speeds", "from valid cells only, each with the cell that it comes from.")];
    let headlines = runs.iter().map(|subject| Headline::of(&subject.grid));
    if headlines
        .flat_map(|cells| [cells.one_request, cells.peak])
        .flatten()
        .any(|cell| cell.at.phase == Phase::EndToEnd)
    {
        notes.push(notes::end_to_end().into_caution());
    }
    if tools.len() > 1 {
        notes.push(Note::caution("Methods differ", format!("{} do not measure alike.", human::list(&tools))));
    }
    let names = names(runs);
    for (subject, name) in runs.iter().zip(&names) {
        notes.extend(notes::caveats(subject).into_iter().map(|note| Note::caution(name, note.text)));
    }
    let rows: Vec<_> = runs.iter().zip(names).map(|(subject, name)| row(subject, name)).collect();
    let used: Vec<usize> = (0..columns.len()).filter(|column| rows.iter().any(|row| row[*column].is_some())).collect();
    let field = |field: &Option<String>| field.as_deref().unwrap_or(human::MISSING).to_owned();
    let link = |subject: &Subject| Some(format!("{}/runs/{}/", base_url?.trim_end_matches('/'), subject.slug));
    let list = List {
        heading: String::new(),
        columns: used.iter().map(|column| columns[*column].into()).collect(),
        rows: rows.iter().map(|row| used.iter().map(|column| field(&row[*column])).collect()).collect(),
        links: runs.iter().filter_map(link).collect(),
    };
    let subtitle = human::counted(runs.len(), "run") + " · speeds in tok/s";
    Sheet { title: "Speed tests".into(), subtitle, lists: vec![list], notes, ..Sheet::default() }
}

/// The user's title or else the path, followed by what sets the run apart where another has the same.
fn names(runs: &[Subject]) -> Vec<String> {
    let plain: Vec<&Text> = runs.iter().map(|subject| subject.run.title.as_ref().unwrap_or(&subject.name)).collect();
    let mut uses = std::collections::HashMap::<&str, usize>::new();
    plain.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let name = |(subject, name): (&Subject, &&Text)| {
        let apart = if subject.run.title.is_some() {
            subject.apart()
        } else {
            subject.run.variant.as_deref().map(String::from)
        };
        apart.filter(|_| uses[name.as_str()] > 1).map_or_else(|| name.to_string(), |apart| format!("{name} ({apart})"))
    };
    runs.iter().zip(&plain).map(name).collect()
}

fn row(subject: &Subject, name: String) -> [Option<String>; 8] {
    let run = &subject.run;
    let headline = Headline::of(&subject.grid);
    let figure = |cell: Option<&Cell>| {
        let (at, speed) = (cell?.at, human::speed(cell?.value(cell?.speed_metric())?));
        let phase = if at.phase == Phase::EndToEnd { "end to end " } else { "" };
        Some(format!("{speed} ({phase}{})", subject.labels.place_of(at, cell?.speed_metric())))
    };
    let engine = [key::ENGINE, key::ENGINE_VERSION].into_iter().filter_map(|key| run.setup.text(key));
    [
        Some(name),
        figure(headline.one_request.or(headline.per_request)),
        figure(headline.peak),
        figure(headline.peak_prefill),
        subject.model().map(str::to_owned),
        subject.hardware(),
        Some(engine.map(Text::as_str).collect::<Vec<_>>().join(" ")).filter(|engine| !engine.is_empty()),
        run.date.map(|date| date.day()),
    ]
}
