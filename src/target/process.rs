//! A running Linux process. Only the threads that are asked for are stopped, and only by `ptrace`, so the kernel lets
//! them run again by itself if c2scope dies.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::ptrace::{self, Options, regset};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;
use parking_lot::Mutex;

use super::job_control::DeferredStop;
use super::{Arch, Mapping, Module, Registers, Target, path_of};
use crate::error::{Error, Result};
use crate::model::{Absence, Fact, Origin, ThreadId};

/// Another c2scope holds a thread for as long as it reads a graph, which takes seconds at most.
const LONGEST_WAIT_FOR_TURN: Duration = Duration::from_secs(60);
/// A refusal with no tracer in sight may be one that has only just left.
const ATTEMPTS_WITHOUT_TRACER: u32 = 20;

pub struct Process {
    pid: u32,
    memory: File,
    paused: Mutex<Vec<Paused>>,
    /// For a JVM in another PID namespace: our ids of its threads, by its own.
    our_ids: Mutex<HashMap<ThreadId, Pid>>,
}

struct Paused {
    thread: Pid,
    /// The signal that it was about to receive when it stopped, or 0.
    signal: i32,
    _deferred: DeferredStop,
}

impl Process {
    pub fn open(pid: u32) -> Result<Self> {
        let memory = File::open(format!("/proc/{pid}/mem")).map_err(|cause| refusal(pid, &cause))?;
        Ok(Process { pid, memory, paused: Mutex::default(), our_ids: Mutex::default() })
    }

    /// The id that the JVM itself has for one of its threads. Other processes' threads have none.
    fn own_id(&self, thread: Pid) -> Option<ThreadId> {
        let ids = self.status(thread, "NSpid:").or_else(|| self.status(thread, "Pid:"))?;
        ids.split_whitespace().next_back()?.parse().ok()
    }

    fn status(&self, thread: Pid, field: &str) -> Option<String> {
        let status = fs::read(format!("/proc/{}/task/{thread}/status", self.pid)).ok()?;
        String::from_utf8_lossy(&status).lines().find_map(|line| Some(line.strip_prefix(field)?.trim().to_owned()))
    }

    fn tracer(&self, thread: Pid) -> Option<String> {
        self.status(thread, "TracerPid:").filter(|tracer| tracer != "0")
    }

    /// A thread has one tracer at a time, so this waits for its turn. `None` if the thread has ended.
    fn seize(&self, thread: Pid) -> Result<Option<DeferredStop>> {
        let (start, mut attempts_left) = (Instant::now(), ATTEMPTS_WITHOUT_TRACER);
        loop {
            let deferred = DeferredStop::new();
            let cause = match ptrace::seize(thread, Options::empty()).and_then(|()| ptrace::interrupt(thread)) {
                Ok(()) => return Ok(Some(deferred)),
                Err(Errno::ESRCH) => return Ok(None),
                Err(cause) => cause,
            };
            drop(deferred);
            // A debugger takes the main thread too, and stays. c2scope does neither.
            let is_debugged = self.tracer(Pid::from_raw(self.pid as i32)).is_some();
            match self.tracer(thread) {
                Some(tracer) if is_debugged || start.elapsed() > LONGEST_WAIT_FOR_TURN => {
                    return Err(Error::target(format!("process {} is being traced by process {tracer}", self.pid))
                        .hint("If that is gdb or lldb, use the c2- commands inside it."));
                }
                Some(_) => attempts_left = ATTEMPTS_WITHOUT_TRACER,
                None if attempts_left == 0 => return Err(refusal(self.pid, &cause.into())),
                None => attempts_left -= 1,
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// `thread` comes from the JVM's memory, so it is believed only if the kernel agrees.
    fn our_id(&self, thread: ThreadId) -> Option<Pid> {
        let mut known = self.our_ids.lock();
        let guess = known.get(&thread).copied().unwrap_or(Pid::from_raw(thread.try_into().ok()?));
        if self.own_id(guess) == Some(thread) {
            return Some(guess);
        }
        let tasks = fs::read_dir(format!("/proc/{}/task", self.pid)).ok()?.flatten();
        let ids = tasks.filter_map(|task| task.file_name().to_str()?.parse().ok()).map(Pid::from_raw);
        *known = ids.filter_map(|id| Some((self.own_id(id)?, id))).collect();
        known.get(&thread).copied()
    }

    fn mappings(&self) -> Result<Vec<Mapping>> {
        let maps = fs::read(format!("/proc/{}/maps", self.pid)).map_err(|cause| refusal(self.pid, &cause))?;
        Ok(maps.split(|&byte| byte == b'\n').filter_map(parse_mapping).collect())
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
fn wait_for_stop(thread: Pid, deferred: DeferredStop) -> Option<Paused> {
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
    Some(Paused { thread, signal: if is_event { 0 } else { status }, _deferred: deferred })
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
        Ok(Module::from_mappings(self.mappings()?))
    }

    fn root(&self) -> Option<PathBuf> {
        let view = |process: &str| {
            let root = fs::metadata(format!("/proc/{process}/root")).ok()?;
            Some((root.dev(), root.ino(), fs::read_link(format!("/proc/{process}/ns/mnt")).ok()))
        };
        (view(&self.pid.to_string()) != view("self")).then(|| format!("/proc/{}/root", self.pid).into())
    }

    fn mapped_file(&self, module: &Module) -> Option<PathBuf> {
        let first = self.mappings().ok()?.into_iter().find(|mapping| mapping.range.start == module.range.start)?;
        Some(format!("/proc/{}/map_files/{:x}-{:x}", self.pid, first.range.start, first.range.end).into())
    }

    fn registers(&self, thread: ThreadId) -> Fact<Registers> {
        let failed = || Absence::invalid(format!("the registers of thread {thread} can't be read"));
        let block =
            ptrace::getregset::<regset::NT_PRSTATUS>(self.our_id(thread).ok_or_else(failed)?).map_err(|_| failed())?;
        // SAFETY: `user_regs_struct` is a run of 64-bit integers without padding.
        let bytes = unsafe { std::slice::from_raw_parts((&raw const block).cast::<u8>(), size_of_val(&block)) };
        Registers::from_prstatus(self.arch(), bytes).ok_or_else(failed)
    }

    fn is_running(&self) -> bool {
        true
    }

    fn pause(&self, thread: ThreadId) -> Result<()> {
        let Some(thread) = self.our_id(thread) else { return Ok(()) };
        let paused = self.seize(thread)?.and_then(|deferred| wait_for_stop(thread, deferred));
        self.paused.lock().extend(paused);
        Ok(())
    }

    fn cpu_time(&self, thread: ThreadId) -> Option<Duration> {
        let stat = fs::read(format!("/proc/{}/task/{}/stat", self.pid, self.our_id(thread)?)).ok()?;
        // utime and stime, counted from the end of the thread's name, in hundredths of a second.
        let stat = String::from_utf8_lossy(&stat);
        let ticks = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2).map(|field| field.parse::<u64>().ok());
        Some(Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
    }

    fn resume(&self) {
        for Paused { thread, signal, _deferred } in self.paused.lock().drain(..) {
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
fn parse_mapping(line: &[u8]) -> Option<Mapping> {
    let hex = |text| u64::from_str_radix(text, 16).ok();
    let (numbers, path) = line.split_at(memchr::memchr(b'/', line)?);
    let mut fields = str::from_utf8(numbers).ok()?.split(' ');
    let (start, end) = fields.next()?.split_once('-')?;
    Some(Mapping { range: hex(start)?..hex(end)?, file_offset: hex(fields.nth(1)?)?, path: path_of(path) })
}
