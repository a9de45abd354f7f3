//! A model's reply lies before the timings of one request, and has headings of its own that must not be published.
//! This keeps track of what the user wrote.

use super::command::{Command, Program};
use super::outline::{Mark, Markup, Outline};

#[derive(Default)]
pub struct Replies {
    /// As it was at the last command or question, before any reply.
    at_question: Option<Outline>,
    /// Ollama's.
    model: Option<String>,
    /// Whether these came since the last block.
    has_named_model: bool,
    has_headings: bool,
    /// A heading or caption that nothing but a fence has followed, and whether it can be the user's.
    last_title: Option<(String, bool)>,
}

impl Replies {
    pub fn command(&mut self, command: &Command, outline: &Outline) {
        if [Program::LlamaCli, Program::MlxGenerate].contains(&command.program) {
            // After a heading, a second command may stand in the reply to the first.
            let is_sure = self.at_question.is_none() || outline.is_in_fence || !self.has_headings;
            self.at_question = is_sure.then(|| outline.clone());
        }
        if command.program != Program::Ollama {
            return;
        }
        // A reply may quote a command too, but hardly this one.
        let is_timed = command.has("verbose");
        if is_timed {
            self.at_question = Some(outline.clone());
        }
        // Prose goes on after the words `ollama run`.
        if is_timed || (!self.has_named_model && command.word_count() == 1) {
            let model = command.operand(&["format", "keepalive", "dimensions"]);
            self.model = model.filter(|model| is_model_name(model)).map(String::from);
            self.has_named_model = true;
        }
    }

    /// At the prompt of a chat, which a reply may show too.
    pub fn question(&mut self, outline: &Outline) {
        if self.at_question.is_none() && !self.has_headings {
            self.at_question = Some(outline.clone());
        }
    }

    pub fn forget_question(&mut self) {
        self.at_question = None;
    }

    /// Takes a line that is no part of a result, and what the outline made of it.
    pub fn read(&mut self, line: &str, mark: Option<Mark>) {
        self.has_headings |= matches!(mark, Some(Mark::Heading(..) | Mark::Caption));
        // A reply may end in a bold line, but not in a heading or in the start of a code block.
        self.last_title = match mark {
            Some(Mark::Heading(..)) => Some((line.into(), true)),
            Some(Mark::Caption) => Some((line.into(), false)),
            Some(Mark::Fence) => self.last_title.take().map(|(title, _)| (title, true)),
            _ => None,
        };
        if let Some(model) = model_tag(line).filter(|_| !self.has_named_model) {
            (self.model, self.has_named_model) = (Some(model.into()), true);
        }
    }

    /// At the start of a block, takes the reply out of the outline, and returns the model.
    pub fn end(&mut self, outline: &mut Outline) -> Option<String> {
        let Self { at_question, model, has_named_model, has_headings, last_title } = std::mem::take(self);
        self.model = model.filter(|_| has_named_model || !has_headings || at_question.is_some());
        let is_in_fence = outline.is_in_fence;
        // A fence that closes a reply's code does not open the block.
        let is_heading = |title: &str| title.starts_with('#') && at_question.is_none();
        let title = last_title.filter(|(title, is_users)| *is_users && (is_in_fence || is_heading(title)));
        match at_question {
            Some(at_question) => *outline = at_question,
            None if has_headings => {
                let between = std::mem::take(&mut outline.between);
                *outline = Outline::new(outline.markup);
                outline.between = between;
                outline.between.add_unknown();
            }
            // A script that names its model writes nothing else between two blocks but the reply.
            None if outline.markup == Markup::None && self.model.is_some() => outline.between.clear(),
            None => {}
        }
        outline.is_in_fence = false;
        title.inspect(|(title, _)| _ = outline.read(title, false));
        outline.is_in_fence = is_in_fence;
        self.model.clone()
    }
}

/// Scripts that try several models write `model_name = qwen3:8b` or `Model: qwen3:8b` first.
fn model_tag(line: &str) -> Option<&str> {
    let (name, tag) = line.split_once(['=', ':'])?;
    let is_model = ["model", "model_name"].iter().any(|word| name.trim().eq_ignore_ascii_case(word));
    let tag = tag.trim();
    (is_model && tag.contains(':') && is_model_name(tag)).then_some(tag)
}

fn is_model_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || ":._-/".contains(c)) && !word.contains("//")
}
