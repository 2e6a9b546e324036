//! Has a graph's nodes described as the walk finds them. That is half the work, so on a core a second thread does it.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::{Description, Details, Tables};
use crate::hotspot::{Handle, Object};
use crate::model::{ClassId, Fact, Graph, NodeId};

/// Nodes are handed over this many at a time.
const BATCH: usize = 512;
/// Types and the nodes that pass them on may nest some hundred deep.
const STACK_BYTES: usize = 16 << 20;

/// A node, with what the walk has found out about it.
pub struct Job {
    pub id: NodeId,
    pub node: Handle,
    pub class: ClassId,
    pub idx: u32,
    pub old: bool,
    /// All its required inputs are null.
    pub is_removed: bool,
}

pub struct Describer<'scope>(Worker<'scope>);

enum Worker<'scope> {
    ThisThread(Box<Details<'scope>>),
    OtherThread(Helper<'scope>),
}

struct Helper<'scope> {
    batch: Vec<Job>,
    jobs: Sender<Vec<Job>>,
    done: Receiver<Vec<Description>>,
    tables: Receiver<Tables>,
    thread: ScopedJoinHandle<'scope, ()>,
}

impl<'scope> Describer<'scope> {
    /// `gvn` is whatever has the current `_types`: a GVN phase, or the `Compile` itself since JDK 21.
    pub fn new(scope: &'scope Scope<'scope, '_>, compile: Object<'scope>, gvn: Fact<Object<'scope>>) -> Self {
        let helper = Helper::start(scope, compile, gvn.clone().map(Object::handle));
        Describer(helper.map_or_else(|| Worker::ThisThread(Box::new(Details::new(compile, gvn))), Worker::OtherThread))
    }

    /// The node may get its description only in [`Describer::finish`].
    pub fn describe(&mut self, job: Job, graph: &mut Graph) {
        match &mut self.0 {
            Worker::ThisThread(details) => details.describe(job).fill(graph),
            Worker::OtherThread(helper) => helper.describe(job, graph),
        }
    }

    pub fn finish(self, graph: &mut Graph) {
        Tables {
            types: graph.types,
            jvm_states: graph.jvm_states,
            has_gvn_types: graph.side_tables.gvn_types,
            has_notes: graph.side_tables.notes,
        } = match self.0 {
            Worker::ThisThread(details) => details.tables,
            Worker::OtherThread(helper) => helper.finish(graph),
        };
    }
}

impl<'scope> Helper<'scope> {
    fn start(scope: &'scope Scope<'scope, '_>, compile: Object<'scope>, gvn: Fact<Handle>) -> Option<Self> {
        let (vm, compile) = (compile.vm.twin()?, compile.handle());
        let ((jobs, inbox), (outbox, done)) = (mpsc::channel::<Vec<Job>>(), mpsc::channel());
        let (tables_outbox, tables) = mpsc::channel();
        let work = move || {
            let mut details = Details::new(compile.in_vm(&vm), gvn.map(|gvn| gvn.in_vm(&vm)));
            for batch in inbox {
                let _ = outbox.send(batch.into_iter().map(|job| details.describe(job)).collect());
            }
            let _ = tables_outbox.send(details.tables);
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?;
        Some(Helper { batch: Vec::new(), jobs, done, tables, thread })
    }

    fn describe(&mut self, job: Job, graph: &mut Graph) {
        self.batch.push(job);
        if self.batch.len() == BATCH {
            // Sending fails only after a panic, which `finish` passes on.
            let _ = self.jobs.send(std::mem::replace(&mut self.batch, Vec::with_capacity(BATCH)));
            self.done.try_iter().flatten().for_each(|description| description.fill(graph));
        }
    }

    fn finish(self, graph: &mut Graph) -> Tables {
        let _ = self.jobs.send(self.batch);
        drop(self.jobs);
        self.done.iter().flatten().for_each(|description| description.fill(graph));
        // Joining would also wait for the allocator, which sorts out all that a thread has freed when it ends.
        self.tables.recv().unwrap_or_else(|_| resume_unwind(self.thread.join().expect_err("it sends unless it panics")))
    }
}
