//! What DWARF says about one address in libjvm's code: the source it came from, and where variables are kept there.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::NativeFrame;
use crate::model::Frame;
use crate::target::Memory;

/// By offset in libjvm, innermost first.
pub type SourceFrames = HashMap<u64, Vec<SourceFrame>>;

/// One function that an address lies in. All but the outermost were inlined.
#[derive(Clone, Debug)]
pub struct SourceFrame {
    pub function: Option<String>,
    /// Without its folder.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The parameters, and the locals declared so far. Only C2's own functions have any.
    pub variables: Vec<SourceVariable>,
}

#[derive(Clone, Debug)]
pub struct SourceVariable {
    pub name: String,
    pub kind: VariableKind,
    pub location: VariableLocation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableKind {
    Pointer,
    Boolean,
    /// Also an enum. The size is in bytes.
    Integer {
        size: u8,
        signed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum VariableLocation {
    Register(u16),
    /// In memory, at an offset from a register's value.
    NearRegister(u16, i64),
    /// In memory, at an offset from the canonical frame address.
    InFrame(i64),
}

impl VariableLocation {
    /// The word that holds the value. Of memory only the frame itself is trusted to be as it was.
    pub fn read(self, frame: &NativeFrame, memory: &Memory) -> Option<u64> {
        /// A leaf function may keep this much below its stack pointer.
        const RED_ZONE: u64 = 128;
        let address = match self {
            Self::Register(number) => return frame.registers.get(number),
            Self::NearRegister(number, offset) => frame.registers.get(number)?.checked_add_signed(offset)?,
            Self::InFrame(offset) => frame.cfa?.checked_add_signed(offset)?,
        };
        // Parameters past the sixth lie in the caller's frame.
        let own = frame.registers.sp()?.saturating_sub(RED_ZONE)..frame.cfa?.saturating_add(RED_ZONE);
        own.contains(&address).then(|| memory.word(address).ok())?
    }
}

impl SourceFrame {
    /// `physical` and the calls inlined into it, innermost first, each with the source that describes it.
    pub fn expand<'s>(physical: &Frame, sources: &'s [SourceFrame]) -> Vec<(Frame, Option<&'s SourceFrame>)> {
        if sources.is_empty() {
            return vec![(physical.clone(), None)];
        }
        let describe = |(position, source): (usize, &'s SourceFrame)| {
            let inlined = position + 1 < sources.len();
            let function = physical.function.clone().filter(|_| !inlined).or_else(|| source.function.clone());
            let (file, function_offset) = (source.file.clone(), physical.function_offset.filter(|_| !inlined));
            let frame = Frame { function, function_offset, file, line: source.line, inlined, ..physical.clone() };
            (frame, Some(source))
        };
        sources.iter().enumerate().map(describe).collect()
    }
}
