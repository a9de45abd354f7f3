//! Finds the tables and blocks in a text, line by line, each with what the lines around it say.

mod around;

use super::above::{Above, Fact};
use super::beside::Beside;
use super::command::Program;
use super::found::Found;
use super::grid::Grid;
use super::line;
use super::outline::{Markup, Outline};
use super::paragraph::Paragraph;
use super::regions::Regions;
use super::replies::Replies;
use super::stream::Listener;
use super::table::{Printout, Skipped};
use super::tools::inference_bench::{Session, Titles};
use super::tools::{self, Form, Item, Kind};
use crate::formats::fault::GIT_CONFLICT;
use crate::model::{holds_secret, human};

const MOST_TABLE_MIB: usize = 32;
const MOST_TABLE_LINES: usize = 100_000;

#[derive(Default)]
pub struct Scanner {
    pub holds_secret: bool,
    items: Vec<Item>,
    /// While the last item may go on.
    open: Option<Open>,
    kept_bytes: usize,
    kept_lines: usize,
    outline: Outline,
    above: Above,
    /// Of the heading under which `above` last learned something, unless it has not since the last item.
    above_level: Option<usize>,
    session: Session,
    replies: Replies,
    paragraph: Paragraph,
    follows_blank: bool,
    regions: Regions,
    /// The line at which the tables passed the limit.
    overflow: Option<usize>,
    is_indented: bool,
    /// Whether a server or another benchmark may have printed the timing lines of llama.cpp.
    has_other_timings: bool,
    /// Whether the last line was one of a block, and whether it had no end.
    ends_in_block: bool,
    ends_within_line: bool,
    beside: Option<Beside>,
    /// A row of CSV whose quoted cell goes on in the next line.
    unclosed: Option<(usize, String)>,
}

#[derive(Default)]
struct Open {
    is_commented: bool,
    /// Lines since the last one that belonged to it, blank ones aside.
    gap: usize,
}

impl Listener for Scanner {
    fn read(&mut self, first_line: usize, text: &str, line_break: char) {
        if self.overflow.is_some() {
            return;
        }
        self.holds_secret = self.holds_secret || holds_secret(text);
        self.ends_within_line = !text.ends_with(['\n', '\r']);
        for (number, whole) in (first_line..).zip(text.split_terminator(line_break)) {
            // A progress bar draws itself again after each carriage return.
            for raw in whole.trim_end_matches('\r').split('\r') {
                self.line(number, &line::visible(raw));
            }
            if self.kept_bytes > MOST_TABLE_MIB << 20 || self.kept_lines > MOST_TABLE_LINES {
                self.overflow = self.overflow.or(Some(number));
                break;
            }
        }
    }

    fn is_within_table(&self) -> bool {
        self.open.is_some() || self.regions.comment.is_some()
    }

    fn forget(&mut self) {
        (self.above, self.above_level) = (Above::default(), None);
        self.paragraph = Paragraph::default();
        self.outline.between.add_unknown();
    }
}

impl Scanner {
    pub fn new(markup: Markup) -> Self {
        Self { outline: Outline::new(markup), ..Self::default() }
    }

    pub fn finish(mut self, read: impl FnOnce(Vec<Item>) -> Printout) -> Printout {
        self.read_beside();
        if let Some((number, row)) = self.unclosed.take() {
            self.continue_grid(number, &row);
        }
        if let Some(Item::Block(_, found)) =
            self.items.last_mut().filter(|_| self.ends_in_block && self.ends_within_line)
        {
            found.content.drop_cut_number();
        }
        // Where the first result has no command above it and the last has one below, they follow their results.
        if self.above.has_own_typed_command()
            && self.items.first_mut().is_some_and(|first| !first.above().has_command())
        {
            self.items
                .iter_mut()
                .map(Item::above)
                .filter(|above| above.has_own_typed_command())
                .for_each(Above::forget_command);
        }
        self.items.retain(|item| match item {
            Item::Block(Form::LlamaCli, found) if self.has_other_timings => {
                found.above.command(Program::LlamaCli).is_some()
            }
            _ => true,
        });
        let lines = human::count(MOST_TABLE_LINES as u64);
        let limit = format!("its tables pass the limit of {lines} lines or {MOST_TABLE_MIB} MiB a file. Split it");
        let conflict =
            self.regions.conflict.filter(|_| !self.items.is_empty()).map(|line| Skipped::damage(line, GIT_CONFLICT));
        if let Some(damage) = conflict.or(self.overflow.map(|line| Skipped::damage(line, limit))) {
            return Printout { skipped: vec![damage], ..Printout::default() };
        }
        let mut printout = read(self.items);
        if let Some((line, true)) = self.regions.comment {
            printout.skipped.push(Skipped::new(line, "this comment is never closed, and hides a result. Add `-->`"));
        }
        printout
    }

