//! How much room text takes. The reader's font is not known, so widths are generous estimates.

use unicode_width::UnicodeWidthChar;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Font {
    pub size: i32,
    pub bold: bool,
}

impl Font {
    pub const fn plain(size: i32) -> Self {
        Self { size, bold: false }
    }

    pub const fn bold(size: i32) -> Self {
        Self { size, bold: true }
    }

    /// From one baseline to the next.
    pub fn line(self) -> i32 {
        self.size * 7 / 5
    }

    pub fn width(self, text: &str) -> i32 {
        self.pixels(text.chars().map(hundredths).sum())
    }

    /// The least width at which wrapping breaks no word.
    pub fn longest_word(self, text: &str) -> i32 {
        text.split(' ').map(|word| self.width(word)).max().unwrap_or(0)
    }

    /// Breaks at spaces. A word that is longer than a line breaks after a slash or hyphen, or else anywhere.
    pub fn wrap(self, text: &str, width: i32) -> impl Iterator<Item = &str> {
        let mut rest = text.trim();
        std::iter::from_fn(move || {
            let fitting = self.start_within(rest, width);
            let end = match rest[fitting.len()..].chars().next() {
                None | Some(' ') => fitting.len(),
                Some(next) => (fitting.rfind(' '))
                    .or_else(|| fitting.rfind(['/', '-', '_']).map(|at| at + 1))
                    .unwrap_or(if fitting.is_empty() { next.len_utf8() } else { fitting.len() }),
            };
            let (line, after) = rest.split_at(end);
            rest = after.trim_start();
            (!line.is_empty()).then_some(line)
        })
    }

    /// As much of the start of `text` as fits.
    pub fn start_within(self, text: &str, width: i32) -> &str {
        // The least sum that comes to more pixels than there is room for.
        let too_wide = ((i64::from(width) + 1) * self.stretch() + i64::from(self.size) - 1) / i64::from(self.size);
        let mut used = 0;
        let overflow = text.char_indices().find(|(_, c)| {
            used += hundredths(*c);
            used >= too_wide
        });
        overflow.map_or(text, |(end, _)| &text[..end])
    }

    fn pixels(self, hundredths: i64) -> i32 {
        (hundredths * i64::from(self.size) / self.stretch()).min(1 << 20) as i32
    }

    /// Bold text is wider.
    fn stretch(self) -> i64 {
        if self.bold { 93 } else { 100 }
    }
}

/// A character's width, in hundredths of the font's size.
fn hundredths(c: char) -> i64 {
    const ASCII: [u8; 128] = {
        let (mut widths, mut code) = ([0; 128], b' ');
        while code <= b'~' {
            widths[code as usize] = match code {
                b' ' | b'.' | b',' | b':' | b';' | b'i' | b'l' | b'j' | b'\'' => 31,
                b'f' | b't' | b'r' | b'(' | b')' | b'/' | b'I' => 41,
                b'-' => 46,
                b'm' | b'w' | b'M' | b'W' | b'%' | b'@' => 96,
                b'A'..=b'Z' => 70,
                b'0'..=b'9' => 63,
                _ => 61,
            };
            code += 1;
        }
        widths
    };
    match c {
        '\0'..='\x7f' => ASCII[c as usize].into(),
        '·' => 31,
        '—' | '…' | '★' => 96,
        _ => 66 * c.width().unwrap_or(0) as i64,
    }
}
