//! What an opening marker asks for: `PATH key=value ...`.

use anyhow::{Context, bail, ensure};

use crate::analysis::Trim;
use crate::analysis::study::Plan;
use crate::model::{Metric, human};
use crate::render::lineup::Topic;

const KEYS: &str = "metric format run compare study model machine compact phase context concurrency \
    name rows columns tabs where base pick show chart against tab capacity notes";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// From the Markdown file's folder, with `/`.
    pub path: String,
    pub pick: Pick,
    pub metric: Option<Metric>,
    pub form: Form,
    pub is_compact: bool,
    pub trim: Trim,
    /// The keys of a study and their values, as typed.
    study_keys: Vec<(String, String)>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Pick {
    /// A file's matrix, or a folder's summary.
    #[default]
    All,
    Run(String),
    Comparison(String),
    /// One of the site's, or with `None` one that the marker's keys describe.
    Study(Option<String>),
    /// A model or a machine, as its page has it.
    Page(Topic, String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Markdown,
    Svg,
    /// A study's chart alone, as an image.
    Chart,
    Html,
}

impl Request {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let (mut request, mut rest) = (Self::default(), text);
        let mut path_end = 0;
        while !rest.is_empty() {
            let (word, after) = next_word(rest).context("a quote is never closed")?;
            match word.split_once('=').filter(|(key, _)| path_end > 0 && key.chars().all(char::is_alphabetic)) {
                Some((key, value)) => request.set(key, unquoted(value))?,
                None => {
                    let follows_path = text[path_end..text.len() - rest.len()].trim().is_empty();
                    ensure!(follows_path, "`{word}` is not `key=value`. Put a value with spaces in double quotes");
                    path_end = text.len() - after.len();
                }
            }
            rest = after.trim_start();
        }
        request.path = unquoted(&text[..path_end]).replace('\\', "/");
        ensure!(!request.path.is_empty(), "name a result file or a folder after `speedmatrix:`");
        request.settle().map_err(anyhow::Error::msg)?;
        Ok(request)
    }

    /// `plan` with the marker's keys.
    pub fn change(&self, mut plan: Plan) -> Result<Plan, String> {
        for (key, value) in &self.study_keys {
            match key.as_str() {
                "phase" | "context" | "concurrency" => plan.set("where", &format!("{key}={value}"))?,
                _ => plan.set(key, value)?,
            }
        }
        Ok(plan)
    }

    /// Some keys mean one thing for a study and another for a matrix, which shows only once all are read.
    fn settle(&mut self) -> Result<(), String> {
        let has = |wanted: &str| self.study_keys.iter().any(|(key, _)| key == wanted);
        if self.pick == Pick::All && has("rows") {
            self.pick = Pick::Study(None);
        }
        if matches!(self.pick, Pick::Study(_)) {
            return self.change(Plan::default()).map(drop);
        }
        if let Pick::Page(topic, _) = self.pick {
            let refusal = |(key, _): &(String, _)| {
                format!("a {}'s table is shown whole; remove `{key}`, or use a study with `rows`", topic.key())
            };
            return self.study_keys.first().map(refusal).map_or(Ok(()), Err);
        }
        for (key, value) in &self.study_keys {
            match key.as_str() {
                "metric" => self.metric = Some(Metric::parse(value).map_err(|why| format!("`metric={value}`: {why}"))?),
                "phase" | "context" | "concurrency" => self.trim.add(key, value)?,
                _ => return Err(format!("`{key}` is for a study; add `rows` or `study`")),
            }
        }
        if self.form == Form::Chart {
            Err("`format=chart` is for a study; add `rows` or `study`".into())
        } else {
            Ok(())
        }
    }

    fn set(&mut self, key: &str, value: &str) -> anyhow::Result<()> {
        match (key, value) {
            ("format", "markdown") => self.form = Form::Markdown,
            ("format", "svg") => self.form = Form::Svg,
            ("format", "html") => self.form = Form::Html,
            ("format", "chart") => self.form = Form::Chart,
            ("format", _) => bail!("`format` must be one of markdown, svg, html, chart"),
            ("compact", "true" | "false") => self.is_compact = value == "true",
            ("compact", _) => bail!("`compact` must be true or false"),
            ("run" | "compare" | "study" | "model" | "machine", _) if self.pick != Pick::All => {
                bail!("give only one of `run`, `compare`, `study`, `model` and `machine`")
            }
            ("run", _) => self.pick = Pick::Run(value.into()),
            ("compare", _) => self.pick = Pick::Comparison(value.into()),
            ("model", _) => self.pick = Pick::Page(Topic::Model, value.into()),
            ("machine", _) => self.pick = Pick::Page(Topic::Machine, value.into()),
            ("study", _) => self.pick = Pick::Study(Some(value.into())),
            _ if KEYS.split(' ').any(|known| known == key) => self.study_keys.push((key.into(), value.into())),
            _ => {
                let hint = human::nearest(key, KEYS.split(' '))
                    .map_or(String::new(), |near| format!(" Did you mean `{near}`?"));
                bail!("unknown option `{key}`.{hint} The options are {}", KEYS.replace(' ', ", "))
            }
        }
        Ok(())
    }
}

/// Up to the first space outside double quotes.
fn next_word(text: &str) -> Option<(&str, &str)> {
    let mut is_quoted = false;
    let end = text.find(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    (!is_quoted).then(|| text.split_at(end.unwrap_or(text.len())))
}

fn unquoted(text: &str) -> &str {
    ['"', '\''].iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_may_hold_spaces_and_equals_signs() {
        for (text, path) in [
            ("my results/a b.json metric=ttft", "my results/a b.json"),
            ("\"a b=c.json\"  metric=\"ttft\"", "a b=c.json"),
            ("run=0.json metric=ttft", "run=0.json"),
            (r"..\results\a.json metric=ttft", "../results/a.json"),
        ] {
            let request = Request::parse(text).unwrap();
            assert_eq!((request.path.as_str(), request.metric), (path, Some(Metric::TTFT)));
        }
    }

    #[test]
    fn mistakes_are_refused() {
        for text in
            ["", "a metric=speed", "a format=png", "a metrc=ttft", "a compare=x y", "a run=\"x", "a run=x compare=y"]
        {
            assert!(Request::parse(text).is_err(), "{text}");
        }
    }
}
