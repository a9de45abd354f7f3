//! The colours of pictures, in light and dark. They match `assets/tones.css`.

use crate::render::sheet::Tone;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Paint {
    Card,
    Rule,
    Ink,
    Soft,
    Tile(Tone),
    /// Text on a tile.
    On(Tone),
    /// The line of a chart with this number, and its label.
    Series(u8),
}

impl Paint {
    /// `0xRRGGBB`, light then dark.
    pub fn colours(self) -> [u32; 2] {
        match self {
            Self::Card => [0xffffff, 0x151a21],
            Self::Rule => [0xe3e5e8, 0x272e38],
            Self::Ink => [0x171a1f, 0xe8ebef],
            Self::Soft => [0x59616d, 0x9aa4b2],
            Self::Tile(tone) => tile(tone).0,
            Self::On(tone) => tile(tone).1,
            Self::Series(number) => SERIES[usize::from(number) % SERIES.len()],
        }
    }
}

/// Its class in SVG.
impl std::fmt::Display for Paint {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut digits = itoa::Buffer::new();
        let [kind, which] = match self {
            Self::Card => ["paper", ""],
            Self::Rule => ["rule", ""],
            Self::Ink => ["ink", ""],
            Self::Soft => ["soft", ""],
            Self::Tile(tone) => ["in-", tone.class()],
            Self::On(tone) => ["on-", tone.class()],
            Self::Series(number) => ["s", digits.format(*number)],
        };
        out.write_str(kind).and_then(|()| out.write_str(which))
    }
}

/// Dark enough for text.
const SERIES: [[u32; 2]; 8] = [
    [0x21579c, 0x7fb4ec],
    [0xb85407, 0xf3a35c],
    [0x0b8168, 0x55cdb0],
    [0xa8407f, 0xe695c6],
    [0x8c6a00, 0xe3cf5a],
    [0x1f7aab, 0xa9e0f7],
    [0x2b2f36, 0xd6dae0],
    [0x6a4bc4, 0xa893f2],
];

/// The fill, and the text on it.
fn tile(tone: Tone) -> ([u32; 2], [u32; 2]) {
    const NAVY_OR_WHITE: [u32; 2] = [0x10233d, 0xffffff];
    const WHITE_OR_NAVY: [u32; 2] = [0xffffff, 0x081321];
    match tone {
        Tone::Heat(0) => ([0xeaf2fb, 0x182538], NAVY_OR_WHITE),
        Tone::Heat(1) => ([0xd7e7f7, 0x1a2f4b], NAVY_OR_WHITE),
        Tone::Heat(2) => ([0xbcd7f1, 0x1d3c61], NAVY_OR_WHITE),
        Tone::Heat(3) => ([0x9bc2e8, 0x214a7a], NAVY_OR_WHITE),
        Tone::Heat(4) => ([0x72a6dc, 0x265a96], NAVY_OR_WHITE),
        Tone::Heat(5) => ([0x3171ba, 0x2d6cb4], [0xffffff; 2]),
        Tone::Heat(6) | Tone::Best => ([0x22589d, 0x6aa6e4], WHITE_OR_NAVY),
        Tone::Heat(_) => ([0x163f7a, 0xa5cdf5], WHITE_OR_NAVY),
        Tone::Marked => ([0xf5f1e6, 0x26231b], [0x4a3b12, 0xe9dcb8]),
        Tone::Warning => ([0xfdf0d5, 0x33260f], [0x7d4b00, 0xf0b95c]),
        Tone::Error => ([0xfce8e6, 0x391a1a], [0xa1261c, 0xf5a29a]),
        Tone::Better => ([0xcfe4f8, 0x1d3c61], NAVY_OR_WHITE),
        Tone::Worse => ([0xfcdcc0, 0x55300f], [0x4d2400, 0xffffff]),
        Tone::Neutral => ([0xf0f1f3, 0x20262f], Paint::Ink.colours()),
        Tone::Skipped => ([0xf0f1f3, 0x20262f], Paint::Soft.colours()),
        Tone::Text => (Paint::Card.colours(), Paint::Ink.colours()),
        Tone::Blank => (Paint::Card.colours(), Paint::Soft.colours()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn luminance(colour: u32) -> f64 {
        let linear = |shift: u32| match f64::from((colour >> shift) & 0xff) / 255.0 {
            part @ ..0.04045 => part / 12.92,
            part => ((part + 0.055) / 1.055).powf(2.4),
        };
        0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0)
    }

    #[test]
    fn every_tone_is_readable_and_matches_the_stylesheet() {
        use Tone::*;
        let styles = include_str!("../../../assets/tones.css");
        for tone in (0..8).map(Heat).chain([Best, Marked, Warning, Error, Better, Worse, Neutral, Skipped]) {
            let (fill, text) = tile(tone);
            for theme in 0..2 {
                let (a, b) = (luminance(fill[theme]) + 0.05, luminance(text[theme]) + 0.05);
                assert!(a.max(b) / a.min(b) >= 4.5, "{tone:?}");
            }
            let pair = |[light, dark]: [u32; 2]| format!("light-dark(#{light:06x}, #{dark:06x})");
            let rule = format!(".{} {{ background-color: {}; color: {}; }}", tone.class(), pair(fill), pair(text));
            assert!(styles.contains(&rule), "{rule}");
        }
    }
}
