//! The wrappings that a library or its DWARF comes in: a plain file, a `.dSYM` folder, or the JDK's zipped `.diz`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use rawzip::{CompressionMethod, ZipArchive};

use super::object_file::{ObjectFile, damaged, open_regular};
use crate::error::{Error, Result};
use crate::progress::Progress;

const IN_BUNDLE: &str = "Contents/Resources/DWARF";
/// A slowdebug libjvm's has about 700 MB.
const MAX_UNZIPPED: u64 = 8 << 30;

/// The objects at `path`; at least one.
pub fn open(path: &Path) -> Result<Vec<ObjectFile>> {
    let objects = match fs::read_dir(path.join(IN_BUNDLE)) {
        Ok(entries) => entries.flatten().filter_map(|entry| open_file(&entry.path()).ok()).flatten().collect(),
        Err(_) => open_file(path)?,
    };
    if objects.is_empty() { Err(damaged(path, "it holds neither")) } else { Ok(objects) }
}

/// The first object at `path` that `check` accepts, or why the last was refused.
pub fn open_matching(path: &Path, check: impl Fn(&ObjectFile) -> Result<()>) -> Result<ObjectFile> {
    let mut refusal = Error::file(path, "it is empty");
    for object in open(path)? {
        match check(&object) {
            Ok(()) => return Ok(object),
            Err(why) => refusal = why,
        }
    }
    Err(refusal)
}

fn open_file(path: &Path) -> Result<Vec<ObjectFile>> {
    let file = open_regular(path)?;
    let mut magic = [0; 4];
    let is_zip = (&file).read_exact(&mut magic).is_ok() && magic == *b"PK\x03\x04";
    ObjectFile::all_in(if is_zip { unzip(file).map_err(|cause| damaged(path, cause))? } else { file }, path)
}

/// libjvm's DWARF, in a file without a name.
fn unzip(file: File) -> Result<File, Box<dyn std::error::Error>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer)?;
    let mut entries = archive.entries(&mut buffer);
    while let Some(entry) = entries.next_entry()? {
        let name = entry.file_path();
        if !name.as_ref().ends_with(b"libjvm.debuginfo") && !name.as_ref().ends_with(b"DWARF/libjvm.dylib") {
            continue;
        }
        if entry.uncompressed_size_hint() > MAX_UNZIPPED {
            return Err(format!("it would unpack to more than the limit of {MAX_UNZIPPED} bytes").into());
        }
        let stored = archive.get_entry(entry.wayfinder())?;
        let reader: Box<dyn Read> = match entry.compression_method() {
            CompressionMethod::STORE => Box::new(stored.reader()),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(stored.reader())),
            _ => return Err("it is compressed in an unknown way".into()),
        };
        let copy = tempfile::tempfile()?;
        let mut writer = io::BufWriter::with_capacity(1 << 18, copy);
        let progress = Progress::new("Unpacking libjvm's DWARF", entry.uncompressed_size_hint());
        io::copy(&mut progress.watch(stored.verifying_reader(reader).take(MAX_UNZIPPED)), &mut writer)?;
        return Ok(writer.into_inner()?);
    }
    Err("the archive holds no libjvm.debuginfo and no libjvm.dylib.dSYM".into())
}
