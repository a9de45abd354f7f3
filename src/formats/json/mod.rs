//! JSON as people save it. Every reader gets its input through here, so each accepts the same forms.

mod explain;
mod lists;
mod non_finite;
mod object;
mod scan;
mod values;

pub use lists::{Axis, Cells, Keyed, List, Samples, or_empty};
pub use non_finite::quote_non_finite;
pub use object::Object;
pub use scan::{Found, Scanner, syntax_fault};
pub use values::{Count, Flag, NonEmpty, Number, Scalar};
