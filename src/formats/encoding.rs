//! From a file's bytes to its text: the size limit, gzip, UTF-16 and byte order marks.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::ReadError;
use super::fault::place;
use super::limits::MAX_FILE_BYTES;

pub fn load(path: &Path) -> Result<Vec<u8>, ReadError> {
    let unreadable = |error| ReadError::Damaged(format!("cannot be read: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    Ok(bytes)
}

fn too_large() -> ReadError {
    ReadError::Damaged(format!(
        "holds more than the limit of {} MiB a file, counted after decompression. \
         Save the result without its per-request details, or split it",
        MAX_FILE_BYTES >> 20
    ))
}

/// Undoes gzip, which is known by content: browsers unpack files and keep their names.
pub fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>, ReadError> {
    let mut plain = bytes;
    if plain.starts_with(&[0x1f, 0x8b]) {
        let mut unpacked = Vec::new();
        MultiGzDecoder::new(plain.as_slice()).take(MAX_FILE_BYTES + 1).read_to_end(&mut unpacked).map_err(|error| {
            ReadError::Damaged(format!("its gzip data is damaged or cut off ({error}). Copy or compress it again"))
        })?;
        plain = unpacked;
    }
    if plain.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(plain) }
}

/// Text as editors and shells save it: UTF-8 or UTF-16, with or without a BOM.
pub fn decode_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(to_utf8(bytes)?)
        .map_err(|error| ReadError::Damaged(not_utf8(error.as_bytes(), error.utf8_error().valid_up_to())))
}

/// As [`decode_text`], but a stray byte becomes `?` and a warning: it most often lies in a log line
/// or in generated text, and can never pass for a number.
pub fn decode_result(bytes: Vec<u8>) -> Result<(String, Option<String>), ReadError> {
    let (mut bytes, first) = match String::from_utf8(to_utf8(bytes)?) {
        Ok(text) => return Ok((text, None)),
        Err(error) => {
            let first = error.utf8_error();
            (error.into_bytes(), first)
        }
    };
    // A character cut off by the end of the file is reported with the row that it belongs to.
    let warning = first.error_len().map(|_| not_utf8(&bytes, first.valid_up_to()));
    let mut at = first.valid_up_to();
    while let Err(error) = str::from_utf8(&bytes[at..]) {
        at += error.valid_up_to();
        bytes[at] = b'?';
    }
    Ok((String::from_utf8(bytes).unwrap_or_default(), warning))
}

fn not_utf8(bytes: &[u8], at: usize) -> String {
    format!("{}: the text is neither UTF-8 nor UTF-16. Save the file as UTF-8", place(bytes, at))
}

fn to_utf8(mut bytes: Vec<u8>) -> Result<Vec<u8>, ReadError> {
    match bytes.as_slice() {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            Err(ReadError::Damaged("is saved as UTF-32. Save it as UTF-8".into()))
        }
        [0xef, 0xbb, 0xbf, ..] => {
            bytes.drain(..3);
            Ok(bytes)
        }
        [0xff, 0xfe, rest @ ..] => Ok(from_utf16(rest, u16::from_le_bytes)),
        [0xfe, 0xff, rest @ ..] => Ok(from_utf16(rest, u16::from_be_bytes)),
        [1..=0x7f, 0, ..] => Ok(from_utf16(&bytes, u16::from_le_bytes)),
        [0, 1..=0x7f, ..] => Ok(from_utf16(&bytes, u16::from_be_bytes)),
        _ => Ok(bytes),
    }
}

fn from_utf16(bytes: &[u8], unit: impl Fn([u8; 2]) -> u16) -> Vec<u8> {
    let (pairs, _odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let chars = char::decode_utf16(pairs.iter().copied().map(unit));
    text.extend(chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)));
    text.into_bytes()
}
