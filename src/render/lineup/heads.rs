//! What a test is called: over a column, in a cell and in a sentence.

use crate::analysis::lineup::{Column, Question, Test};
use crate::model::{Load, Phase, Tokens, human};
use crate::render::labels::prompt;
use crate::render::sheet::Label;

/// `Decode` over `at 32K`.
pub fn head(column: Column) -> Label {
    let test = column.test;
    match (column.question, test.at.phase) {
        (Question::Peak, _) => Label::new("Peak", whole(test)),
        (_, Phase::Prefill) => Label::new("Prefill", whole(test)),
        _ if test.is_per_request => Label::new("Output", whole(test)),
        (_, Phase::Decode) => Label::new("Decode", length(test)),
        (_, Phase::EndToEnd) => Label::new("End to end", length(test)),
    }
}

/// For peaks that were reached under many loads. With `shared`, they have the rest of that test in common.
pub fn peak(shared: Option<Test>) -> Label {
    let many = |test: Test| whole(test).replacen(&load(test), "many users", 1);
    Label::new("Peak", shared.map_or("total for many users".into(), many))
}

/// `at 32K`, `empty context`, `512 tokens`, `2K on top of 32K`
pub fn length(test: Test) -> String {
    match test.at.context {
        None => "unknown context".into(),
        Some(_) if test.is_prefill() => prompt(test),
        Some(Tokens(0)) => "empty context".into(),
        Some(Tokens(short @ ..1024)) => format!("at {short} tokens"),
        Some(context) => format!("at {}", human::context(context)),
    }
}

/// `16 users`, `2 req/s`, `per request`
pub fn load(test: Test) -> String {
    let load = test.at.load;
    let all = load.at_once().map_or_else(|| load.phrase(), |users| human::counted(users as usize, "user"));
    match load {
        _ if !test.is_per_request => all,
        Load::Unstated => "per request".into(),
        _ => format!("per request with {all}"),
    }
}

/// `16 users, at 8K, end to end`. One user and an empty context go without saying, beside the rest.
pub fn whole(test: Test) -> String {
    let is_plain = !test.is_for_one() && matches!(test.at.context, None | Some(Tokens(0)));
    let parts = [
        (!test.is_for_one()).then(|| load(test)),
        (!is_plain).then(|| length(test)),
        (test.at.phase == Phase::EndToEnd).then(|| "end to end".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ").replace(", at ", " at ")
}

/// Only what differs from the column's test.
pub fn departure(test: Test, usual: Test) -> String {
    let parts = [
        ((test.at.load, test.is_per_request) != (usual.at.load, usual.is_per_request)).then(|| load(test)),
        ((test.at.context, test.depth) != (usual.at.context, usual.depth)).then(|| length(test)),
        (test.at.phase != usual.at.phase).then(|| test.at.phase.label().to_lowercase()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `decode at 32K`, `prefill of 512 tokens`
pub fn in_sentence(test: Test) -> String {
    match (test.at.phase, test.at.context) {
        (Phase::Prefill, Some(_)) => format!("prefill of {}", whole(test)),
        (Phase::Prefill, None) => "prefill".into(),
        (Phase::Decode, None | Some(Tokens(0))) if test.is_for_one() => "decode".into(),
        (Phase::Decode, _) if test.is_for_one() => format!("decode {}", length(test)),
        _ => whole(test),
    }
}
