//! A running Linux process. Only the threads that are asked for are stopped, and only by `ptrace`, so the kernel lets
//! them run again by itself if c2scope dies.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::sync::Mutex;

use nix::errno::Errno;
use nix::sys::ptrace::{self, Options, regset};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;

use super::{Arch, Mapping, Module, Registers, Target};
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};

pub struct Process {
    pid: u32,
    memory: File,
    paused: Mutex<Vec<Paused>>,
}

struct Paused {
    thread: Pid,
    /// The signal that it was about to receive when it stopped, or 0.
    signal: i32,
}

impl Process {
    pub fn open(pid: u32) -> Result<Self> {
        let memory = File::open(format!("/proc/{pid}/mem")).map_err(|cause| refusal(pid, &cause))?;
        Ok(Process { pid, memory, paused: Mutex::default() })
    }
}

fn refusal(pid: u32, cause: &io::Error) -> Error {
    match cause.kind() {
        ErrorKind::PermissionDenied => Error::target(format!("not permitted to attach to process {pid}"))
            .hint(
                "Run as root, or as the JVM's user with kernel.yama.ptrace_scope=0; a container needs CAP_SYS_PTRACE.",
            )
            .hint("If a debugger is attached already, use the c2- commands inside it."),
        ErrorKind::NotFound => Error::target(format!("there is no process {pid}")),
        _ => Error::target(format!("process {pid} can't be read: {cause}")),
    }
}

/// Waits for a seized thread to stop; `None` if it ended instead.
fn wait_for_stop(thread: Pid) -> Option<Paused> {
    // WNOWAIT leaves a pending signal with the kernel, which then delivers it even if we are killed before detaching.
    let flags = libc::WSTOPPED | libc::WEXITED | libc::WNOWAIT | libc::__WALL;
    // SAFETY: `siginfo_t` is plain data that `waitid` fills, and `si_status` is valid for what it reports.
    // nix's wrapper can't represent real-time signals.
    let (code, status) = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        while libc::waitid(libc::P_PID, thread.as_raw() as libc::id_t, &mut info, flags) != 0 {
            if Errno::last() != Errno::EINTR {
                return None;
            }
        }
        (info.si_code, info.si_status())
    };
    if code != libc::CLD_TRAPPED && code != libc::CLD_STOPPED {
        let _ = waitpid(thread, Some(WaitPidFlag::__WALL));
        return None;
    }
    let is_event = status >> 8 != 0;
    Some(Paused { thread, signal: if is_event { 0 } else { status } })
}

impl Target for Process {
    fn origin(&self) -> Origin {
        Origin::Process
    }

    fn arch(&self) -> Arch {
        if cfg!(target_arch = "aarch64") { Arch::AArch64 } else { Arch::X86_64 }
    }

    fn pid(&self) -> Option<u32> {
        Some(self.pid)
    }

    fn read(&self, address: u64, buffer: &mut [u8]) -> Fact<()> {
        self.memory.read_exact_at(buffer, address).map_err(|_| Absence::Unreadable(address))
    }

    fn modules(&self) -> Result<Vec<Module>> {
        let maps = fs::read(format!("/proc/{}/maps", self.pid)).map_err(|cause| refusal(self.pid, &cause))?;
        Ok(Module::from_mappings(String::from_utf8_lossy(&maps).lines().filter_map(parse_mapping)))
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        let failed = || Absence::invalid(format!("the registers of thread {thread} can't be read"));
        let block = ptrace::getregset::<regset::NT_PRSTATUS>(Pid::from_raw(thread as i32)).map_err(|_| failed())?;
        // SAFETY: `user_regs_struct` is a run of 64-bit integers without padding.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const block).cast::<u8>(), size_of_val(&block)) };
        Registers::from_prstatus(self.arch(), bytes).ok_or_else(failed)
    }

    fn is_running(&self) -> bool {
        true
    }

    fn pause(&self, thread: ThreadId) -> Result<()> {
        // The id comes from the target's memory: never stop a thread of another process.
        if !fs::exists(format!("/proc/{}/task/{thread}", self.pid)).unwrap_or(false) {
            return Ok(());
        }
        let thread = Pid::from_raw(thread as i32);
        match ptrace::seize(thread, Options::empty()).and_then(|()| ptrace::interrupt(thread)) {
            Ok(()) => self.paused.lock().expect("no panic holds the lock").extend(wait_for_stop(thread)),
            Err(Errno::ESRCH) => {}
            Err(cause) => return Err(refusal(self.pid, &cause.into())),
        }
        Ok(())
    }

    fn cpu_time(&self, thread: ThreadId) -> Option<std::time::Duration> {
        let stat = fs::read(format!("/proc/{}/task/{thread}/stat", self.pid)).ok()?;
        // utime and stime, counted from the end of the thread's name, in hundredths of a second.
        let stat = String::from_utf8_lossy(&stat);
        let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|field| field.parse::<u64>().ok());
        Some(std::time::Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
    }

    fn resume(&self) {
        for Paused { thread, signal } in self.paused.lock().expect("no panic holds the lock").drain(..) {
            // SAFETY: no memory is passed. nix's wrapper can't represent real-time signals.
            let failed = unsafe { libc::ptrace(libc::PTRACE_DETACH, thread.as_raw(), 0, signal as libc::c_long) } != 0;
            if failed {
                // It was killed while stopped, and its process can't end until we collect it.
                let _ = waitpid(thread, Some(WaitPidFlag::__WALL | WaitPidFlag::WNOHANG));
            }
        }
    }
}

/// `start-end perms offset device inode path`
fn parse_mapping(line: &str) -> Option<Mapping> {
    let hex = |text| u64::from_str_radix(text, 16).ok();
    let mut fields = line.splitn(6, ' ');
    let (start, end) = fields.next()?.split_once('-')?;
    let file_offset = hex(fields.nth(1)?)?;
    let path = fields.nth(2)?.trim_start();
    path.starts_with('/').then_some(Mapping { range: hex(start)?..hex(end)?, file_offset, path: path.to_owned() })
}