    fn line(&mut self, number: usize, visible: &str) {
        let Some(visible) = self.regions.read(number, visible, self.outline.is_in_fence) else {
            self.open.take_if(|_| self.regions.is_embedded);
            return;
        };
        self.is_indented = visible.starts_with("    ") || visible.starts_with('\t');
        if visible.starts_with(">>> ") {
            self.replies.question(&self.outline);
        }
        let text = line::unquoted(&visible);
        if !self.joins_quoted_cell(number, text) {
            let text = self.cut_off_beside(number, &visible).map_or(text, line::unquoted);
            self.own_line(number, text);
        }
    }

    fn own_line(&mut self, number: usize, text: &str) {
        let bare = line::uncommented(text);
        self.ends_in_block = false;
        if bare.trim().is_empty() {
            self.outline.read("", false);
            self.paragraph.end();
            self.follows_blank = true;
            return;
        }
        let lower = bare.to_lowercase();
        let is_commented = bare.len() < text.len();
        if self.continue_block(bare, &lower)
            || self.start_block(number, bare, &lower, is_commented)
            || self.start_grid(number, bare, &lower, is_commented)
            || (self.open.as_ref().is_some_and(|open| open.is_commented || !is_commented)
                && self.continue_grid(number, bare))
            || self.start_headless_grid(number, bare, is_commented)
        {
            (self.kept_bytes, self.kept_lines) = (self.kept_bytes + bare.len(), self.kept_lines + 1);
            self.outline.read_result();
            self.paragraph = Paragraph::default();
        } else {
            self.other_line(text, bare, &lower);
        }
        self.follows_blank = false;
    }

    /// A cell of our own CSV may hold a line break. Returns whether the line was taken.
    fn joins_quoted_cell(&mut self, number: usize, text: &str) -> bool {
        if let Some((first, mut row)) = self.unclosed.take() {
            row = row + " " + text;
            self.kept_bytes += text.len() + 1;
            if text.matches('"').count() % 2 == 1 {
                self.own_line(first, &row)
            } else {
                self.unclosed = Some((first, row))
            }
            return true;
        }
        if let (Some(_), Some(Item::Grid(Kind::Own, found))) = (&self.open, self.items.last())
            && found.content.leaves_quote_open(text)
        {
            self.unclosed = Some((number, text.into()));
        }
        self.unclosed.is_some()
    }

