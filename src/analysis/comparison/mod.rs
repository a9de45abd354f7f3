//! Two runs held against each other.

mod change;
mod differences;
mod gate;

pub use change::*;
pub use differences::*;
pub use gate::*;
