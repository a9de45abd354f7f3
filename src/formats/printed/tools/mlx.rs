//! `mlx_lm.benchmark` and `mlx_lm.generate`. Only the command names the model.

use serde_json::{Value, json};

use crate::formats::printed::command::{Command, Program, UNFIT_COMMAND};
use crate::formats::printed::found::{Block, Found};
use crate::formats::printed::line::{after, first_word, labelled};
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::formats::printed::table::{Joins, Printout, Rows, Skipped};
use crate::formats::readers::timed::{MLX_BENCHMARK, MLX_GENERATE};
use crate::model::engine::Weights;

pub const SIZES: &str = "timing with";
pub const AVERAGES: &str = "averages";
pub const PROMPT: &str = "prompt";
pub const MEMORY: &str = "peak memory";
const OUTPUT: &str = "generation";
const BATCH: &str = "[batch_generate]";

/// The label and value of a line of the benchmark's block.
pub fn trial<'a>(text: &'a str, lower: &str) -> Option<(String, &'a str)> {
    if lower.contains("timing with prompt_tokens=") {
        return Some((SIZES.into(), text));
    }
    let is_ours =
        |label: &str| label == AVERAGES || label.strip_prefix("trial ").is_some_and(|n| n.parse::<u8>().is_ok());
    labelled(text).take_while(|_| lower.contains("prompt_tps=")).find(|(label, _)| is_ours(label))
}

/// The label and line of the block after a reply.
pub fn figure<'a>(text: &'a str, lower: &str) -> Option<(String, &'a str)> {
    let may_be_one = lower.ends_with("tokens-per-sec") || lower.contains("peak memory: ");
    let (label, _) =
        labelled(text).take_while(|_| may_be_one).find(|(label, _)| [PROMPT, OUTPUT, MEMORY].contains(&&**label))?;
    Some((label, text))
}

fn model(command: Option<&Command>) -> Option<String> {
    Some(Weights::of(command?.get("model")?).model)
}

/// The value of `name=12.345`. The tool prints three decimals, so fewer at the end of a line were cut off.
fn field<'a>(line: &'a str, name: &str) -> &'a str {
    let rest = after(line, name).and_then(|rest| rest.strip_prefix('=')).unwrap_or_default();
    let value = rest.split([',', ' ', '`']).next().unwrap_or_default();
    let is_cut =
        value == rest && !value.ends_with('.') && value.split('.').nth(1).is_none_or(|decimals| decimals.len() < 3);
    if is_cut { "" } else { value.trim_end_matches('.') }
}

pub fn read_benchmark(found: &Found<Block>, printout: &mut Printout) {
    let block = &found.content;
    let mut numbers = Numbers::of([].into_iter(), Custom::Points);
    let mut command = found.above.command(Program::MlxBenchmark).filter(|_| !found.above.is_command_shared);
    let sizes = [("prompt_tokens", "p", 512), ("generation_tokens", "g", 1024), ("batch_size", "b", 1)];
    let asked = |command: Option<&Command>, (name, short, default): (&str, &str, u64)| {
        let command = command?;
        if command.has(name) || command.has(short) {
            command.get_any(&[name, short])?.parse().ok()
        } else {
            Some(default)
        }
    };
    // The first version has no batches.
    let printed = |(name, ..): (&str, &str, u64)| {
        let line = block.get(SIZES)?;
        if line.contains(name) {
            field(line, name).parse::<u64>().ok()
        } else {
            Some(1).filter(|_| name == "batch_size" && line.contains(" and "))
        }
    };
    let differs = |command: &Command, size| {
        printed(size).zip(asked(Some(command), size)).is_some_and(|(printed, asked)| printed != asked)
    };
    if command.take_if(|command| sizes.iter().any(|size| differs(command, *size))).is_some() {
        printout.warn(found.line, UNFIT_COMMAND);
    }
    let [prompt, output, batch] = sizes.map(|size| printed(size).or(asked(command, size)));
    // The averages are not one more trial.
    let has_trials = block.iter().any(|(label, _)| label.starts_with("trial"));
    let mut rows = Rows::default();
    for (_, line) in
        block.iter().filter(|(label, _)| if has_trials { label.starts_with("trial") } else { *label == AVERAGES })
    {
        let mut row = || -> Result<Value, String> {
            Ok(json!({
                "printed_by": MLX_BENCHMARK, "model": model(command), "requests": batch, "context": prompt,
                "prompt_tokens": prompt, "output_tokens": output, "is_mean_of_trials": (!has_trials).then_some(1),
                "prompt_speed": numbers.figure(field(line, "prompt_tps"))?,
                "output_speed": numbers.figure(field(line, "generation_tps"))?.ok_or("the line is cut off. Remove it")?,
                "peak_memory_gb": numbers.figure(field(line, "peak_memory"))?,
            }))
        };
        rows.push(found.line, row());
    }
    if rows.read.is_empty() && rows.left_out.is_empty() {
        return printout.skipped.push(Skipped::new(found.line, "the benchmark has no trials. Rerun it"));
    }
    if let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) {
        table.joins = Joins::UnlessCellsRepeat;
    }
}

pub fn read_reply(found: &Found<Block>, printout: &mut Printout) {
    let block = &found.content;
    let Some(output) = block.get(OUTPUT) else { return };
    let command = found.above.command(Program::MlxGenerate);
    let mut numbers = Numbers::of([].into_iter(), Custom::Points);
    let is_batch = output.contains(BATCH);
    // A batch counts the tokens of all its prompts, and a saved prompt is not counted.
    let is_whole_prompt = !is_batch && !command.is_some_and(|command| command.has("prompt_cache_file"));
    let mut timing = |line: &str| -> Result<_, String> {
        let (count, speed) = line.rsplit(':').next().unwrap_or_default().split_once("tokens,").unzip();
        let speed = first_word(speed.or(line.rsplit(':').next()).unwrap_or_default());
        Ok((numbers.count(count.unwrap_or_default())?, numbers.figure(speed)?))
    };
    let row = timing(block.get(PROMPT).unwrap_or_default()).and_then(|(prompt, prompt_speed)| {
        let (output, output_speed) = timing(output)?;
        let memory = block.get(MEMORY).and_then(|line| first_word(line.rsplit(':').next()?).parse::<f64>().ok());
        let prompt = prompt.filter(|_| is_whole_prompt);
        Ok(json!({
            "printed_by": MLX_GENERATE, "model": model(command), "requests": (!is_batch).then_some(1),
            "context": prompt, "prompt_tokens": prompt, "prompt_speed": prompt_speed, "peak_memory_gb": memory,
            "output_tokens": output, "output_speed": output_speed.filter(|_| output != Some(1)),
        }))
    });
    let mut rows = Rows::default();
    rows.push(found.line, row);
    if let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) {
        table.joins = if command.is_some() { Joins::Always } else { Joins::UnlessCellsRepeat };
    }
}
