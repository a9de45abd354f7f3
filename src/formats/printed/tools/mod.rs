//! A file for each tool, which knows its columns and labels.

pub mod inference_bench;
pub mod llama_bench;
mod llama_benchy;
pub mod llama_log;
mod llama_steps;
pub mod llama_timings;
mod mlx;
mod ollama;
mod own_csv;
pub mod serving;
mod test_name;
mod vllm_throughput;

use inference_bench::{Session, Titles};

use super::above::Above;
use super::found::{Block, Found, FoundGrid};
use super::grid::{Grid, Row, Separator};
use super::table::Printout;
use super::unknown::{Holds, split};

pub enum Item {
    Grid(Kind, FoundGrid),
    /// One of llm-inference-bench's tables.
    Session(Kind, FoundGrid, Session, Titles),
    Block(Form, Found<Block>),
}

impl Item {
    pub fn above(&mut self) -> &mut Above {
        match self {
            Self::Grid(_, found) | Self::Session(_, found, ..) => &mut found.above,
            Self::Block(_, found) => &mut found.above,
        }
    }
}

/// The kinds of block.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Serving,
    Ollama,
    LlamaCli,
    MlxBenchmark,
    MlxReply,
    Throughput,
}

impl Form {
    /// The block that starts with this line.
    pub fn start(text: &str, lower: &str) -> Option<(Self, Block)> {
        let of_figure = |form: Self| {
            let ((label, value), mut block) = (form.figure(text, lower)?, Block::default());
            block.add(label, value);
            Some((form, block))
        };
        let others = [Self::Ollama, Self::LlamaCli, Self::MlxBenchmark, Self::MlxReply, Self::Throughput];
        let is_start = |(_, block): &(Self, Block)| block.get(mlx::MEMORY).is_none();
        let other = || others.into_iter().find_map(of_figure).filter(is_start);
        serving::start(text, lower).map(|block| (Self::Serving, block)).or_else(other)
    }

    /// The label and value of a line of such a block.
    pub fn figure<'a>(self, text: &'a str, lower: &str) -> Option<(String, &'a str)> {
        match self {
            Self::Serving => serving::figure(text),
            Self::Ollama => ollama::figure(text, lower),
            Self::LlamaCli => llama_timings::figure(text, lower),
            Self::MlxBenchmark => mlx::trial(text, lower),
            Self::MlxReply => mlx::figure(text, lower),
            Self::Throughput => vllm_throughput::figure(text, lower),
        }
    }

    pub fn follows_reply(self) -> bool {
        matches!(self, Self::Ollama | Self::LlamaCli | Self::MlxReply)
    }
}

/// Whether a block can only start with this label.
pub fn is_first_label(label: &str) -> bool {
    [llama_timings::PROMPT, llama_timings::SUMMARY, mlx::SIZES, mlx::PROMPT, vllm_throughput::SPEEDS].contains(&label)
}

pub fn is_last_label(label: &str) -> bool {
    [
        ollama::LAST_LABEL,
        llama_timings::OUTPUT,
        llama_timings::SUMMARY,
        mlx::AVERAGES,
        mlx::MEMORY,
        vllm_throughput::OUTPUTS,
    ]
    .contains(&label)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Rows such as `pp512` and `tg128`, of llama-bench or llama-benchy.
    Tests,
    LlamaBenchCsv,
    /// Of llama-batched-bench or llama-sweep-bench.
    Steps,
    Matrix,
    Prefill,
    Own,
}

/// The table that starts with this line, if we know its columns.
pub fn header(text: &str, lower: &str) -> Option<(Kind, Grid)> {
    const LONGEST: usize = 8192;
    // Most lines have none of these, and are never split.
    const WORDS: [&str; 9] = ["test", "avg_ts", "avg ts", "s_tg", "s_pp", "conc", "tok_s", "tok/s", "phase"];
    if text.len() > LONGEST || !WORDS.iter().any(|word| lower.contains(word)) {
        return None;
    }
    let spaced = llama_steps::spaced_header(text);
    Separator::ALL.into_iter().find_map(|separator| {
        let grid = Grid::new(spaced.as_deref().unwrap_or(text), separator);
        if grid.names.len() < 2 {
            return None;
        }
        if let Some(grid) = llama_bench::csv_header(&grid) {
            return Some((Kind::LlamaBenchCsv, grid));
        }
        let kinds = [
            (Kind::Tests, test_name::is_header as fn(&Grid) -> bool),
            (Kind::Steps, llama_steps::is_header),
            (Kind::Matrix, inference_bench::is_matrix_header),
            (Kind::Prefill, inference_bench::is_prefill_header),
            (Kind::Own, own_csv::is_header),
        ];
        kinds.into_iter().find(|(_, is_header)| is_header(&grid)).map(|(kind, _)| (kind, grid))
    })
}

