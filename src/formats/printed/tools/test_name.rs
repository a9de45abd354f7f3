//! What llama-bench and llama-benchy share: a `test` such as `tg128 @ d4096`, and its speed.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::llama_bench::KEYS;
use crate::formats::printed::grid::{Grid, Row};
use crate::formats::printed::outline::Section;
use crate::formats::printed::unknown::Holds;
use crate::model::Text;

const SPEED_UNITS: [&str; 4] = ["t/s", "tok/s", "tokens/s", "t_s_mean"];
/// Scripts take these out of a test's name, and give them columns.
const DEPTH: [&str; 3] = ["depth", "n_depth", "context_size"];
const REQUESTS: [&str; 2] = ["concurrency", "conc"];

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Test {
    pub prompt: Option<u64>,
    pub output: Option<u64>,
    pub depth: u64,
    /// ik_llama.cpp's `tg64@pp512`, which times only the output.
    pub is_after_prompt: bool,
    /// llama-benchy's `(c4)`.
    pub requests: Option<u64>,
    /// llama-benchy's `ctx_pp` and `ctx_tg`, whose lengths are 0 here.
    pub loads_context: bool,
}

impl Test {
    pub fn parse(cell: &str) -> Option<Self> {
        static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let sizes = r"(?:pp(\d+k?)(?:\+tg(\d+k?))?|tg(\d+k?)(?:@pp(\d+k?))?|ctx_(pp|tg))";
            Regex::new(&format!(r"^{sizes}(?:(?:@d?|d)(\d+k?))?(?:\(?c(\d+)\)?)?$")).ok()
        });
        let name = cell.to_lowercase().replace([' ', ','], "");
        let parts = NAME.as_ref()?.captures(&name)?;
        // The outer `None` is a number too large to be a length.
        let size = |group: usize| match parts.get(group).map(|digits| digits.as_str()) {
            None => Some(None),
            Some(digits) => {
                let (digits, scale) = digits.strip_suffix('k').map_or((digits, 1), |digits| (digits, 1024));
                digits.parse::<u32>().ok().map(|size| Some(u64::from(size) * scale))
            }
        };
        let context_phase = parts.get(5).map(|phase| phase.as_str());
        Some(Self {
            prompt: size(1)?.or(size(4)?).or((context_phase == Some("pp")).then_some(0)),
            output: size(2)?.or(size(3)?).or((context_phase == Some("tg")).then_some(0)),
            depth: size(6)?.unwrap_or(0),
            is_after_prompt: parts.get(4).is_some(),
            requests: size(7)?,
            loads_context: context_phase.is_some(),
        })
    }

    pub fn of(grid: &Grid, row: &Row) -> Result<Self, String> {
        // Empty cells at the end are often lost. The test in its column shows that the rest are in place.
        let lacks_only_end =
            row.cells.len() < grid.names.len() && !row.is_cut && !row.is_summary() && is_row(grid, row);
        if let Some(misfit) = grid.misfit(row).filter(|_| !lacks_only_end) {
            return Err(misfit);
        }
        let unknown = "its test is not one such as `pp512` or `tg128 @ d4096`. Correct or remove the row";
        let mut test = Self::parse(row.cell(column(grid))).ok_or(unknown)?;
        let numbers = grid.numbers(&[]);
        let beside = |names: &[&str], sign| numbers.count(row.cell(grid.column(names)).trim_start_matches(sign));
        if test.depth == 0 {
            test.depth = beside(&DEPTH, 'd')?.unwrap_or(0);
        }
        test.requests = test.requests.or(beside(&REQUESTS, 'c')?);
        Ok(test)
    }
}

pub fn column(grid: &Grid) -> Option<usize> {
    grid.column(&["test", "test_name"])
}

pub fn holds(grid: &Grid, place: usize) -> Holds {
    const RESULTS: [&str; 6] = ["ttfr", "ttft", "est_ppt", "t_s_", "peak", "stddev"];
    let name = grid.names[place].as_str();
    if SPEED_UNITS.iter().chain(&RESULTS).any(|word| name.contains(word)) {
        Holds::Result
    } else if Some(place) <= column(grid) || is_of_test(name) || KEYS.iter().any(|(short, _)| *short == name) {
        Holds::Place
    } else {
        Holds::Unknown
    }
}

/// Whether the column is a part of the test's name.
pub fn is_of_test(name: &str) -> bool {
    DEPTH.contains(&name) || REQUESTS.contains(&name) || ["test", "test_name"].contains(&name)
}

pub fn is_header(grid: &Grid) -> bool {
    const MOST_COLUMNS: usize = 64;
    grid.names.len() <= MOST_COLUMNS && column(grid).is_some() && !speed_columns(grid).is_empty()
}

pub fn is_row(grid: &Grid, row: &Row) -> bool {
    Test::parse(row.cell(column(grid))).is_some()
}

/// People also head tables of their own with `Test` and `tok/s`.
pub fn is_a_tools(grid: &Grid) -> bool {
    let has_its_columns = ["params", "ngl", "ttfr (ms)", "t_s_mean"].iter().any(|name| grid.has(name));
    has_its_columns || grid.rows.iter().any(|row| is_row(grid, row))
}

/// More than one where builds or machines are set side by side, as in `t/s (main)` and `t/s (PR)`.
pub fn speed_columns(grid: &Grid) -> Vec<usize> {
    const OTHERS: [&str; 13] =
        ["peak", "req", "speedup", "delta", "δ", "diff", "ratio", "%", "std", "/w", "per ", "gain", "_err"];
    let is_speed = |name: &str| {
        SPEED_UNITS.iter().any(|unit| name.contains(unit)) && !OTHERS.iter().any(|word| name.contains(word))
    };
    (0..grid.names.len()).filter(|column| is_speed(&grid.names[*column])).collect()
}

/// Each speed column with its section. Where there are several, their titles name them.
pub fn sides(grid: &Grid, section: &Section) -> Vec<(usize, Section)> {
    let columns = speed_columns(grid);
    let side = |column: &usize| {
        let title = SPEED_UNITS.iter().fold(grid.titles[*column].clone(), |title, unit| title.replace(unit, ""));
        let name = Text::message(title.replace(['(', ')'], " ").trim_matches([' ', ',', ':']));
        let mut section = section.clone();
        if columns.len() > 1 {
            section.headings.extend(section.caption.take());
            section.caption = Some(name).filter(|name| !name.is_empty());
        }
        (*column, section)
    };
    columns.iter().map(side).collect()
}
