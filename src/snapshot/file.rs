//! The container: a header that zstd skips, then one zstd frame of JSON for each step. The header stands again
//! before each step that is stored in full.
//!
//! So `zstd -dc FILE` shows a cautious sender every byte that is about to leave.

use std::fmt::Display;
use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;

use serde::Serialize;
use zstd::zstd_safe;

use crate::error::{Error, Result};

/// Rises whenever the stored form changes, since an older c2scope would silently drop what it doesn't know.
pub const VERSION: u32 = 2;

/// A skippable frame's magic number and length, and the start of its content. The version follows.
const SIGNATURE: &[u8] = b"\x5c\x2a\x4d\x18\x0c\0\0\0c2scope\0";
const HEADER_BYTES: usize = SIGNATURE.len() + size_of::<u32>();
const FRAME_MAGIC: [u8; 4] = zstd_safe::MAGICNUMBER.to_le_bytes();
/// A recording is many small steps, for which better packing takes no time that counts.
const SMALL_STEP: usize = 1 << 19;
const COMPRESSION_LEVELS: [i32; 2] = [1, 7];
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

/// A frame with one line of JSON, and that line's length.
pub fn pack(record: &impl Serialize) -> Result<(Vec<u8>, usize)> {
    let compress = || -> io::Result<_> {
        let mut json = BufWriter::with_capacity(SMALL_STEP, Packer::default());
        serde_json::to_writer(&mut json, record)?;
        json.write_all(b"\n")?;
        let (packer, rest) = json.into_parts();
        packer.finish(&rest.expect("nothing has panicked"))
    };
    let (frame, length) =
        compress().map_err(|cause| Error::unavailable(format!("the snapshot can't be packed: {cause}")))?;
    if length > unpacked_limit(frame.len()) {
        return Err(Error::unavailable(format!("{} MB are too much for a snapshot", length >> 20))
            .hint("--thread ID saves one compilation only."));
    }
    Ok((frame, length))
}

/// Packs the JSON as it comes, since that of a large graph would take more memory than the graph.
#[derive(Default)]
struct Packer {
    /// Started by the first write, which a small step doesn't get to.
    encoder: Option<zstd::Encoder<'static, Vec<u8>>>,
    length: usize,
}

impl Packer {
    fn encoder(is_small: bool) -> io::Result<zstd::Encoder<'static, Vec<u8>>> {
        let mut encoder = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVELS[usize::from(is_small)])?;
        encoder.include_checksum(true)?;
        encoder.multithread(u32::from(!is_small))?;
        Ok(encoder)
    }

    fn finish(self, rest: &[u8]) -> io::Result<(Vec<u8>, usize)> {
        let (is_small, length) = (self.encoder.is_none(), self.length + rest.len());
        let mut encoder = self.encoder.map_or_else(|| Self::encoder(true), Ok)?;
        if is_small {
            encoder.set_pledged_src_size(Some(length as u64))?;
        }
        encoder.write_all(rest)?;
        let mut frame = encoder.finish()?;
        if !is_small {
            state_size(&mut frame, length as u64);
        }
        Ok((frame, length))
    }
}

impl Write for Packer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let encoder = self.encoder.take().map_or_else(|| Self::encoder(false), Ok)?;
        self.length += bytes.len();
        self.encoder.insert(encoder).write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// zstd writes a frame's size only if it knows it beforehand. It follows the header's descriptor and window (RFC 8878).
fn state_size(frame: &mut Vec<u8>, size: u64) {
    const SIZE_OF_8_BYTES: u8 = 0b11 << 6;
    let descriptor = FRAME_MAGIC.len();
    frame[descriptor] |= SIZE_OF_8_BYTES;
    frame.splice(descriptor + 2..descriptor + 2, size.to_le_bytes());
}

/// A file, not yet unpacked.
pub struct Container {
    pub version: u32,
    bytes: Vec<u8>,
    /// The whole ones.
    pub frames: Vec<Frame>,
    /// It ends inside a step, which is left out.
    pub is_cut_off: bool,
}

pub struct Frame {
    bytes: Range<usize>,
    unpacked_size: usize,
    /// It needs none of the steps before it.
    pub is_full: bool,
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
        let (mut frames, mut end, mut allowed) = (Vec::new(), 0, unpacked_limit(bytes.len()));
        loop {
            let is_full = bytes[end..].starts_with(header);
            let start = end + if is_full { HEADER_BYTES } else { 0 };
            let frame = Some(&bytes[start..]).filter(|frame| frame.starts_with(&FRAME_MAGIC));
            let Some(length) = frame.and_then(|frame| zstd_safe::find_frame_compressed_size(frame).ok()) else { break };
            let size = zstd_safe::get_frame_content_size(&bytes[start..]).ok().flatten();
            let size = size.ok_or_else(|| damaged("it doesn't state its size"))? as usize;
            let too_large = || damaged(format_args!("{length} of its bytes would unpack to {size}"));
            (end, allowed) = (start + length, allowed.checked_sub(size).ok_or_else(too_large)?);
            frames.push(Frame { bytes: start..end, unpacked_size: size, is_full });
        }
        let rest = &bytes[end..];
        let agrees_with = |start: &[u8]| rest.iter().zip(start).all(|(byte, expected)| byte == expected);
        if frames.is_empty() || !(agrees_with(&FRAME_MAGIC) || agrees_with(&[&header[..], &FRAME_MAGIC].concat())) {
            return Err(damaged("it is cut short or altered"));
        }
        Ok(Container { version, is_cut_off: !rest.is_empty(), bytes, frames })
    }

    /// The JSON of a step.
    pub fn unpack(&self, position: usize) -> Result<Vec<u8>> {
        let (frame, mut json) = (&self.frames[position], Vec::new());
        json.try_reserve_exact(frame.unpacked_size).map_err(|_| out_of_memory())?;
        let mut context = zstd_safe::DCtx::try_create().ok_or_else(out_of_memory)?;
        let altered = |code| damaged(format_args!("it is altered ({})", zstd_safe::get_error_name(code)));
        context.decompress(&mut json, &self.bytes[frame.bytes.clone()]).map_err(altered)?;
        Ok(json)
    }
}

fn out_of_memory() -> Error {
    Error::unavailable("there is not enough memory to open the snapshot")
}
