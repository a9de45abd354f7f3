//! A study as a table, an answer and a chart.

mod answer;
mod chart;
mod data;
mod files;
mod notes;
mod page;
mod presentable;
mod rows;
mod scatter;
mod site_studies;
mod survey;
mod switches;
mod table;
mod view;
mod wording;

pub(super) use answer::Brief;
pub(super) use data::spreadsheet_text;
pub(super) use files::view;
pub use files::{export, export_chart, site_files, terminal};
pub use notes::advice;
pub use page::{Summaries, Summary};
pub use site_studies::{GLANCE, SiteStudies, SiteStudy, StudyInputs};
pub use survey::survey;
pub(super) use table::tile;
pub(super) use view::View;
pub(super) use wording::{few, percent};
