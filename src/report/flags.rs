//! The VM's flags, from its table of them and from command lines.

use std::collections::{BTreeMap, BTreeSet};

use super::pattern;
use super::reader::Reader;
use crate::model::{Flag, FlagSource, ReplayFile};

const MAX_FLAGS: usize = 5000;
const ON_COMMAND_LINE: FlagSource = FlagSource { ergonomic: false, of_compiler: false };

#[derive(Default)]
pub struct Flags {
    by_name: BTreeMap<String, (Flag, FlagSource)>,
    implied: BTreeMap<String, Flag>,
    replay_file: Option<String>,
    has_command_line: bool,
    /// The names in the VM's table, which has every flag that the VM took.
    in_table: BTreeSet<String>,
    has_whole_table: bool,
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub fn are_complete(&self) -> bool {
        (self.has_command_line || self.has_whole_table) && self.by_name.len() < MAX_FLAGS
    }

    fn set(&mut self, flag: Flag, source: FlagSource) {
        if self.by_name.len() < MAX_FLAGS {
            self.by_name.insert(flag.name.clone(), (flag, source));
        }
    }

    /// A value that shows in other ways than by being set.
    pub fn imply(&mut self, flag: Flag) {
        self.implied.insert(flag.name.clone(), flag);
    }

    pub fn fill_from(&mut self, mut other: Flags) {
        other.by_name.append(&mut self.by_name);
        self.by_name = other.by_name;
    }

    fn read_command_line(&mut self, line: &str) {
        for found in pattern!(r#"-XX:(?:([-+])(\w+)|(\w+)=([^ "']+))"#).captures_iter(line) {
            match (found.get(1), found.get(3), found.get(4)) {
                (Some(sign), ..) => self.set(Flag::new(&found[2], sign.as_str() == "+"), ON_COMMAND_LINE),
                (_, Some(name), Some(path)) if name.as_str() == "ReplayDataFile" => {
                    self.replay_file = Some(path.as_str().to_owned());
                }
                (_, Some(name), Some(value)) if pattern!(r"^-?\d+(?:\.\d+)?[kKmMgG]?$").is_match(value.as_str()) => {
                    self.set(Flag::new(name.as_str(), value.as_str()), ON_COMMAND_LINE);
                }
                _ => {}
            }
        }
    }

    /// What the flags say about the replay file, if anything.
    pub fn replay_file(&self, pid: Option<u32>) -> Option<ReplayFile> {
        if self.by_name.get("DumpReplayDataOnError").is_some_and(|(flag, _)| flag.value == "false") {
            return Some(ReplayFile::TurnedOff);
        }
        Some(ReplayFile::named(self.replay_file.as_ref()?, pid))
    }

    pub fn to_model(&self) -> Vec<Flag> {
        let ignores_some = self.has_whole_table && self.in_table.contains("IgnoreUnrecognizedVMOptions");
        let taken = self.by_name.values().filter(|(flag, _)| !ignores_some || self.in_table.contains(&flag.name));
        let wanted = taken.filter(|(flag, source)| flag.shapes_compilation(*source)).map(|(flag, _)| flag);
        // A command that a ticket quotes may name another collector than the one that ran.
        let knows_collector = self.implied.values().any(Flag::is_collector);
        let wanted = wanted.filter(|flag| !(knows_collector && flag.is_collector()));
        let implied = self.implied.values().filter(|flag| !self.are_complete() || flag.is_chosen_by_vm());
        let by_name: BTreeMap<&str, &Flag> = implied.chain(wanted).map(|flag| (flag.name.as_str(), flag)).collect();
        by_name.into_values().cloned().collect()
    }
}

/// `intx LoopUnrollLimit = 30 {C2 pd product} {command line}`
pub fn table_row(reader: &mut Reader, line: &str) -> bool {
    // Only here does a path with a space in it show where it ends.
    if let Some(path) = pattern!(r"\bReplayDataFile += +([^ {].*?) +\{").captures(line) {
        reader.draft.flags.replay_file = Some(path[1].to_owned());
    }
    // An hs_err file has dozens of these lines, and splitting one is much faster than capturing from it.
    let mut parts = line.strip_suffix('}').unwrap_or_default().rsplit(['{', '}']).step_by(2);
    let (Some(origin), Some(kinds), Some((head, _))) = (parts.next(), parts.next(), line.split_once('{')) else {
        return false;
    };
    let words: Vec<&str> = head.split_whitespace().collect();
    let [.., ty @ ("bool" | "double" | "int" | "uint" | "intx" | "uintx" | "uint64_t" | "size_t"), name, "=", value] =
        words[..]
    else {
        return false;
    };
    // After the console's short copy of a crash, such a table is the next run's -XX:+PrintFlagsFinal.
    let is_this_runs = reader.draft.has_body() || reader.draft.headline.is_none();
    if is_this_runs && origin != "default" {
        let rounded = value.parse::<f64>().ok().filter(|_| ty == "double");
        let flag = Flag::new(name, rounded.map_or(value.to_owned(), |value| value.to_string()));
        let of_compiler = kinds.split(' ').any(|kind| kind == "C2" || kind == "ARCH");
        let flags = &mut reader.draft.flags;
        if flags.in_table.len() < MAX_FLAGS {
            flags.in_table.insert(name.to_owned());
        }
        flags.set(flag, FlagSource { ergonomic: origin.contains("ergonomic"), of_compiler });
    }
    true
}

/// The heading that follows the table in an hs_err file.
pub fn end_of_table(reader: &mut Reader, _: &str) -> bool {
    let flags = &mut reader.draft.flags;
    flags.has_whole_table = !flags.in_table.is_empty();
    flags.has_whole_table
}

pub fn command_line(reader: &mut Reader, line: &str) -> bool {
    if line.contains("Command Line:") || line.contains("jvm_args:") {
        // The second of the two must not undo what the first line, or the table, has said.
        let mut flags = Flags::default();
        flags.read_command_line(line);
        reader.reads_to_the_end();
        let is_shortened = reader.place.is_unfinished || pattern!(r"\.\.\.|…|(?i:redacted|snip)").is_match(line);
        let own = &mut reader.draft.flags;
        own.has_command_line |= !is_shortened;
        own.replay_file = own.replay_file.take().or(flags.replay_file.take());
        own.fill_from(flags);
    } else if pattern!(r#"(?:^|[ /\\])java(?:\.exe)?"? +-"#).is_match(line) {
        let flags = &mut reader.loose().flags;
        *flags = Flags::default();
        flags.read_command_line(line);
    } else {
        return false;
    }
    true
}
