//! Takes apart the lines of an hs_err file that a chat, a form or a log has joined into one.

use super::pattern;

/// The original lines, or `None` if this is only one.
pub fn split(line: &str) -> Option<Vec<&str>> {
    // As a JSON string or syslog writes a line break.
    if pattern!(r"(?:\\n|#012)(?:#|V +\[)").is_match(line) {
        return Some(pattern!(r"(?:\\r)?\\n|(?:#015)?#012").split(line).collect());
    }
    let start = pattern!(
        r"(?x) (?:^|\ ) (?:
            A\ fatal\ error\ has | There\ is\ insufficient | Native\ memory\ allocation\ \(
          | (?:SIG[A-Z]+|EXCEPTION_[A-Z_]+)\ \(0x[[:xdigit:]]+\)\ at | (?:Internal|Out\ of\ Memory)\ Error\ \(
          | JRE\ version: | Java\ VM: | Problematic\ frame: | (?:No\ c|C)ore\ dump\ w | Failed\ to\ write\ core
          | An\ error\ report\ file | Compiler\ replay\ data | If\ you\ would\ like | Command\ Line: | Host:\ | Time:\ 
          | Current\ thread\ \( | Current\ CompileTask: | C[12]:\ *\d | Stack:\ \[0x | (?:Native|Java)\ frames:
          | [VC]\ +\[[^\ \]]+\+0x | C\ +0x[[:xdigit:]]{16} | J\ +\d+%?\ +[cC][12]\ | j\ +[\w$.]+\( | v\ +~
          | siginfo: | Registers: | -{15}\ +[A-Z]\ [A-Z] )"
    );
    let mut cuts: Vec<usize> = start.find_iter(line).map(|found| found.start()).collect();
    // A check's message has no fixed beginning, but what precedes it has a fixed end.
    cuts.extend(pattern!(r"pid=\d+, tid=\w+ ").find_iter(line).map(|found| found.end() - 1));
    if cuts.len() < 2 {
        return None;
    }
    let hashes: Vec<usize> = pattern!(r" #(?: |$)").find_iter(line).map(|found| found.start()).collect();
    // A line begins with its `#` if it has one.
    cuts.retain(|&at| !line[..at].trim_end().ends_with(" #") && line[..at].trim() != "#");
    cuts.extend(hashes.into_iter().chain([0, line.len()]));
    cuts.sort_unstable();
    Some(cuts.windows(2).map(|ends| &line[ends[0]..ends[1]]).collect())
}
