//! Debug files from the servers in `DEBUGINFOD_URLS`. They are kept where gdb and elfutils keep theirs, so that none is
//! fetched twice.

use std::env;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::cache;
use super::object_file::ObjectFile;
use crate::error::{Error, Result};
use crate::target::BuildId;

/// An empty file says that no server had it. elfutils believes that for as long.
const MISS_LASTS: Duration = Duration::from_secs(600);
const DEFAULT_TIMEOUT_SECONDS: u64 = 90;
const DEFAULT_MAX_SIZE: u64 = 8 << 30;

/// `open` checks the file's identity. Without a server `missing` comes back as it is, else with a line for each.
pub fn fetch(id: &BuildId, open: impl Fn(&Path) -> Result<ObjectFile>, mut missing: Error) -> Result<ObjectFile> {
    let urls = env::var("DEBUGINFOD_URLS").unwrap_or_default();
    // Other words in the list say how elfutils is to treat signatures.
    let servers: Vec<&str> = urls.split_whitespace().filter(|word| word.contains("://")).collect();
    if servers.is_empty() {
        return Err(missing);
    }
    let kept = kept_path(id);
    if let Some(path) = &kept {
        if let Ok(file) = open(path) {
            return Ok(file);
        }
        let age = path.metadata().ok().filter(|it| it.len() == 0).and_then(|it| it.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age < MISS_LASTS) {
            return Err(missing.hint(format!("no debuginfod server had it; to ask again, remove {}", path.display())));
        }
    }
    let mut all_said_no = true;
    for server in servers {
        let url = format!("{}/buildid/{id}/debuginfo", server.trim_end_matches('/'));
        let outcome = match download(&url, kept.as_deref(), &open) {
            Ok(Some(file)) => return Ok(file),
            Ok(None) => "not there".to_owned(),
            Err(cause) => {
                all_said_no = false;
                cause.to_string()
            }
        };
        missing = missing.hint(format!("debuginfod at {}: {outcome}", host(server)));
    }
    if let Some(path) = kept.filter(|_| all_said_no) {
        let _ = File::create(path);
    }
    Err(missing)
}

fn kept_path(id: &BuildId) -> Option<PathBuf> {
    let configured = env::var_os("DEBUGINFOD_CACHE_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = configured.or_else(|| Some(cache::home()?.join("debuginfod_client")))?.join(id.to_string());
    fs::create_dir_all(&folder).ok().map(|()| folder.join("debuginfo"))
}

/// Without the password that a URL may hold.
fn host(url: &str) -> &str {
    let authority = url.split('/').nth(2).unwrap_or_default();
    authority.rsplit('@').next().filter(|host| !host.is_empty()).unwrap_or(url)
}

fn setting(name: &str, default: u64) -> String {
    env::var(name).ok().and_then(|text| text.parse().ok()).filter(|&value| value != 0).unwrap_or(default).to_string()
}

/// curl brings the system's certificates and proxies with it. `None` if the server doesn't have the file.
fn download(
    url: &str,
    kept: Option<&Path>,
    open: impl Fn(&Path) -> Result<ObjectFile>,
) -> io::Result<Option<ObjectFile>> {
    let in_cache = kept.and_then(|path| tempfile::NamedTempFile::new_in(path.parent()?).ok());
    let copy = in_cache.map_or_else(tempfile::NamedTempFile::new, Ok)?;
    let timeout = setting("DEBUGINFOD_TIMEOUT", DEFAULT_TIMEOUT_SECONDS);
    let shows_progress = io::stderr().is_terminal();
    let mut curl = Command::new("curl")
        .args(["--disable", "--fail", "--location", "--globoff", "--proto", "=http,https,file", "--config", "-"])
        .args(["--connect-timeout", &timeout, "--speed-time", &timeout, "--speed-limit", "1024"])
        .args(["--max-filesize", &setting("DEBUGINFOD_MAXSIZE", DEFAULT_MAX_SIZE)])
        .args([if shows_progress { "--progress-bar" } else { "--silent" }, "--write-out", "%{http_code} %{errormsg}"])
        .arg("--output")
        .arg(copy.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|cause| io::Error::other(format!("curl can't be run: {cause}")))?;
    // On the command line, other users could read a password in the URL.
    io::Write::write_all(&mut curl.stdin.take().expect("it is piped"), format!("url = {url}\n").as_bytes())?;
    let done = curl.wait_with_output()?;
    let report = String::from_utf8_lossy(&done.stdout);
    match report.split_once(' ').unwrap_or_default() {
        ("404", _) => return Ok(None),
        (_, cause) if !done.status.success() => return Err(io::Error::other(cause.to_owned())),
        _ => {}
    }
    let refused = |why: Error| io::Error::other(why.message.replace(&*copy.path().to_string_lossy(), "its file"));
    let mut file = open(copy.path()).map_err(refused)?;
    if let Some(path) = kept.filter(|path| copy.persist(path).is_ok()) {
        file.path = path.to_owned();
    }
    Ok(Some(file))
}
