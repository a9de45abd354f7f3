//! `speedmatrix.toml` and `NAME.toml`: what result files lack or got wrong.

mod better_names;
mod document;
mod facts;
mod ignored;
mod keys;
mod pattern;
mod read;
mod run;
mod site;
mod value;

pub use facts::Facts;
pub use keys::FOLDER_FILE;
pub use pattern::{Origin, Pattern};
pub use read::ReadRule;
pub use run::{Merge, Scope, Settings, Targets, looks_like_ours};
pub use site::{ComparisonSettings, SiteSettings, base_url, marks_results_folder};
pub use value::flag;
