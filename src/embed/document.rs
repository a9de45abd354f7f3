//! A Markdown file's bytes, to be written back as they came.

use std::path::Path;

use anyhow::Context;

#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16Little,
    Utf16Big,
}

/// A BOM stays in the text, so that [`Encoding::encode`] gives the same bytes.
pub fn read(path: &Path) -> anyhow::Result<(String, Encoding)> {
    let bytes = std::fs::read(path).with_context(|| format!("{}: cannot be read", path.display()))?;
    let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok(),
        _ => None,
    };
    let (text, encoding) = match bytes[..] {
        [0xff, 0xfe, ..] => (utf16(u16::from_le_bytes), Encoding::Utf16Little),
        [0xfe, 0xff, ..] => (utf16(u16::from_be_bytes), Encoding::Utf16Big),
        _ => (String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')), Encoding::Utf8),
    };
    Ok((
        text.with_context(|| format!("{}: is not text in UTF-8 or UTF-16. Save it as UTF-8", path.display()))?,
        encoding,
    ))
}

impl Encoding {
    pub fn encode(self, text: String) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into_bytes(),
            Self::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
