//! Takes the compression off a file, whatever is inside.

use std::io::{self, BufRead, Read};

use liblzma::stream::{CONCATENATED, Stream};

/// Bounds a decoder's memory. `zstd --long=31` needs this much, and `xz -9` a thirtieth of it.
const MAX_WINDOW_BITS: u32 = 31;

#[derive(Clone, Copy)]
pub enum Compression {
    Zstd,
    Lz4,
    Xz,
    Gzip,
}

impl Compression {
    pub fn announced_by(start: &[u8]) -> Option<Self> {
        match start {
            // pzstd begins with a frame that is to be skipped.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => Some(Compression::Zstd),
            [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => Some(Compression::Lz4),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Compression::Xz),
            [0x1f, 0x8b, ..] => Some(Compression::Gzip),
            _ => None,
        }
    }

    pub fn decoder<'a>(self, packed: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed)?;
                decoder.window_log_max(MAX_WINDOW_BITS)?;
                Box::new(decoder)
            }
            Compression::Lz4 => Box::new(lz4_flex::frame::FrameDecoder::new(packed)),
            Compression::Xz => {
                let stream = Stream::new_stream_decoder(1 << MAX_WINDOW_BITS, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(packed, stream))
            }
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
        })
    }
}
