use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{READ_USERS, USERS, columns, project, show};

#[derive(Debug, Clone, Copy)]
enum Shape {
    Table { separator: &'static str, mark: &'static str, line_end: &'static str, above: &'static str },
    Lines,
    List,
    Nested,
}

fn shape() -> impl Strategy<Value = Shape> {
    let table = (
        select(&[",", ";", "\t"][..]),
        select(&[".", ","][..]),
        select(&["\n", "\r\n", "\n\n"][..]),
        select(&["", "Speeds, 2026\n\n"][..]),
    );
    let table = table.prop_map(|(separator, mark, line_end, above)| Shape::Table { separator, mark, line_end, above });
    prop_oneof![3 => table, 2 => select(&[Shape::Lines, Shape::List, Shape::Nested][..])]
}

/// Each row is a number of users, a speed and a remark.
fn written(shape: Shape, rows: &[(usize, f64, &str)]) -> String {
    let objects = || rows.iter().map(|(users, tps, note)| json!({ "note": note, "users": users, "tps": tps }));
    match shape {
        Shape::Table { separator, mark, line_end, above } => {
            let quoted = |cell: &str| format!("\"{}\"", cell.replace('"', "\"\""));
            let row = |(users, tps, note): &(usize, f64, &str)| {
                [quoted(note), users.to_string(), quoted(&format!("{tps:.2}").replace('.', mark))]
            };
            let lines = [["note", "users", "tps"].map(String::from)].into_iter().chain(rows.iter().map(row));
            lines.fold(above.to_owned(), |text, cells| text + &cells.join(separator) + line_end)
        }
        Shape::Lines => objects().map(|row| format!("{row}\n")).collect(),
        Shape::List => format!("{:#}", json!(Vec::from_iter(objects()))),
        Shape::Nested => json!({ "tps": 1, "all": { "rows": Vec::from_iter(objects()) } }).to_string(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 96, failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn every_shape_gives_the_figures_that_were_written(
        shape in shape(), rows in vec((1..9_999_999u32, select(&["", "a, b; c", "two\nlines", "a \"word\"", "5\" tall"][..])), 1..8),
    ) {
        let rows = Vec::from_iter(rows.iter().zip(1..).map(|((speed, note), users)| (users, f64::from(*speed) / 100.0, *note)));
        let each = if matches!(shape, Shape::Nested) { "each = 'all.rows'" } else { "" };
        let settings = format!("[[read]]\nfiles = 'data'\n{each}\ndecode = {{ concurrency = '{{users}}', total = '{{tps}}' }}");
        let read = project(&settings, &[("data", &written(shape, &rows))]).rows("results");
        let expected = Vec::from_iter(rows.iter().map(|(users, speed, _)| format!("{users} {speed}")));
        prop_assert_eq!(columns(&read, "concurrency total_tok_s"), expected);
    }

    #[test]
    fn a_mangled_mapping_or_file_gives_runs_or_a_message(
        edits in vec((any::<bool>(), any::<prop::sample::Index>(), select(&["", "{", "}", "\"", ",", "\n", "é", ".", "*", "[", "-", "9e999"][..])), 1..4),
    ) {
        let mut texts = [READ_USERS, USERS].map(|text| Vec::from_iter(text.chars().map(String::from)));
        for (is_file, place, new) in edits {
            *place.get_mut(&mut texts[usize::from(is_file)]) = new.into();
        }
        let shown = show(&project(&texts[0].concat(), &[("a.csv", &texts[1].concat())]));
        prop_assert!(shown.code == Some(0) || (shown.code < Some(3) && shown.stderr.contains("error: results")), "{shown:?}");
    }
}
