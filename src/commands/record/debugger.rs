//! The gdb or lldb that `record` drives. `c2scope/_record.py` is the other end of the socket.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::Settings;
use crate::commands::init::Host;
use crate::error::{Error, Result};
use crate::live::tracking::Recorded;

/// How many of its last lines are shown when it fails.
const LAST_WORDS: usize = 6;
/// The byte for "I have attached" and for "run on".
pub const YES: u8 = b'+';

pub struct DebuggerProcess {
    process: Child,
    messages: BufReader<UnixStream>,
    /// A message that has arrived in part.
    line: String,
    output: File,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// The JVM has stopped, and waits for [`DebuggerProcess::resume`].
    Paused(Recorded),
    Exited(Recorded),
    Failed(String),
}

/// Whatever ends c2scope, nothing that it has started runs on.
pub fn end_with_parent() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(nix::sys::signal::Signal::SIGKILL)?;
    Ok(())
}

fn arguments(host: Host, package: &Path) -> Result<Vec<String>> {
    let load = host.loading_line(package)?;
    let words: &[&str] = match host {
        Host::Gdb => {
            &["-nx", "-batch", "-readnever", "-ex", &load, "-ex", "python import c2scope._gdb.record as r; r.serve()"]
        }
        Host::Lldb => {
            &["-x", "-b", "-o", &load, "-o", "script import c2scope._lldb.record as r; r.serve(lldb.debugger)"]
        }
    };
    Ok(words.iter().map(|&word| word.to_owned()).collect())
}

impl DebuggerProcess {
    pub fn start(program: Option<&Path>, package: &Path, settings: &Settings) -> Result<Self> {
        let failed = |cause: io::Error| Error::target(format!("the debugger can't be started: {cause}"));
        let ((ours, theirs), output) = (UnixStream::pair().map_err(failed)?, tempfile::tempfile().map_err(failed)?);
        let socket = theirs.as_raw_fd();
        for candidate in program.map_or(vec![Path::new("gdb"), Path::new("lldb")], |program| vec![program]) {
            let is_lldb = candidate.file_name().is_some_and(|name| name.to_string_lossy().contains("lldb"));
            let mut command = Command::new(candidate);
            command.args(arguments(if is_lldb { Host::Lldb } else { Host::Gdb }, package)?);
            command.env("C2SCOPE_RECORD", serde_json::to_string(settings).expect("they are plain data"));
            command.env("C2SCOPE_RECORD_SOCKET", socket.to_string()).stdin(Stdio::null());
            command.stdout(output.try_clone().map_err(failed)?).stderr(output.try_clone().map_err(failed)?);
            // Ctrl-C is for the program.
            command.process_group(0);
            // SAFETY: the closure makes only system calls, on a descriptor that is open.
            unsafe {
                command.pre_exec(move || {
                    nix::errno::Errno::result(libc::fcntl(socket, libc::F_SETFD, 0))?;
                    end_with_parent()
                });
            }
            match command.spawn() {
                Err(cause) if cause.kind() == ErrorKind::NotFound && program.is_none() => {}
                Err(cause) => return Err(Error::file(candidate, cause)),
                Ok(process) => {
                    return Ok(DebuggerProcess {
                        process,
                        messages: BufReader::new(ours),
                        line: String::new(),
                        output,
                    });
                }
            }
        }
        Err(Error::not_found("this needs gdb or lldb, and neither is on the PATH")
            .hint("Install one, or name it with --debugger."))
    }

    /// A process that writes its id here is attached to, and then gets a byte back.
    pub fn socket(&self) -> Result<RawFd> {
        self.wait_at_most(None)?;
        Ok(self.messages.get_ref().as_raw_fd())
    }

    fn wait_at_most(&self, time: Option<Duration>) -> Result<()> {
        self.messages.get_ref().set_read_timeout(time).map_err(|cause| Error::target(cause.to_string()))
    }

    /// `None` if nothing comes in time, or a signal does.
    pub fn next_message(&mut self, time: Duration) -> Result<Option<Message>> {
        self.wait_at_most(Some(time))?;
        match self.messages.read_line(&mut self.line) {
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => Ok(None),
            _ => match serde_json::from_str(&std::mem::take(&mut self.line)) {
                Ok(Message::Failed(why)) => Err(Error::target("the recording has failed").hints(why.lines())),
                Ok(message) => Ok(Some(message)),
                Err(_) => Err(self.last_words()),
            },
        }
    }

    /// Lets the paused JVM run on, or else kills it.
    pub fn resume(&mut self, may_run: bool) -> Result<()> {
        self.messages.get_mut().write_all(&[if may_run { YES } else { b'-' }]).map_err(|_| self.last_words())
    }

    fn last_words(&mut self) -> Error {
        let mut bytes = Vec::new();
        if let Err(cause) = self.output.rewind().and_then(|()| self.output.read_to_end(&mut bytes)) {
            return Error::target(format!("the debugger has ended, and its output can't be read: {cause}"));
        }
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        Error::target("the debugger has ended early; it needs Python 3.9 or later")
            .hints(lines[lines.len().saturating_sub(LAST_WORDS)..].iter().copied())
    }
}

impl Drop for DebuggerProcess {
    fn drop(&mut self) {
        // An error means that it has ended already.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
