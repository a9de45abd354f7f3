//! The pages that start from a reader's question: the front page, and those of models and machines.
//!
//! Some setups become a [`Report`] of finished text, which a page or an export only lays out.

mod address;
mod cards;
mod charts;
mod data;
mod failures;
mod files;
mod front;
mod heads;
mod machines;
mod names;
mod notes;
mod page;
mod report;
mod sentence;
mod tables;

pub use address::{Link, Topic, glance_folder};
pub use cards::{Card, cards};
pub use files::{export, export_chart, site_files, terminal};
pub use front::front_page;
pub use machines::machines_files;
pub use page::{Beside, models_page};
pub use report::Report;