impl Kind {
    fn columns(self) -> fn(&Grid, usize) -> Holds {
        match self {
            Self::Tests => test_name::holds,
            Self::Steps => llama_steps::holds,
            Self::Matrix | Self::Prefill => inference_bench::holds,
            // Their readers take every column.
            Self::LlamaBenchCsv | Self::Own => |_, _| Holds::Result,
        }
    }

    /// Whether the row is of a test that the table has already.
    pub fn repeats(self, grid: &Grid, row: &Row) -> bool {
        const FARTHEST: usize = 256;
        let places =
            Vec::from_iter((0..grid.names.len()).filter(|column| self.columns()(grid, *column) == Holds::Place));
        let is_same = |earlier: &Row| earlier.cells_at(&places) == row.cells_at(&places);
        matches!(self, Self::Tests | Self::Steps) && grid.rows.iter().rev().take(FARTHEST).any(is_same)
    }

    /// Whether a line that is drawn like a row is one of this table's. Right under another row, it need not look right.
    pub fn claims(self, grid: &Grid, row: &Row, is_adjacent: bool) -> bool {
        let has_number = |cell: &String| cell.trim_start_matches('~').starts_with(|c: char| c.is_ascii_digit());
        let is_whole = row.cells.len() == grid.names.len();
        match self {
            Self::Own => true,
            _ if is_adjacent && grid.separator == Separator::Bars => true,
            Self::Tests => test_name::is_row(grid, row),
            Self::LlamaBenchCsv => {
                row.is_cut || (2 * row.cells.len() > grid.names.len() && row.cells.iter().any(has_number))
            }
            Self::Steps => is_whole && 2 * row.cells.iter().filter(|cell| has_number(cell)).count() > row.cells.len(),
            Self::Matrix | Self::Prefill => is_whole && row.cells.first().is_some_and(has_number),
        }
    }
}

pub fn read(items: Vec<Item>) -> Printout {
    let mut printout = Printout::default();
    let mut sessions = inference_bench::Sessions::default();
    let mut ollama = ollama::Caches::of(&items);
    for item in items {
        match item {
            Item::Grid(kind, found) => {
                for found in split(found, kind.columns(), &mut printout) {
                    let read = match kind {
                        Kind::Tests if llama_benchy::is_its(&found) => llama_benchy::read,
                        Kind::Tests => llama_bench::read_table,
                        Kind::LlamaBenchCsv => llama_bench::read_csv,
                        Kind::Steps => llama_steps::read,
                        _ => own_csv::read,
                    };
                    read(&found, &mut printout);
                }
            }
            Item::Session(kind, found, session, titles) => {
                for found in split(found, kind.columns(), &mut printout) {
                    sessions.add(found, session.clone(), &titles, &mut printout);
                }
            }
            Item::Block(Form::Serving, found) => serving::read(&found, &mut printout),
            Item::Block(Form::Ollama, found) => ollama.read(&found, &mut printout),
            Item::Block(Form::LlamaCli, found) => llama_timings::read(&found, &mut printout),
            Item::Block(Form::MlxBenchmark, found) => mlx::read_benchmark(&found, &mut printout),
            Item::Block(Form::MlxReply, found) => mlx::read_reply(&found, &mut printout),
            Item::Block(Form::Throughput, found) => vllm_throughput::read(&found, &mut printout),
        }
    }
    sessions.finish(&mut printout);
    printout.tables.retain(|table| !table.parts.is_empty());
    printout.tables.sort_by_key(|table| table.line);
    printout.skipped.sort_by_key(|skipped| skipped.line);
    printout
}
