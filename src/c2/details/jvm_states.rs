//! JVM states: a place in a Java method, and the chain of calls through which it was inlined.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::methods::JavaMethods;
use crate::c2::words::word_for;
use crate::hotspot::{Object, Vm, feature_release};
use crate::model::{Absence, Fact, JvmState, JvmsOffsets, SourcePosition, Text};

/// Far past what `MaxForceInlineLevel` allows; only a cycle gets here.
const MAX_DEPTH: usize = 1000;

/// The `ciMethod`, the bytecode index, and whether that bytecode is executed again after a deoptimisation.
type Frame = (u64, i32, bool);

pub struct JvmStates {
    pub methods: JavaMethods,
    prints_lines: bool,
    by_address: RefCell<FxHashMap<u64, Fact<Arc<JvmState>>>>,
    /// Unrolling copies a state many times over.
    by_frames: RefCell<FxHashMap<Vec<Frame>, Arc<JvmState>>>,
}

impl JvmStates {
    pub fn new(vm: &Vm) -> Self {
        JvmStates {
            methods: JavaMethods::default(),
            prints_lines: feature_release(vm) >= 16,
            by_address: RefCell::default(),
            by_frames: RefCell::default(),
        }
    }

    /// The state in the `_jvms` of a safepoint, a call or a node's notes.
    pub fn of(&self, holder: Object) -> Fact<Option<Arc<JvmState>>> {
        let Some(state) = holder.optional("_jvms")? else { return Ok(None) };
        self.by_address.borrow_mut().entry(state.address).or_insert_with(|| self.read(state)).clone().map(Some)
    }

    fn read(&self, innermost: Object) -> Fact<Arc<JvmState>> {
        let (mut frames, mut next) = (Vec::new(), Some(innermost));
        while let Some(state) = next {
            if frames.len() == MAX_DEPTH {
                return Err(Absence::invalid("a JVM state is its own caller"));
            }
            let reexecutes = word_for(state, "_reexecute", &[("Reexecute_True", "")])?.is_some();
            frames.push((state.uint("_method")?, state.int("_bci")? as i32, reexecutes));
            next = state.optional("_caller")?;
        }
        if let Some(known) = self.by_frames.borrow().get(&frames) {
            return Ok(known.clone());
        }
        let state = Arc::new(self.describe(innermost.vm, &frames)?);
        self.by_frames.borrow_mut().insert(frames, state.clone());
        Ok(state)
    }

    fn describe(&self, vm: &Vm, frames: &[Frame]) -> Fact<JvmState> {
        let (mut positions, mut text) = (Vec::with_capacity(frames.len()), Text::default());
        for &(method, bci, reexecutes) in frames {
            if method == 0 {
                text.push(" runtime stub");
                continue;
            }
            let method = self.methods.read(vm.object("ciMethod", method)?)?;
            let line = method.lines.line(bci);
            text.append(&method.brief);
            write!(text, " @ bci:{bci}");
            line.iter().filter(|_| self.prints_lines).for_each(|line| write!(text, " (line {line})"));
            text.push(if reexecutes { " reexecute" } else { "" });
            positions.push(SourcePosition { method: method.names.clone(), bci, line });
        }
        Ok(JvmState { positions, text })
    }
}

/// The offsets of each frame of the state in a `_jvms`, and the address of its map.
pub fn offsets_and_map(holder: Object) -> Fact<(Vec<JvmsOffsets>, Option<u64>)> {
    let (mut offsets, innermost) = (Vec::new(), holder.optional("_jvms")?);
    let mut next = innermost;
    while let Some(state) = next.filter(|_| offsets.len() < MAX_DEPTH) {
        let at = |field| state.uint(field).map(|offset| offset as u32);
        offsets.push(JvmsOffsets {
            locals: at("_locoff")?,
            stack: at("_stkoff")?,
            monitors: at("_monoff")?,
            scalars: at("_scloff")?,
            end: at("_endoff")?,
            sp: at("_sp")?,
        });
        next = state.optional("_caller")?;
    }
    Ok((offsets, innermost.map(|state| state.uint("_map")).transpose()?))
}
