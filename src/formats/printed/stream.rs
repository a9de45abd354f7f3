//! From a stream of bytes to the stretches of it that may hold a result. A server's log can have gigabytes and none,
//! so only the start of a file and the surroundings of a few cues are read line by line.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use encoding_rs::{Decoder, Encoding, UTF_8, WINDOWS_1252};
use flate2::read::MultiGzDecoder;

const CHUNK_BYTES: usize = 256 << 10;
/// How many chunks before a cue are read too, for the command and the devices above a table.
const CHUNKS_BEFORE: usize = 8;

/// Every kind of table or block has one of these in its first lines.
#[rustfmt::skip]
const CUES: [&str; 15] = [
    "Successful requests", "eval rate:", "S_TG", "ctx \\", "ctx\\", "Client tok/s", "avg_ts", "t_s_mean", "prompt_tps=",
    "tokens-per-sec", " requests/s, ", "llama_print_timings", "llama_perf_context_print", "common_perf_print",
    "| Generation: ",
];
/// Logs are full of these, so they count only after the word `test`.
const CUES_AFTER_TEST: [&str; 3] = [" t/s", "|t/s", "\tt/s"];

pub trait Listener {
    /// Whole lines, of which the first has this number. `line_break` is the character by which they are counted.
    fn read(&mut self, first_line: usize, text: &str, line_break: char);
    /// Whether what it was last given may go on.
    fn is_within_table(&self) -> bool;
    /// Text was passed over, so what came before says nothing about what follows.
    fn forget(&mut self);
}

pub fn feed(mut input: impl Read, listener: &mut impl Listener) -> io::Result<()> {
    let mut start = Vec::new();
    input.by_ref().take(2).read_to_end(&mut start)?;
    let whole = start.as_slice().chain(input);
    if start == [0x1f, 0x8b] { scan(MultiGzDecoder::new(whole), listener) } else { scan(whole, listener) }
}

fn scan(input: impl Read, listener: &mut impl Listener) -> io::Result<()> {
    let mut chunks = Chunks { input, decoder: None, rest: Vec::new(), is_first: true };
    let (mut unread, mut chunk) = (VecDeque::<(usize, Vec<u8>)>::new(), Vec::new());
    let (mut line, mut line_break, mut follows_cue) = (1, None, true);
    while chunks.next(&mut chunk)? {
        let line_break = *line_break.get_or_insert(if chunk.contains(&b'\n') { b'\n' } else { b'\r' });
        let lines = memchr::memchr_iter(line_break, &chunk).count();
        let has_cue = has_cue(&chunk);
        let opens_comment = memchr::memmem::find(&chunk, b"<!--").is_some();
        unread.push_back((line, std::mem::take(&mut chunk)));
        if has_cue || follows_cue || opens_comment || listener.is_within_table() {
            for (line, bytes) in unread.drain(..) {
                listener.read(line, &decode(&bytes), line_break.into());
                chunk = bytes;
            }
        } else if unread.len() > CHUNKS_BEFORE {
            chunk = unread.pop_front().unwrap_or_default().1;
            listener.forget();
        }
        (line, follows_cue) = (line + lines, has_cue);
    }
    Ok(())
}

pub fn has_cue(chunk: &[u8]) -> bool {
    const WIDEST_COLUMN: usize = 64;
    static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(CUES.iter().chain(&CUES_AFTER_TEST)).ok()
    });
    static TEST: LazyLock<memchr::memmem::Finder> = LazyLock::new(|| memchr::memmem::Finder::new("test"));
    SEARCH.iter().flat_map(|search| search.find_iter(chunk)).any(|cue| {
        let before = &chunk[cue.start().saturating_sub(WIDEST_COLUMN)..cue.start()];
        cue.pattern().as_usize() < CUES.len() || TEST.find(before).is_some()
    })
}

/// Spreadsheets and Windows consoles save `±` as one byte, which is no UTF-8.
fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for piece in bytes.utf8_chunks() {
        text += piece.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(piece.invalid()).0;
    }
    text
}

/// Cuts the input at the ends of lines, and turns UTF-16 into UTF-8.
struct Chunks<R> {
    input: R,
    decoder: Option<Decoder>,
    /// The start of a line that the last chunk did not finish.
    rest: Vec<u8>,
    is_first: bool,
}

impl<R: Read> Chunks<R> {
    /// False at the end of the input.
    fn next(&mut self, chunk: &mut Vec<u8>) -> io::Result<bool> {
        chunk.clear();
        chunk.append(&mut self.rest);
        let kept = chunk.len();
        let is_last = self.input.by_ref().take(CHUNK_BYTES as u64).read_to_end(chunk)? < CHUNK_BYTES;
        if std::mem::take(&mut self.is_first) {
            let encoding = Encoding::for_bom(chunk).map(|(encoding, _)| encoding);
            self.decoder = encoding.filter(|encoding| *encoding != UTF_8).map(Encoding::new_decoder);
        }
        if let Some(decoder) = &mut self.decoder {
            let encoded = chunk.split_off(kept);
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(encoded.len()).unwrap_or_default());
            let _ = decoder.decode_to_string(&encoded, &mut text, false); // there is room for all of it
            chunk.extend(text.into_bytes());
        }
        // A line longer than a chunk is cut anywhere: it is no row of a table.
        let end = memchr::memrchr(b'\n', chunk).or_else(|| memchr::memrchr(b'\r', chunk));
        if let Some(end) = end.filter(|_| !is_last) {
            self.rest.extend(chunk.drain(end + 1..));
        }
        Ok(!chunk.is_empty())
    }
}