    /// Returns the left part of a line of two tables.
    fn cut_off_beside<'a>(&mut self, number: usize, visible: &'a str) -> Option<&'a str> {
        if self.beside.is_none() {
            self.beside = Beside::start(visible, self.paragraph.last_line());
        }
        let left = self.beside.as_mut()?.cut(number, visible);
        if left.is_none() {
            self.read_beside();
        }
        left
    }

    fn read_beside(&mut self) {
        if let Some(Beside { title, lines, .. }) = self.beside.take() {
            (self.paragraph, self.open) = (Paragraph::of(&title), None);
            lines.iter().for_each(|(number, text)| self.own_line(*number, text.trim()));
        }
    }

    fn begin<T>(&mut self, line: usize, is_commented: bool, content: T) -> Found<T> {
        (self.open, self.above_level) = (Some(Open { is_commented, gap: 0 }), None);
        if self.outline.between.tells_of_another() && self.above.is_command_shared {
            self.above.forget_command();
        }
        Found { line, section: self.outline.section(is_commented), above: self.above.take(), content }
    }

    fn start_block(&mut self, number: usize, text: &str, lower: &str, is_commented: bool) -> bool {
        let Some((form, block)) = Form::start(text, lower) else { return false };
        if form == Form::LlamaCli && self.has_other_timings && self.above.command(Program::LlamaCli).is_none() {
            return false;
        }
        let is_whole = block.iter().any(|(label, _)| tools::is_last_label(label));
        let model = form.follows_reply().then(|| self.replies.end(&mut self.outline)).flatten();
        let mut found = self.begin(number, is_commented, block);
        model.inspect(|model| found.above.set(Fact::OllamaModel, model));
        self.items.push(Item::Block(form, found));
        self.open.take_if(|_| is_whole);
        true
    }

    fn continue_block(&mut self, text: &str, lower: &str) -> bool {
        let (Some(open), Some(Item::Block(form, found))) = (&mut self.open, self.items.last_mut()) else {
            return false;
        };
        let Some((label, value)) = form.figure(text, lower) else {
            // Rules of `-` part the sections of a serving block, and one of `=` ends it.
            let is_end = text.starts_with("=====") && line::is_rule(text);
            if text.starts_with("=====") {
                self.open = None;
            }
            return *form == Form::Serving && (is_end || text.starts_with("-----"));
        };
        if tools::is_first_label(&label) || found.content.get(&label).is_some() || lower.matches(&label).count() > 1 {
            self.open = None;
            return false;
        }
        (open.gap, self.ends_in_block) = (0, true);
        if tools::is_last_label(&label) {
            self.open = None;
        }
        found.content.add(label, value);
        true
    }

    fn start_grid(&mut self, number: usize, text: &str, lower: &str, is_commented: bool) -> bool {
        let Some((kind, grid)) = tools::header(text, lower) else { return false };
        self.push_grid(number, is_commented, kind, grid);
        true
    }

    fn start_headless_grid(&mut self, number: usize, text: &str, is_commented: bool) -> bool {
        let Some(grid) = tools::llama_bench::header_of_row(text) else { return false };
        self.push_grid(number, is_commented, Kind::Tests, grid);
        self.continue_grid(number, text)
    }

    fn push_grid(&mut self, number: usize, is_commented: bool, kind: Kind, grid: Grid) {
        self.has_other_timings |=
            matches!(kind, Kind::Tests | Kind::LlamaBenchCsv | Kind::Steps) && self.outline.markup != Markup::All;
        let item = if matches!(kind, Kind::Matrix | Kind::Prefill) {
            let printed = grid.drawn_width.and_then(|width| self.paragraph.drawn_title(width));
            let written = || {
                Titles::Written(self.paragraph.only_line().into_iter().chain(self.outline.titles()).cloned().collect())
            };
            let titles = printed.map_or_else(written, Titles::Printed);
            Item::Session(kind, self.begin(number, is_commented, grid), self.session.clone(), titles)
        } else {
            Item::Grid(kind, self.begin(number, is_commented, grid))
        };
        self.items.push(item);
    }

    fn continue_grid(&mut self, number: usize, text: &str) -> bool {
        let (Some(open), Some(Item::Grid(kind, found) | Item::Session(kind, found, ..))) =
            (&mut self.open, self.items.last_mut())
        else {
            return false;
        };
        if line::is_rule(text) {
            // Under a line that was no row, it belongs to another table.
            let ends = text.starts_with(['╰', '└', '╭', '┌', '┏']) || (open.gap > 0 && !found.content.rows.is_empty());
            if ends && text.contains(|c| c != '=') {
                self.open = None;
            }
            return !ends;
        }
        let is_adjacent = open.gap == 0 && !self.follows_blank;
        let row = found.content.row(number, text).filter(|row| kind.claims(&found.content, row, is_adjacent));
        let Some(row) = row else { return false };
        // After other lines, a test that comes again starts a table that has lost its header.
        if open.gap > 0 && kind.repeats(&found.content, &row) {
            let (kind, is_commented, header) = (*kind, open.is_commented, found.content.without_rows());
            self.push_grid(number, is_commented, kind, header);
            return self.continue_grid(number, text);
        }
        // Some builds list their devices only when they load the model, after the header.
        if found.content.rows.is_empty() && !self.above.devices.is_empty() {
            found.above.devices = std::mem::take(&mut self.above.devices);
        }
        found.content.rows.push(row);
        (open.gap, self.above_level) = (0, None);
        true
    }
}
