//! A folder to runs, with their settings and addresses.
//!
//! Each step takes the last one's output: `find` walks the folder, `file` gives each file its settings, `read` and
//! `printed` turn files into pieces, `merge` groups those into runs, and `address` gives each run its slug.

mod address;
mod comparison;
mod copies;
mod drafts;
mod duplicates;
mod entry;
mod file;
mod find;
mod git;
pub mod guess;
mod handwritten;
mod identity;
mod listing;
mod mapped;
mod marks;
mod merge;
mod metadata;
mod names;
mod notes;
mod open;
mod printed;
mod problem;
mod read;
mod recorded;
mod repeats;
mod root;
mod settings;
mod slug;
mod source;
mod survey;
mod watch;

pub use comparison::Candidate;
pub use copies::Copy;
pub use drafts::DraftsByFolder;
pub use entry::Entry;
pub use listing::SITE_MARKER;
pub use mapped::Unmapped;
pub use notes::Picture;
pub use open::{Catalog, Listings};
pub use problem::{Problem, Severity};
pub use settings::{ComparisonSettings, FOLDER_FILE, SiteSettings, base_url};
pub use slug::{of_title as slug_of_title, with_fingerprint as slug_with_fingerprint};
pub use survey::Survey;
pub use watch::fingerprint;
