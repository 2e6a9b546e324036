//! The frames that the VM's error handler prints.

use super::reader::{Awaited, Reader};
use super::{hex, names, pattern};
use crate::model::{CodeKind, Frame};

/// The VM prints 100 unless told otherwise.
const MAX_FRAMES: usize = 1000;

pub struct NativeFrame {
    pub frame: Frame,
    /// `None` for an address that the VM couldn't place.
    pub code: Option<CodeKind>,
    /// Of the program counter in its function.
    pub displacement: Option<u64>,
}

pub fn section(reader: &mut Reader, line: &str) -> bool {
    if line.contains("Native frames:") {
        reader.begin_part(|draft| !draft.stack.is_empty());
        reader.draft.stack_is_closed = false;
    } else {
        // The registers come before the stack in JDK 8.
        reader.draft.stack_is_closed |= !reader.draft.stack.is_empty() || !line.contains("Register");
    }
    if reader.awaited != Awaited::Task(String::new()) || line.contains("frames:") {
        reader.awaited = Awaited::Nothing;
    }
    true
}

pub fn frame(reader: &mut Reader, line: &str) -> bool {
    let Some(found) = parse(line) else { return false };
    if reader.awaited == Awaited::ProblematicFrame || pattern!(r"# +[VCJAjv] ").is_match(line) {
        reader.draft.problematic_frame.get_or_insert(found);
        reader.awaited = Awaited::Nothing;
        return true;
    }
    // Other text looks like a frame too easily, but for one that names libjvm.
    let draft = &reader.draft;
    if draft.stack.is_empty() && !draft.has_body() && draft.headline.is_none() && !found.frame.is_in_libjvm() {
        return false;
    }
    let has_ended =
        |each: &NativeFrame| matches!(each.frame.function.as_deref(), Some("thread_native_entry" | "java_start"));
    if !draft.stack_is_closed && found.frame.is_in_libjvm() {
        reader.begin_part(|draft| draft.stack.iter().rev().take(4).any(has_ended));
    }
    if !reader.draft.stack_is_closed && reader.draft.stack.len() < MAX_FRAMES {
        let is_bare = found.frame.is_in_libjvm() && line.ends_with(']');
        reader.awaited = if is_bare { Awaited::FrameName } else { Awaited::Nothing };
        reader.draft.stack.push(found);
    }
    true
}

/// A mail program breaks a long frame between its address and its name.
pub fn rest_of_frame(reader: &mut Reader, line: &str) {
    reader.awaited = Awaited::Nothing;
    let rest = line.trim_start_matches(['>', ' ']);
    if let (true, Some(last)) =
        (pattern!(r"^\w+(?:::[\w~]+\(|\(.*\)\+0x)").is_match(rest), reader.draft.stack.last_mut())
    {
        name(last, rest);
    }
}

fn parse(line: &str) -> Option<NativeFrame> {
    let in_library = pattern!(r"(?:^|[ #>])([VC]) +\[([^\]]+?)\+(0x[[:xdigit:]]+)\](.*)");
    let nowhere = pattern!(r"(?:^|[ #>])[VC] +0x[[:xdigit:]]{8,}$");
    let in_java = pattern!(r"(?:^|[ #>])(?:([JA]) +(?:\d+%? +)?(?:([cC][12]|jvmci|JVMCI) +)?|j +)([^ (]+\.[^(]+)\(");
    let stub = pattern!(r"(?:^|[ #>])v +(~[^ ]+|blob)");
    let named = |function: &str, code| NativeFrame {
        frame: Frame { function: Some(function.to_owned()), ..Frame::default() },
        code: Some(code),
        displacement: None,
    };
    if let Some(found) = in_library.captures(line) {
        let frame = Frame { module: Some(names::file(&found[2])), offset: hex(&found[3]), ..Frame::default() };
        let code = if frame.is_in_libjvm() { CodeKind::Vm } else { CodeKind::Native };
        let mut frame = NativeFrame { frame, code: Some(code), displacement: None };
        name(&mut frame, &found[4]);
        Some(frame)
    } else if nowhere.is_match(line) {
        Some(NativeFrame { frame: Frame::default(), code: None, displacement: None })
    } else if let Some(found) = in_java.captures(line) {
        Some(named(&found[3], if found.get(1).is_some() { CodeKind::CompiledJava } else { CodeKind::Interpreter }))
    } else {
        stub.captures(line).map(|found| named(&found[1], CodeKind::Generated))
    }
}

/// From `Foo::bar(int)+0x21  (foo.cpp:12)`.
fn name(frame: &mut NativeFrame, text: &str) {
    if let Some(source) = pattern!(r"\(([^ ():]+):(\d+)\)$").captures(text) {
        (frame.frame.file, frame.frame.line) = (Some(names::file(&source[1])), source[2].parse().ok());
    }
    // A name is whole if something follows it.
    if let Some(found) = pattern!(r"^(.+)\+(0x[[:xdigit:]]+)").captures(text) {
        (frame.frame.function, frame.displacement) = (names::function(&found[1]), hex(&found[2]));
    } else if pattern!(r"^ *[^ (]+\(").is_match(text) {
        frame.frame.function = names::function(text);
    }
}
