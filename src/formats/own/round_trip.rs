//! What we write reads back unchanged. Records never reach a command's output, so this is tested from inside.

use proptest::collection::vec;
use proptest::option::of;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::formats::{read_bytes, to_json, to_json_with_records};
use crate::model::*;

fn read(json: String) -> Run {
    read_bytes(json.into_bytes(), "run.json").unwrap().parts.remove(0).run
}

fn text() -> impl Strategy<Value = Text> {
    "[a-z]([ -~é模😀]|NaN|Infinity){0,8}".prop_map(|text| Text::new(&text))
}

fn texts<const N: usize>() -> impl Strategy<Value = [Option<Text>; N]> {
    proptest::array::uniform(of(text())).boxed()
}

fn numbers<const N: usize>() -> impl Strategy<Value = [f64; N]> {
    proptest::array::uniform(prop_oneof![Just(0.0), 1e-6..1e8]).boxed()
}

fn counts<const N: usize>() -> impl Strategy<Value = [Option<u64>; N]> {
    proptest::array::uniform(of(0..1u64 << 50)).boxed()
}

prop_compose! {
    fn figures()(
        total in 1e-6..1e8, [active, seconds] in numbers(), [completed, failed, prompt, output] in counts(),
        others in vec((proptest::sample::select(stored_metrics()), 1e-6..100.0, of(0.0..9.0), of(1..99u64)), 0..8),
    ) -> Figures {
        let mut figures = Figures::new(Counts {
            avg_active: Positive::new(active), completed, failed, prompt_tokens: prompt.map(Tokens),
            output_tokens: output.map(Tokens), measured: Seconds::new(seconds),
        });
        figures.set(Metric::TOTAL, Some::<f64>(total));
        for (metric, value, deviation, samples) in others {
            figures.set(metric, Some::<f64>(value));
            figures.set_spread(metric, deviation, samples);
        }
        figures
    }
}

fn stored_metrics() -> Vec<Metric> {
    Metric::every().filter(|metric| !metric.is_derived()).collect()
}

prop_compose! {
    fn measurement()(
        phase in 0..3usize, context in of(0..1u64 << 40), at_once in of(1..u32::MAX), [rate] in numbers(),
        status in 0..8usize, mut figures in figures(), reason in "[a-z]{1,9}( [a-zé0-9]{1,9}){0,3}".prop_map(|text| Text::new(&text)), remarks in vec(text(), 0..3),
    ) -> Measurement {
        let load = at_once.map(Load::AtOnce).or(RequestRate::new(rate).map(Load::Rate)).unwrap_or(Load::Unstated);
        let outcome = match Status::ALL[status] {
            Status::Valid => {
                figures.counts.failed = figures.counts.failed.map(|_| 0);
                Outcome::Valid(figures)
            }
            Status::Queued => Outcome::Queued(figures, reason),
            Status::Partial => Outcome::Partial(figures, reason),
            Status::Looped => Outcome::Looped(reason),
            Status::OverCapacity => Outcome::OverCapacity(reason),
            Status::Failed => Outcome::Failed(reason),
            Status::Implausible => Outcome::Implausible(reason),
            Status::NotRun => Outcome::NotRun(reason),
        };
        Measurement { remarks, ..Measurement::new(Phase::ALL[phase], context.map(Tokens), load, outcome) }
    }
}

prop_compose! {
    fn run()(
        [title, variant, first_line, second_line] in texts(), [date] in numbers(),
        known in vec((proptest::sample::select(key::ALL), text(), 1..u32::MAX), 0..20),
        [tags, caveats, sources] in proptest::array::uniform(vec(text(), 0..3)),
        options in vec((text(), text()), 0..3), own in of(text()), measurements in vec(measurement(), 1..5),
    ) -> Run {
        let block = first_line.zip(second_line).and_then(|(a, b)| Text::block(&format!("{a}\n\t{b}")));
        let notes = block.as_deref().and_then(Text::markdown);
        let mut setup = Setup::default().with(key::LAUNCH_COMMAND, block);
        for (known, text, number) in known {
            let value = known.kind.parse(&text).or(known.kind.of_number(number.into())).or(known.kind.parse("cold"));
            setup.extend(value.map(|value| Param::of_known(known, value)));
        }
        for group in [Group::Engine, Group::Method] {
            let options = options.iter().filter_map(|(name, value)| Param::option(group, name, value));
            options.for_each(|option| setup.insert_beside(option));
        }
        setup.extend(own.and_then(|value| Param::stated("my_own_key", &value).ok()));
        let date = Date::from_unix_seconds(date * 20.0);
        Run { title, variant, date, tags, notes, caveats, sources, setup, measurements }
    }
}

/// A request whose chunks each come so many seconds after the last, with so many tokens.
fn request(sent: f64, chunks: impl Iterator<Item = (f64, u64)>, ending: Ending) -> RequestRecord {
    let progress = chunks.scan(Checkpoint { at: sent, tokens: Tokens(0) }, |last, (wait, tokens)| {
        *last = Checkpoint { at: last.at + wait, tokens: Tokens(last.tokens.0 + tokens) };
        Some(*last)
    });
    RequestRecord { sent, prompt_tokens: Some(Tokens(8192)), cached_tokens: None, progress: progress.collect(), ending }
}

fn recorded(records: Records) -> Run {
    let outcome = Outcome::Valid(records.figures(Phase::Decode));
    let cell = Measurement::new(Phase::Decode, Some(Tokens(8192)), Load::AtOnce(128), outcome);
    Run { measurements: vec![Measurement { records: Some(Box::new(records)), ..cell }], ..Run::default() }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_run_reads_back_exactly(run in run()) {
        prop_assert_eq!(read(to_json(&run)), run);
    }

    #[test]
    fn the_chunks_that_are_written_give_the_figures_of_all(
        requests in vec((0.0..4.0, vec((0.01..0.5, 1..5u64), 0..40), any::<bool>()), 1..6),
        window in of((0.0..3.0, 1.0..6.0)),
    ) {
        let requests = requests.into_iter().map(|(sent, chunks, is_cut)| {
            request(sent, chunks.into_iter(), if is_cut { Ending::Cut } else { Ending::Completed })
        });
        let window = window.map(|(start, length): (f64, f64)| Window { start, end: start + length });
        let run = recorded(Records::new(window, requests.collect()));
        prop_assume!(run.measurements[0].outcome.figures().unwrap().get(Metric::TOTAL).is_some());
        let json = to_json_with_records(&run);
        prop_assert!(!json.contains("total_tok_s"));
        let back = read(json.clone());
        prop_assert_eq!(&back.measurements[0].outcome, &run.measurements[0].outcome);
        prop_assert_eq!(to_json_with_records(&back), json);
    }
}

#[test]
fn thirty_seconds_of_128_streams_take_little_room() {
    // 100 tok/s a stream, in requests of 256 tokens, with every chunk recorded.
    let starts =
        (0..128).flat_map(|stream| (0..13).map(move |turn| f64::from(stream) / 997.0 + f64::from(turn) * 2.56));
    let requests = starts.map(|sent| request(sent, std::iter::repeat_n((0.01, 1), 256), Ending::Completed));
    let run = recorded(Records::new(Some(Window { start: 1.0, end: 31.0 }), requests.collect()));
    let size = to_json_with_records(&run).len();
    assert!(size < 300_000, "{size} bytes");
}
