//! Fuzzes the parser that `PARSER` names. The parsers are private to the library, so their files are compiled in.
#![no_main]
// Each of those files has items that only the rest of the library uses.
#![allow(dead_code, unused_imports)]

#[path = "../../src/formats/mod.rs"]
mod formats;
#[path = "../../src/embed/markers.rs"]
mod markers;
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/runner/wire/mod.rs"]
mod wire;

use std::sync::LazyLock;

use model::Text;

static PARSER: LazyLock<String> = LazyLock::new(|| std::env::var("PARSER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = || String::from_utf8_lossy(bytes);
    match PARSER.as_str() {
        "results" => results(bytes),
        "printed" => printed(bytes),
        "mapped" => mapped(bytes),
        "events" => events(bytes),
        "metrics" => metrics(&text()),
        "words" => words(&text()),
        "markers" => markers(&text()),
        _ => panic!("set PARSER to results, printed, mapped, events, metrics, words or markers"),
    }
});

/// Whatever is read can be written and read again, with the same measurements.
fn results(bytes: &[u8]) {
    let shape = |run: &model::Run| {
        run.measurements.iter().map(|one| (one.position(), one.outcome.status())).collect::<Vec<_>>()
    };
    for part in formats::read_bytes(bytes.into(), "").map(|reading| reading.parts).unwrap_or_default() {
        let again = formats::read_bytes(formats::to_json(&part.run).into(), "").expect("our own output is readable");
        assert_eq!(shape(&again.parts[0].run), shape(&part.run));
    }
}

/// Each table is a copy of itself, and what the tables give can be written and read again.
fn printed(bytes: &[u8]) {
    let name = if bytes.len().is_multiple_of(2) { "a.md" } else { "a.log" };
    [formats::printed::read(bytes, name), formats::printed::read_server_log(bytes)]
        .into_iter()
        .flatten()
        .for_each(tables);
}

fn tables(printout: formats::printed::Printout) {
    for (table, part) in printout.tables.iter().flat_map(|table| table.parts.iter().map(move |part| (table, part))) {
        let own = formats::printed::Recorded { run: &part.run, digits: Some(&table.digits) };
        let mut index = formats::printed::SpeedIndex::default();
        let speeds = index.add(own);
        // The search gives up among hundreds of equal speeds.
        assert!(speeds > 64 || index.held_by(own).len() == speeds, "{table:?}");
    }
    for part in formats::printed::parts(printout.tables, &mut Vec::new()).unwrap_or_default() {
        let again = formats::read_bytes(formats::to_json(&part.run).into(), "").expect("our own output is readable");
        assert_eq!(again.parts[0].run.measurements.len(), part.run.measurements.len());
    }
}

/// A mapping, an empty line, and a file. What they give can be written and read again.
fn mapped(bytes: &[u8]) {
    use formats::mapped::{Mapping, Shape};
    let (settings, file) = bytes.split_at(memchr::memmem::find(bytes, b"\n\n").unwrap_or(0));
    Shape::of(&String::from_utf8_lossy(file), "a");
    let settings = String::from_utf8_lossy(settings);
    let Ok(table) = toml::de::DeTable::parse(&settings) else { return };
    let Ok(mapping) = Mapping::of(&toml::Spanned::new(0..0, toml::de::DeValue::Table(table.into_inner()))) else {
        return;
    };
    for part in formats::mapped::read(file.into(), "a", &[&mapping]).unwrap_or_default().parts {
        let again = formats::read_bytes(formats::to_json(&part.run).into(), "").expect("our own output is readable");
        assert_eq!(again.parts[0].run.measurements.len(), part.run.measurements.len());
    }
}

/// How the bytes are split does not matter.
fn events(bytes: &[u8]) {
    let read = |size: usize| {
        let (mut splitter, mut found) = (wire::events::Splitter::default(), Vec::new());
        let mut deliver = |event: wire::events::Event<'_>| {
            let (wire::events::Event::Data(data) | wire::events::Event::Error(data)) = event;
            let data = String::from_utf8_lossy(data);
            found.push((format!("{event:?}"), wire::chunk::parse(&data).is_ok(), wire::chunk::error_message(&data)));
        };
        bytes.chunks(size).for_each(|piece| splitter.feed(piece, &mut deliver).expect("shorter than the limit"));
        splitter.finish(&mut deliver);
        found
    };
    assert_eq!(read(1 + bytes.len() % 7), read(bytes.len().max(1)));
}

fn metrics(text: &str) {
    let name = "vllm:num_requests_running";
    assert!(wire::metrics::gauge(text, name).is_none_or(f64::is_finite));
    for sample in wire::metrics::samples(text, name) {
        assert!(sample.label("engine").is_none_or(|label| text.contains(label)));
    }
}

/// Nothing that comes before a key on a line of its own lets it through.
fn words(text: &str) {
    const KEY: &str = "Zq9Zq9Zq9";
    let setup = model::Setup::default().with(model::key::LAUNCH_COMMAND, Text::block(text));
    setup.launch_flags().for_each(drop);
    model::holds_secret(text);
    Text::message(text);
    Text::markdown(text);
    ["model", "host", model::REQUEST_FIELDS].iter().for_each(|key| drop(Text::new(text).as_recorded(key)));
    let redacted = Text::block(&format!("{text}\n\nserve --api-key {KEY}"));
    assert!(text.contains("Zq9") || !redacted.is_some_and(|redacted| redacted.contains(KEY)));
}

/// A second pass finds the same markers, already filled.
fn markers(text: &str) {
    const CONTENT: &str = "| a |\n|---|\n| 1 |";
    let Ok(regions) = markers::regions(text) else { return };
    let count = regions.len();
    let filled =
        markers::fill(text, &regions.into_iter().map(|region| (region, CONTENT.to_owned())).collect::<Vec<_>>());
    let again = markers::regions(&filled).expect("filling keeps the markers");
    assert_eq!(again.len(), count);
    assert!(again.iter().all(|region| region.holds(&filled, CONTENT)));
}
