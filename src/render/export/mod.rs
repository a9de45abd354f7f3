//! The text formats.

pub mod comparison_json;
pub mod csv;
pub mod html;
pub mod markdown;
pub mod terminal;
