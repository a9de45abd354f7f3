//! The lines that are no part of a result, and what they tell of the results around them.

use super::Scanner;
use crate::formats::printed::above::{self, Above, Fact};
use crate::formats::printed::command::{self, Program};
use crate::formats::printed::line;
use crate::formats::printed::outline::{Mark, Markup};
use crate::formats::printed::paragraph::Paragraph;
use crate::formats::printed::tools::inference_bench::{self, Session};
use crate::formats::printed::tools::{Item, Kind, llama_timings, serving};

/// A verbose log puts this many lines between two rows.
const LONGEST_GAP: usize = 5000;

impl Scanner {
    pub(super) fn other_line(&mut self, text: &str, bare: &str, lower: &str) {
        let is_in_block = matches!(self.items.last(), Some(Item::Block(..)));
        if let Some(open) = &mut self.open {
            open.gap += 1;
            if open.gap > if is_in_block { LONGEST_GAP / 100 } else { LONGEST_GAP } {
                self.open = None;
            }
        }
        self.has_other_timings = self.has_other_timings || llama_timings::is_of_another_program(lower);
        if let Some((version, config)) =
            line::after(bare, "LLM engine (v").and_then(|rest| rest.split_once(") with config: "))
        {
            self.above.set(Fact::VllmEngine, &format!("version={version}, {config}"));
        }
        let is_command = self.above.continue_command(bare);
        let is_fact = is_command || self.note(bare, lower) || self.session.read(bare);
        let mark = if is_fact { None } else { self.outline.read(text, self.is_indented) };
        if is_command || (!is_fact && matches!(mark, None | Some(Mark::Prose))) {
            self.outline.between.read(bare);
        }
        if !is_fact && command::is_prompt(bare) {
            self.above = Above::default();
        } else if !is_fact && self.above.has_own_typed_command() && command::is_failure(lower) {
            self.above.forget_command();
        }
        self.replies.read(text, mark);
        // A heading after such a command is the reply's. In Markdown, it may also be the owner's.
        let is_in_reply =
            [Program::LlamaCli, Program::MlxGenerate].into_iter().any(|program| self.above.command(program).is_some())
                && self.above.has_own_typed_command();
        let is_markdown = self.outline.markup == Markup::All;
        if is_in_reply && is_markdown && matches!(mark, Some(Mark::Heading(..))) {
            self.replies.forget_question();
        }
        if let Some(mark) = mark.filter(|_| is_markdown || !is_in_reply) {
            let starts_paragraph = self.follows_blank || bare.ends_with(':');
            self.pass(mark, mark != Mark::Prose || (starts_paragraph && !is_in_block));
        }
        if bare.starts_with(['╰', '└']) {
            self.paragraph = Paragraph::default();
        } else if mark == Some(Mark::Fence) {
            self.paragraph.end();
        } else if !line::is_rule(bare) && !inference_bench::is_wrapped_corner(bare) {
            self.paragraph.add(bare);
        }
    }

    /// Whether the line holds a fact about the table before or after it.
    fn note(&mut self, text: &str, lower: &str) -> bool {
        if let Some((fact, value)) = above::fact(text)
            && let Some(Item::Grid(Kind::Tests, found)) = self.items.last_mut()
            && matches!(fact, Fact::Build | Fact::BenchyDate | Fact::BenchyVersion)
            && self.above_level.is_none()
            && self.above.is_command_shared
            && found.above.get(fact).is_none_or(|own| own == value)
        {
            found.above.set(fact, value);
            self.open = None;
            return true;
        }
        if let Some((fact, value)) = serving::pace(text, lower) {
            self.above.set(fact, value);
        } else if !self.above.read(text) {
            return false;
        }
        if let Some(command) = self.above.new_command() {
            // What follows `ollama run` is a prompt, and what comes before it may choose a server.
            let before = text.split("ollama run").next().unwrap_or(text);
            let settings = Vec::from_iter(before.split(' ').filter(|word| word.contains('='))).join(" ");
            self.outline.between.read(if command.program == Program::Ollama { &settings } else { text });
            self.replies.command(command, &self.outline);
            self.open = None;
        }
        self.above_level = Some(self.outline.level());
        true
    }

    /// Ends what a heading, a caption or a fence ends.
    fn pass(&mut self, mark: Mark, ends_result: bool) {
        let is_commented = self.open.as_ref().is_some_and(|open| open.is_commented);
        if ends_result && !(is_commented && matches!(mark, Mark::Heading(1, _))) {
            self.open = None;
        }
        let leaves_section = match (mark, self.above_level) {
            (Mark::Heading(level, names), Some(own)) => names && level <= own,
            (Mark::Fence | Mark::Prose, None) => {
                self.above.forget_command();
                false
            }
            (_, level) => level.is_none(),
        };
        if leaves_section {
            (self.above, self.above_level) = (Above::default(), None);
        }
        if matches!(mark, Mark::Heading(_, true)) {
            self.session = Session::default();
        }
    }
}
