//! The compiler threads in thread dumps, and in the answers of `jcmd Compiler.queue`.

use super::compile_log::task_in;
use super::reader::Reader;
use super::{hex, names, pattern};
use crate::model::{Absence, CompilerThread, Fact, Task, ThreadActivity, ThreadId};

const MAX_THREADS: usize = 1000;

#[derive(Default)]
pub struct ThreadDumps {
    threads: Vec<Seen>,
    /// How many dumps have begun.
    count: u32,
    /// The thread whose line has come, and whose task may follow.
    open: Option<Heading>,
}

struct Heading {
    name: String,
    id: Option<ThreadId>,
    cpu_ms: Option<u64>,
}

struct Seen {
    activity: ThreadActivity,
    id: Option<ThreadId>,
    in_dump: u32,
}

pub fn start(reader: &mut Reader, _: &str) -> bool {
    let dumps = &mut reader.draft.dumps;
    dumps.close(Err(Absence::NotInReport));
    dumps.count += 1;
    // The same line has the JVM's version.
    false
}

/// `"C2 CompilerThread0" #7 daemon cpu=71.12ms elapsed=7.10s tid=0x00007f4b08117000 nid=0x1a2b runnable`
pub fn thread(reader: &mut Reader, line: &str) -> bool {
    let name = pattern!(r#"["“](C[12] CompilerThread\d+)["”] .*daemon"#).captures(line);
    let Some(name) = name.filter(|_| !line.contains("JavaThread")) else { return false };
    let id = pattern!(r"\bnid=(?:(0x[[:xdigit:]]+)|(\d+)) ").captures(line);
    // The decimal mark is the locale's.
    let cpu_ms = pattern!(r"\bcpu=(\d+)[.,]\d+ms").captures(line).and_then(|time| time[1].parse().ok());
    let id = id.and_then(|id| id.get(1).map_or_else(|| id[2].parse().ok(), |digits| hex(digits.as_str())));
    let dumps = &mut reader.draft.dumps;
    dumps.close(Err(Absence::NotInReport));
    dumps.open = Some(Heading { name: name[1].to_owned(), id, cpu_ms });
    true
}

pub fn task(reader: &mut Reader, line: &str) -> bool {
    let task = match line.split_once("Compiling:") {
        Some((_, rest)) => task_in(rest, false).map(|(_, task)| Some(task)).ok_or(Absence::NotInReport),
        None => Ok(None),
    };
    reader.draft.dumps.close(task);
    true
}

/// `C2 CompilerThread0  540   4   a.B::c (364 bytes)`. An hs_err file has such lines too, with a time ahead of the id.
pub fn current_compile(reader: &mut Reader, line: &str) -> bool {
    // JDK 11 puts no blank before an id of four digits.
    let line = pattern!(r"(CompilerThread\d)(\d{4,} )").replace(line, "$1 $2");
    let found = pattern!(r"(C[12] CompilerThread\d+) +(\d.*)").captures(&line).filter(|_| !reader.draft.has_body());
    let Some((name, (_, task))) = found.and_then(|found| Some((found[1].to_owned(), task_in(&found[2], false)?)))
    else {
        return false;
    };
    let dumps = &mut reader.draft.dumps;
    dumps.close(Err(Absence::NotInReport));
    dumps.open = Some(Heading { name, id: None, cpu_ms: None });
    dumps.close(Ok(Some(task)));
    true
}

/// `Compiler.queue` names only the threads that are at work, so the others are idle.
pub fn queue(reader: &mut Reader, _: &str) -> bool {
    let dumps = &mut reader.draft.dumps;
    let is_busy = |seen: &Seen| seen.in_dump == dumps.count && seen.activity.name.starts_with("C2");
    if dumps.count > 0 && !dumps.threads.iter().any(is_busy) {
        dumps.open = Some(Heading { name: "C2 CompilerThread0".to_owned(), id: None, cpu_ms: None });
        dumps.close(Ok(None));
    }
    true
}

impl ThreadDumps {
    pub fn is_empty(&self) -> bool {
        self.threads.is_empty() && self.open.is_none()
    }

    fn close(&mut self, task: Fact<Option<Task>>) {
        let Some(Heading { name, id, cpu_ms }) = self.open.take() else { return };
        let position = self.threads.iter().position(|seen| seen.activity.name == name);
        let before = position.map(|position| self.threads.remove(position));
        // Another id is another thread, or another JVM.
        let before = before.filter(|seen| seen.id.zip(id).is_none_or(|(a, b)| a == b));
        let compiler = names::compiler(&name[..2]);
        let mut activity = ThreadActivity {
            name,
            compiler,
            task,
            dumps_with_task: 1,
            cpu_ms_on_task: None,
            cpu_ms,
            has_moved_on: false,
        };
        before.iter().for_each(|seen| activity.follow(&seen.activity));
        if self.threads.len() < MAX_THREADS {
            let id = id.or(before.and_then(|seen| seen.id));
            self.threads.push(Seen { activity, id, in_dump: self.count });
        }
    }

    /// The threads of the last dump that has any.
    pub fn finish(mut self) -> (Vec<ThreadActivity>, Vec<CompilerThread>) {
        self.close(Err(Absence::NotInReport));
        let last = self.threads.iter().map(|seen| seen.in_dump).max();
        let describe = |Seen { activity, id, .. }| {
            let (compiler, task) = (activity.compiler, activity.task.clone());
            (activity, CompilerThread { id, compiler, crashed: false, task, frames: Vec::new(), compilation: None })
        };
        self.threads.into_iter().filter(|seen| Some(seen.in_dump) == last).map(describe).unzip()
    }
}
