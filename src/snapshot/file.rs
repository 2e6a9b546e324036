//! The container: a header that zstd skips, then one zstd frame of JSON for each step.
//!
//! So `zstd -dc FILE` shows a cautious sender every byte that is about to leave.

use std::fmt::Display;
use std::io::{self, Read};

use zstd::zstd_safe;

use crate::error::{Error, Result};

/// Rises whenever the stored form changes, since an older c2scope would silently drop what it doesn't know.
pub const VERSION: u32 = 2;

/// A skippable frame's magic number and length, and the start of its content. The version follows.
const SIGNATURE: &[u8] = b"\x5c\x2a\x4d\x18\x0c\0\0\0c2scope\0";
const HEADER_BYTES: usize = SIGNATURE.len() + size_of::<u32>();
const FRAME_MAGIC: [u8; 4] = zstd_safe::MAGICNUMBER.to_le_bytes();
const COMPRESSION_LEVEL: i32 = 1;
/// Room for two million nodes.
const MAX_UNPACKED: usize = 1 << 30;
/// Real graphs pack to no less than a fiftieth.
const MAX_RATIO: usize = 500;

/// Whether a file that begins with these 16 or more bytes is a snapshot.
pub fn is_snapshot(start: &[u8]) -> bool {
    start.starts_with(SIGNATURE)
}

pub fn header() -> Vec<u8> {
    [SIGNATURE, &VERSION.to_le_bytes()].concat()
}

pub fn damaged(flaw: impl Display) -> Error {
    Error::target(format!("the snapshot is damaged: {flaw}")).hint("Copy it again, in binary mode, or save it anew.")
}

fn unpacked_limit(packed: usize) -> usize {
    packed.saturating_mul(MAX_RATIO).min(MAX_UNPACKED)
}

pub fn pack(record: &impl serde::Serialize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_vec(record).expect("a record is plain data");
    json.push(b'\n');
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
    Ok(frame)
}

/// A file, not yet unpacked.
pub struct Container {
    pub version: u32,
    bytes: Vec<u8>,
    /// Where each whole frame ends.
    ends: Vec<usize>,
}

impl Container {
    pub fn read(file: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        file.take(MAX_UNPACKED as u64).read_to_end(&mut bytes).map_err(|cause| match cause.kind() {
            io::ErrorKind::OutOfMemory => out_of_memory(),
            _ => Error::target(cause.to_string()),
        })?;
        let header = bytes.first_chunk::<HEADER_BYTES>().ok_or_else(|| damaged("it is cut short"))?;
        let version = match header.last_chunk().filter(|_| is_snapshot(header)).map(|&bytes| u32::from_le_bytes(bytes))
        {
            Some(version @ 1..=VERSION) => version,
            Some(newer @ 1..) => {
                let message = format!("the snapshot is of version {newer}, and this c2scope reads up to {VERSION}");
                return Err(Error::target(message).hint("Open it with a newer c2scope."));
            }
            _ => return Err(damaged("its header is wrong")),
        };
        let next = |&start: &usize| Some(start + zstd_safe::find_frame_compressed_size(&bytes[start..]).ok()?);
        let ends = std::iter::successors(Some(HEADER_BYTES), next).skip(1).collect();
        let container = Container { version, bytes, ends };
        let rest = container.rest();
        if container.ends.is_empty() || !rest.iter().zip(FRAME_MAGIC).all(|(&byte, expected)| byte == expected) {
            return Err(damaged("it is cut short or altered"));
        }
        Ok(container)
    }

    fn rest(&self) -> &[u8] {
        &self.bytes[self.ends.last().copied().unwrap_or(HEADER_BYTES)..]
    }

    /// Whether it ends inside a step, which is then left out.
    pub fn is_cut_off(&self) -> bool {
        !self.rest().is_empty()
    }

    /// The JSON of each whole step.
    pub fn unpack(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        let mut allowed = unpacked_limit(self.bytes.len());
        let starts = [HEADER_BYTES].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(move |(start, &end)| {
            let json = decompress(&self.bytes[start..end], allowed)?;
            allowed -= json.len();
            Ok(json)
        })
    }
}

fn out_of_memory() -> Error {
    Error::unavailable("there is not enough memory to open the snapshot")
}

fn decompress(frame: &[u8], allowed: usize) -> Result<Vec<u8>> {
    let size = zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.ok_or_else(|| damaged("it doesn't state its size"))?;
    if size > allowed as u64 {
        return Err(damaged(format_args!("{} of its bytes would unpack to {size}", frame.len())));
    }
    let mut json = Vec::new();
    json.try_reserve_exact(size as usize).map_err(|_| out_of_memory())?;
    let mut context = zstd_safe::DCtx::try_create().ok_or_else(out_of_memory)?;
    let altered = |code| damaged(format_args!("it is altered ({})", zstd_safe::get_error_name(code)));
    context.decompress(&mut json, frame).map_err(altered)?;
    Ok(json)
}
