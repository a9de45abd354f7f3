//! A study as a table, an answer and a chart.

mod answer;
mod chart;
mod data;
mod files;
mod notes;
mod page;
mod presentable;
mod reservations;
mod scatter;
mod shelf;
mod survey;
mod switches;
mod table;
mod view;
mod words;

pub use files::{export, export_chart, site_files, terminal};
pub use page::Summaries;
pub use shelf::{Shelf, Shelved, Terms};
pub use survey::survey;
#[allow(unused_imports)]
pub(super) use table::{table, tile};
