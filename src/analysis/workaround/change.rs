//! What can be changed about a command, and what each change costs.

use std::path::PathBuf;

use regex::regex;

use crate::analysis::explain::{Exclusion, Switch};
use crate::model::{Compiler, Method};

#[derive(Clone)]
pub enum Change {
    /// One of the command's own arguments is left out.
    Drop(String),
    OtherJava(PathBuf),
    Switch(&'static Switch),
    Exclude(Vec<(Method, Exclusion)>),
    WithoutCompiler(Compiler, Vec<String>),
}

impl Change {
    /// The flags that are added.
    pub fn flags(&self) -> Vec<String> {
        match self {
            Change::Drop(_) | Change::OtherJava(_) => Vec::new(),
            Change::Switch(switch) => switch.flags(),
            Change::Exclude(methods) => methods.iter().flat_map(|(_, exclusion)| exclusion.flags.clone()).collect(),
            Change::WithoutCompiler(_, flags) => flags.clone(),
        }
    }

    /// A rank, by how much slower a typical application gets.
    pub fn cost(&self) -> u32 {
        match self {
            Change::Drop(_) => 0,
            Change::OtherJava(_) => 1,
            Change::Switch(switch) if !switch.is_costly => 2,
            Change::Exclude(methods) if methods.iter().all(|(_, exclusion)| !exclusion.is_interpreted) => 3,
            Change::Switch(_) => 4,
            Change::Exclude(_) => 5,
            Change::WithoutCompiler(..) => 6,
        }
    }
}

/// The command's flags that may be the cause. Without those that only say what is compiled, or when, the crash would
/// merely come later.
pub fn droppable(arguments: &[String]) -> Vec<Change> {
    let no_cause = regex!(
        r"(?x)^-XX:[-+]?(?: Unlock | IgnoreUnrecognized | Replay | DumpReplay | ErrorFile | CreateCoredump | UsePerfData
          | BackgroundCompilation | CompileOnly | RepeatCompilation | StressSeed | \w*Threshold | UseOnStackReplacement
          | CompileCommand=(?i:quiet|compileonly) | Reserved | CompressedClassSpaceSize | \w*Heap | \w*RAM
          | \w*Metaspace | Tiered | PrintCompilation | OnError )"
    );
    let flags = arguments.iter().filter(|word| word.starts_with("-XX:") && !no_cause.is_match(word));
    let mut distinct: Vec<&String> = Vec::new();
    flags.for_each(|flag| distinct.extend((!distinct.contains(&flag)).then_some(flag)));
    distinct.into_iter().map(|flag| Change::Drop(flag.clone())).collect()
}
