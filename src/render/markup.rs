//! Markup of many small pieces, which a template writes several times as slowly.

use askama::filters::{self, Escaper};

/// Only the program's own strings can go in unescaped.
pub struct Markup<'a>(pub &'a mut String);

impl Markup<'_> {
    #[inline]
    pub fn raw(&mut self, markup: &'static str) -> &mut Self {
        self.0.push_str(markup);
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        let _ = filters::Html.write_escaped_str(&mut *self.0, text); // cannot fail on a String
        self
    }

    /// A point of an SVG path.
    pub fn pair(&mut self, (x, y): (i32, i32)) -> &mut Self {
        self.number(x).raw(" ").number(y)
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.0.push_str(itoa::Buffer::new().format(number));
        self
    }
}
