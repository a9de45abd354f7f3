//! The setups of a folder as a reader asks about them: how fast does this model run on this machine, and with what?
//!
//! The pivot of studies tells the setups apart. Here a few of their tests become the columns, and setups compete only
//! with those that ran the same weights on the same machine.

mod contender;
mod machines;
mod question;
mod table;
mod test;
mod variants;

pub use contender::{Contender, Reading, contenders};
pub use machines::between_machines;
pub use question::{Column, Question};
pub use table::{Group, Lead, Lineup, Row};
pub use test::Test;
