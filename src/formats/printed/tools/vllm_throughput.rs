//! What `vllm bench throughput` prints, which is more than its JSON holds.

use serde_json::{Value, json};

use crate::formats::printed::above::Fact;
use crate::formats::printed::command::{Command, Program, UNFIT_COMMAND};
use crate::formats::printed::found::{Block, Found};
use crate::formats::printed::line::{first_word, labelled};
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::formats::printed::table::{Printout, Rows};
use crate::formats::readers::vllm_throughput::OPTIONS;
use crate::model::engine::Weights;

pub const SPEEDS: &str = "throughput";
const PROMPTS: &str = "total num prompt tokens";
pub const OUTPUTS: &str = "total num output tokens";

/// The label and value of a line of the block.
pub fn figure<'a>(text: &'a str, lower: &str) -> Option<(String, &'a str)> {
    let may_be_one = lower.contains("total num ") || (lower.contains(" requests/s, ") && lower.contains(" tokens/s"));
    labelled(text).take_while(|_| may_be_one).find(|(label, _)| [SPEEDS, PROMPTS, OUTPUTS].contains(&&**label))
}

pub fn read(found: &Found<Block>, printout: &mut Printout) {
    let Some(speeds) = found.content.get(SPEEDS) else { return };
    let mut numbers = Numbers::of(speeds.split(", ").map(first_word), Custom::Points);
    let mut rows = Rows::default();
    rows.push(found.line, row(found, speeds, &mut numbers, printout));
    printout.add(found.line, &found.section, rows, numbers.digits);
}

fn row(found: &Found<Block>, speeds: &str, numbers: &mut Numbers, printout: &mut Printout) -> Result<Value, String> {
    let (block, above) = (&found.content, &found.above);
    let mut speed = |units: &[&str]| {
        let parts = speeds.split(", ").filter_map(|part| part.split_once(' '));
        let mut named = parts.filter(|(_, unit)| units.iter().any(|own| unit.starts_with(own)));
        named.next().map_or(Ok(None), |(figure, _)| numbers.figure(figure))
    };
    // Old versions print only `tokens/s`, which counts the prompts too.
    let (rate, combined, output) =
        (speed(&["requests/s"])?, speed(&["total tokens/s", "tokens/s"])?, speed(&["output tokens/s"])?);
    let count = |label| numbers.count(first_word(block.get(label).unwrap_or_default()));
    let (prompts, outputs) = (count(PROMPTS)?, count(OUTPUTS)?);
    let seconds =
        outputs.zip(output).map(|(tokens, speed)| tokens as f64 / speed).filter(|seconds| seconds.is_normal());
    // The rate has two decimals, so the number of requests follows only this closely.
    let estimate = rate.zip(seconds).map(|(rate, seconds)| (rate * seconds, 0.0051 * seconds));

    let commands = [Program::Throughput, Program::Serving]
        .map(|program| above.command(program).filter(|command| program == Program::Throughput || command.is_echo));
    let mut command = commands.into_iter().flatten().next().filter(|_| !above.is_command_shared);
    let asked = |command: &Command| command.get("num_prompts")?.parse::<f64>().ok();
    if command
        .take_if(|command| {
            asked(command).zip(estimate).is_some_and(|(asked, (own, error))| (asked - own).abs() > error + 0.01 * own)
        })
        .is_some()
    {
        printout.warn(found.line, UNFIT_COMMAND);
    }
    let requests = command.and_then(asked).or(estimate.filter(|(_, error)| *error < 0.5).map(|(own, _)| own.round()));
    let roughly = requests.or(estimate.filter(|(own, error)| *error < 0.02 * own).map(|(own, _)| own));
    let engine = above.get(Fact::VllmEngine).map(Command::of_fields);
    let option = |name: &str| engine.as_ref().and_then(|engine| engine.get(name)).or_else(|| command?.get(name));
    let length = |names: [&str; 2]| names.into_iter().find_map(option)?.parse::<u64>().ok();
    let is_fixed = option("dataset_name").is_none_or(|name| name == "random") && option("dataset").is_none();
    let mean = |tokens: Option<u64>| Some((tokens? as f64 / roughly.filter(|count| *count >= 1.0)?).round() as u64);
    let mut row = json!({
        "elapsed_time": seconds, "num_requests": requests, "total_num_tokens": null, "requests_per_second": rate,
        "tokens_per_second": combined, "output_tokens_per_second": output, "total_output_tokens": outputs,
        "input_len": mean(prompts).or(length(["input_len", "random_input_len"]).filter(|_| is_fixed)),
        "output_len": length(["output_len", "random_output_len"]).filter(|_| is_fixed),
        "model": option("model").map(|name| Weights::of(name).model), "dataset_name": option("dataset_name"),
        "quantization": option("quantization"), "vllm_version": option("version"),
    });
    for (key, value) in OPTIONS.into_iter().filter_map(|key| Some((key, option(key)?))) {
        row[key] = value.trim_start_matches("torch.").into();
    }
    if let Some(size) = command.and_then(|command| command.get("tp")) {
        row["tensor_parallel_size"] = size.into();
    }
    Ok(row)
}
