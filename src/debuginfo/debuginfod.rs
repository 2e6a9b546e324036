//! Debug files from the servers in `DEBUGINFOD_URLS`, through elfutils' own client, whose settings and cache gdb uses too.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::object_file::ObjectFile;
use crate::error::{Error, Result};
use crate::target::{BuildId, path_of};

const CLIENT: &str = "debuginfod-find";
/// An older client takes `ima:enforcing` for one more server, and accepts an unsigned file from the next.
const FIRST_TO_CHECK_SIGNATURES: &str = "0.192";

/// `open` checks the file's identity. Without a server `missing` comes back as it is, else with one more line.
pub fn fetch(id: &BuildId, open: impl Fn(&Path) -> Result<ObjectFile>, missing: Error) -> Result<ObjectFile> {
    let servers = env::var("DEBUGINFOD_URLS").unwrap_or_default();
    if servers.trim().is_empty() {
        return Err(missing);
    }
    let found = check_client(&servers).and_then(|()| download(id)).and_then(|path| open(&path));
    found.map_err(|cause| missing.hint(format!("debuginfod: {}", cause.message)))
}

fn check_client(servers: &str) -> Result<()> {
    if !servers.split_whitespace().any(|word| word == "ima:enforcing") {
        return Ok(());
    }
    // `debuginfod-find (elfutils) 0.188`
    let about = run(Command::new(CLIENT).arg("--version"))?;
    match String::from_utf8_lossy(&about).split_whitespace().nth(2) {
        Some(version) if version >= FIRST_TO_CHECK_SIGNATURES => Ok(()),
        _ => Err(Error::debug_info(format!("ima:enforcing needs elfutils {FIRST_TO_CHECK_SIGNATURES} or later"))),
    }
}

fn download(id: &BuildId) -> Result<PathBuf> {
    let mut client = Command::new(CLIENT);
    if io::stderr().is_terminal() {
        client.env("DEBUGINFOD_PROGRESS", "1").stderr(Stdio::inherit());
    }
    Ok(path_of(run(client.args(["debuginfo", &id.to_string()]))?.trim_ascii_end()))
}

/// What it prints.
fn run(client: &mut Command) -> Result<Vec<u8>> {
    let done = client.output().map_err(|cause| {
        Error::debug_info(format!(
            "{CLIENT} can't be run ({cause}); it is in Debian's debuginfod and Fedora's elfutils-debuginfod-client"
        ))
    })?;
    match String::from_utf8_lossy(&done.stderr).lines().last() {
        _ if done.status.success() => Ok(done.stdout),
        complaint => Err(Error::debug_info(complaint.unwrap_or("no server has it"))),
    }
}
