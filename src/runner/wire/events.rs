//! Splits a stream of server-sent events. The result does not depend on how the bytes were divided.

/// No honest event comes near this, and an endless one must not fill memory.
pub const MAX_EVENT_BYTES: usize = 1 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event<'a> {
    Data(&'a [u8]),
    /// From `event: error`, or from the `error:` field of older llama.cpp builds.
    Error(&'a [u8]),
}

#[derive(Debug, PartialEq, Eq)]
pub struct TooLong;

#[derive(Debug, Default)]
pub struct Splitter {
    unfinished_line: Vec<u8>,
    after_carriage_return: bool,
    event: Pending,
}

#[derive(Debug, Default)]
struct Pending {
    data: Vec<u8>,
    is_error: bool,
}

impl Splitter {
    pub fn feed(&mut self, mut bytes: &[u8], deliver: &mut impl FnMut(Event<'_>)) -> Result<(), TooLong> {
        while let Some(&first) = bytes.first() {
            if std::mem::take(&mut self.after_carriage_return) && first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            if self.event.data.len() + self.unfinished_line.len() + piece.len() > MAX_EVENT_BYTES {
                return Err(TooLong);
            }
            let Some(end) = end else {
                self.unfinished_line.extend_from_slice(piece);
                break;
            };
            if self.unfinished_line.is_empty() {
                self.event.add_line(piece, deliver);
            } else {
                self.unfinished_line.extend_from_slice(piece);
                self.event.add_line(&self.unfinished_line, deliver);
                self.unfinished_line.clear();
            }
            self.after_carriage_return = bytes[end] == b'\r';
            bytes = &bytes[end + 1..];
        }
        Ok(())
    }

    /// Delivers a last event that lacks its blank line.
    pub fn finish(mut self, deliver: &mut impl FnMut(Event<'_>)) {
        self.event.add_line(&self.unfinished_line, deliver);
        self.event.dispatch(deliver);
    }
}

impl Pending {
    fn add_line(&mut self, line: &[u8], deliver: &mut impl FnMut(Event<'_>)) {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        if line.is_empty() {
            self.dispatch(deliver);
        } else if let Some(value) = line.strip_prefix(b"data:") {
            self.add_data(value);
        } else if let Some(value) = line.strip_prefix(b"error:") {
            self.is_error = true;
            self.add_data(value);
        } else if let Some(name) = line.strip_prefix(b"event:") {
            self.is_error |= name.trim_ascii() == b"error";
        } else if line.starts_with(b"{") {
            // A server that fails in mid-stream may write its error as a bare line of JSON.
            self.dispatch(deliver);
            deliver(Event::Data(line));
        }
    }

    fn add_data(&mut self, value: &[u8]) {
        if !self.data.is_empty() {
            self.data.push(b'\n');
        }
        self.data.extend_from_slice(value.strip_prefix(b" ").unwrap_or(value));
    }

    fn dispatch(&mut self, deliver: &mut impl FnMut(Event<'_>)) {
        if std::mem::take(&mut self.is_error) {
            deliver(Event::Error(&self.data));
        } else if !self.data.is_empty() {
            deliver(Event::Data(&self.data));
        }
        self.data.clear();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn split<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<String>, TooLong> {
        let mut events = Vec::new();
        let mut deliver = |event: Event<'_>| {
            events.push(match event {
                Event::Data(data) => String::from_utf8_lossy(data).into_owned(),
                Event::Error(data) => format!("error {}", String::from_utf8_lossy(data)),
            });
        };
        let mut splitter = Splitter::default();
        pieces.into_iter().try_for_each(|piece| splitter.feed(piece, &mut deliver))?;
        splitter.finish(&mut deliver);
        Ok(events)
    }

    #[test]
    fn every_split_and_line_ending_gives_the_same_events() {
        let stream = "\u{feff}data:  速度 🚀 \n\n:\n\n: ping\nid: 4\ndata:a\ndata: b\n\nerror: full\n\n\
                      event: error\ndata: gone\n\n{\"error\":1}\ndata: [DONE]";
        let expected = [" 速度 🚀 ", "a\nb", "error full", "error gone", "{\"error\":1}", "[DONE]"];
        for ending in ["\n", "\r\n", "\r"] {
            let bytes = stream.replace('\n', ending).into_bytes();
            assert_eq!(split(bytes.chunks(1)).unwrap(), expected);
            for first in 0..=bytes.len() {
                for second in first..=bytes.len() {
                    assert_eq!(split([&bytes[..first], &bytes[first..second], &bytes[second..]]).unwrap(), expected);
                }
            }
        }
    }

    #[test]
    fn an_endless_line_or_event_is_refused() {
        assert_eq!(split(std::iter::repeat(&[b'x'; 4096][..])), Err(TooLong));
        let line = format!("data: {}\n", "x".repeat(4096));
        assert_eq!(split(std::iter::repeat(line.as_bytes())), Err(TooLong));
    }

    proptest! {
        #[test]
        fn any_stream_reads_the_same_in_pieces(stream in "(data:|error:|event: error|[ :{aé\r\n\n]){0,40}", size in 1..9usize) {
            prop_assert_eq!(split(stream.as_bytes().chunks(size)), split([stream.as_bytes()]));
        }
    }
}
