//! The VM's flags, from its table of them and from command lines.

use std::collections::BTreeMap;

use super::pattern;
use super::reader::Reader;
use crate::model::{Flag, FlagSource, ReplayFile};

const MAX_FLAGS: usize = 5000;
const ON_COMMAND_LINE: FlagSource = FlagSource { ergonomic: false, of_compiler: false };

#[derive(Default)]
pub struct Flags {
    by_name: BTreeMap<String, (Flag, FlagSource)>,
    replay_file: Option<String>,
    has_command_line: bool,
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub fn has_command_line(&self) -> bool {
        self.has_command_line
    }

    fn set(&mut self, flag: Flag, source: FlagSource) {
        if self.by_name.len() < MAX_FLAGS {
            self.by_name.insert(flag.name.clone(), (flag, source));
        }
    }

    /// A value that shows in other ways than by being set.
    pub fn imply(&mut self, flag: Flag) {
        self.set(flag, ON_COMMAND_LINE);
    }

    pub fn fill_from(&mut self, mut other: Flags) {
        other.by_name.append(&mut self.by_name);
        self.by_name = other.by_name;
    }

    fn read_command_line(&mut self, line: &str) {
        self.has_command_line = true;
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
        let wanted = self.by_name.values().filter(|(flag, source)| flag.shapes_compilation(*source));
        wanted.map(|(flag, _)| flag.clone()).collect()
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
        reader.draft.flags.set(flag, FlagSource { ergonomic: origin.contains("ergonomic"), of_compiler });
    }
    true
}

pub fn command_line(reader: &mut Reader, line: &str) -> bool {
    if line.contains("Command Line: ") || line.contains("jvm_args: ") {
        // The second of the two must not undo what the first line, or the table, has said.
        let mut flags = Flags::default();
        flags.read_command_line(line);
        reader.reads_to_the_end();
        let own = &mut reader.draft.flags;
        (own.has_command_line, own.replay_file) = (true, own.replay_file.take().or(flags.replay_file.take()));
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
