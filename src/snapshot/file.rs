//! The container: a header that zstd skips, then the model as JSON in one zstd frame.
//!
//! So `zstd -dc FILE` shows a cautious sender every byte that is about to leave.

use std::fmt::Display;
use std::io::Read;

use crate::error::{Error, Result};
use crate::model::Evidence;

/// Rises whenever the stored form changes, since an older c2scope would silently drop what it doesn't know.
pub const VERSION: u32 = 1;

/// A skippable frame's magic number and length, and the start of its content. The version follows.
const SIGNATURE: &[u8] = b"\x5c\x2a\x4d\x18\x0c\0\0\0c2scope\0";
const HEADER_BYTES: usize = SIGNATURE.len() + size_of::<u32>();
const COMPRESSION_LEVEL: i32 = 1;
/// Room for two million nodes.
const MAX_UNPACKED: usize = 1 << 30;
/// Real graphs pack to no less than a fiftieth.
const MAX_RATIO: usize = 500;

/// Whether a file that begins with these 16 or more bytes is a snapshot.
pub fn is_snapshot(start: &[u8]) -> bool {
    start.starts_with(SIGNATURE)
}

pub fn damaged(flaw: impl Display) -> Error {
    Error::target(format!("the snapshot is damaged: {flaw}")).hint("Copy it again, in binary mode, or save it anew.")
}

fn unpacked_limit(packed: usize) -> usize {
    packed.saturating_mul(MAX_RATIO).min(MAX_UNPACKED)
}

pub fn pack(evidence: &Evidence) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(evidence).expect("the model is plain data");
    let compress = || {
        let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
        compressor.include_checksum(true)?;
        compressor.compress(&json)
    };
    let frame = compress().map_err(|cause| Error::unavailable(format!("the snapshot can't be packed: {cause}")))?;
    if json.len() > unpacked_limit(frame.len()) {
        return Err(Error::unavailable(format!("{} MB are too much for a snapshot", json.len() >> 20))
            .hint("--thread ID saves one compilation only."));
    }
    Ok([SIGNATURE, &VERSION.to_le_bytes(), &frame].concat())
}

pub fn unpack(file: impl Read) -> Result<Evidence> {
    let mut bytes = Vec::new();
    file.take(MAX_UNPACKED as u64).read_to_end(&mut bytes).map_err(|cause| Error::target(cause.to_string()))?;
    serde_json::from_slice(&content(&bytes)?).map_err(damaged)
}

/// The JSON in a file.
pub fn content(bytes: &[u8]) -> Result<Vec<u8>> {
    let (header, frame) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or_else(|| damaged("it is cut short"))?;
    let version = header.last_chunk().filter(|_| is_snapshot(header)).map(|&bytes| u32::from_le_bytes(bytes));
    match version {
        Some(VERSION) => decompress(frame),
        Some(newer) if newer > VERSION => {
            Err(Error::target(format!("the snapshot is of version {newer}, and this c2scope reads up to {VERSION}"))
                .hint("Open it with a newer c2scope."))
        }
        _ => Err(damaged("its header is wrong")),
    }
}

fn decompress(frame: &[u8]) -> Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.ok_or_else(|| damaged("it is cut short, or doesn't state its size"))?;
    if size > unpacked_limit(frame.len()) as u64 {
        return Err(damaged(format_args!("it is cut short, or its {} bytes would unpack to {size}", frame.len())));
    }
    zstd::bulk::decompress(frame, size as usize)
        .map_err(|cause| damaged(format_args!("it is cut short or altered ({cause})")))
}
