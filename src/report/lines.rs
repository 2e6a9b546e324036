//! From bytes to clean lines, in bounded memory.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

/// The rest of a longer line is dropped. A replay file's inline tree, the longest line of use, has some 100 KB.
const MAX_LINE: usize = 1 << 20;
const BUFFER: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub number: usize,
    /// The text ends in this line, without a line break.
    pub is_unfinished: bool,
}

/// Hands over each line that isn't blank, and returns the number of the last.
pub fn each(text: impl Read, mut take: impl FnMut(Place, &str) -> Result<()>) -> Result<usize> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text);
    let mut input = BufReader::with_capacity(BUFFER, decoded);
    let (mut line, mut number, mut last) = (Vec::new(), 1, 0);
    loop {
        let bytes = input.fill_buf().map_err(|cause| Error::target(cause.to_string()))?;
        if last == 0 && line.is_empty() && is_binary(bytes) {
            return Err(Error::target("not a core, a snapshot or text").hint("If it is an archive, unpack it first."));
        }
        let end = memchr::memchr2(b'\n', b'\r', bytes);
        let part = &bytes[..end.unwrap_or(bytes.len())];
        line.extend_from_slice(&part[..part.len().min(MAX_LINE - line.len())]);
        if (end.is_some() || bytes.is_empty()) && !line.is_empty() {
            let cleaned = clean(&line);
            // A log's record may hold many lines.
            for part in cleaned.split('\n').map(str::trim_end).filter(|part| !part.is_empty()) {
                take(Place { number, is_unfinished: bytes.is_empty() }, part)?;
            }
            last = number;
            line.clear();
        }
        if bytes.is_empty() {
            return Ok(last);
        }
        number += usize::from(end.is_some_and(|end| bytes[end] == b'\n'));
        let used = end.map_or(bytes.len(), |end| end + 1);
        input.consume(used);
    }
}

/// Compressed data and code are full of control bytes. A log may well hold NULs, tabs and colour codes.
fn is_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(4096)];
    start.iter().filter(|byte| matches!(byte, 1..=6 | 14..=26 | 28..=31)).count() * 32 > start.len()
}

fn clean(line: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(line);
    let text = unwrap_record(&text).map_or(text, Cow::Owned);
    if text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte)) {
        return text;
    }
    let printable = anstream::adapter::strip_str(&text).flat_map(str::chars).filter(|&c| c != '\u{feff}');
    printable.map(|c| if c.is_whitespace() && c != '\n' { ' ' } else { c }).collect()
}

/// The line in a record of Docker's or journald's JSON log.
fn unwrap_record(line: &str) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Record {
        #[serde(alias = "message", alias = "MESSAGE", alias = "textPayload")]
        log: String,
    }
    line.starts_with("{\"").then(|| serde_json::from_str::<Record>(line).ok().map(|record| record.log))?
}
