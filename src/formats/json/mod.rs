//! JSON as people save it. Every reader gets its input through here, so each accepts the same forms.

mod lists;
mod object;
mod outline;
mod scan;
mod values;

pub use lists::{Axis, Cells, Keyed, List, Samples, or_empty};
pub use object::Object;
pub use scan::{Piece, Scanner, syntax_fault};
pub use values::{Count, Flag, NonEmpty, Number, Words};
