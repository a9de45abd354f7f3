//! One model on one setup.

use super::date::Date;
use super::measurement::Measurement;
use super::setup::Setup;
use super::text::Text;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub title: Option<Text>,
    /// What sets this run apart from its siblings in one file or sweep, such as `n_ubatch 512`.
    pub variant: Option<Text>,
    pub date: Option<Date>,
    pub tags: Vec<Text>,
    /// Markdown.
    pub notes: Option<Text>,
    /// Sentences that a reader needs before believing any figure. They travel with every export.
    pub caveats: Vec<Text>,
    /// The files that the run was read from, relative to the results folder.
    pub sources: Vec<Text>,
    pub setup: Setup,
    /// Several with the same phase, context and load are repeats.
    pub measurements: Vec<Measurement>,
}
