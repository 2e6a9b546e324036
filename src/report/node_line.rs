//! One line of `Node::dump`.

use super::{hex, names, pattern};
use crate::model::{ArgumentKind, Arguments, LineStyle, SourcePosition};

/// How a line names a node: `12`, or `o12` for one that matching has left behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub idx: u32,
    pub old: bool,
}

impl Key {
    pub fn parse(text: &str) -> Option<Key> {
        let digits = text.strip_prefix('o');
        Some(Key { idx: digits.unwrap_or(text).parse().ok()?, old: digits.is_some() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Null,
    To(Key),
    Wild(u64),
}

pub struct NodeLine {
    pub key: Key,
    pub name: String,
    pub inputs: Vec<Slot>,
    pub req: usize,
    pub arguments: Option<Arguments>,
    pub outputs: Vec<Slot>,
    /// The VM found something that is no node among the edges. They end before it.
    pub is_damaged: bool,
    pub spec: String,
    pub orig: Option<String>,
    pub notes: Option<String>,
    /// `None` if this line would look the same in several.
    pub style: Option<LineStyle>,
}

impl NodeLine {
    /// The line, and the text before it.
    pub fn parse(line: &str) -> Option<(NodeLine, &str)> {
        let node = pattern!(r"\b(o?\d+)(?: +| *> *)([A-Za-z]\w*) +=== ([^\[]*)\[\[([^\]]*)\]\] ?(.*)");
        let found = node.captures(line)?;
        let (required, precedence) = found[3].split_once('|').unwrap_or((&found[3], ""));
        let mut is_damaged = false;
        let mut inputs = slots(required, &mut is_damaged)?;
        let req = inputs.len();
        inputs.extend(slots(precedence, &mut is_damaged)?);
        let outputs = slots(&found[4], &mut is_damaged)?;
        let (rest, notes) = cut(&found[5], "!jvms:");
        let (spec, orig) = cut(rest, "!orig=");
        let (key, name, spec) = (Key::parse(&found[1])?, found[2].to_owned(), spec.to_owned());
        let before = &line[..found.get_match().start()];
        let (arguments, style) = (arguments(required), style(&found, before));
        Some((NodeLine { key, name, inputs, req, arguments, outputs, is_damaged, spec, orig, notes, style }, before))
    }

    /// Whether two lines can show one node at one moment.
    pub fn agrees_with(&self, other: &NodeLine) -> bool {
        (&self.name, &self.inputs, &self.outputs) == (&other.name, &other.inputs, &other.outputs)
    }
}

/// The text before a mark and the space ahead of it, and the text after it.
fn cut<'t>(text: &'t str, mark: &str) -> (&'t str, Option<String>) {
    let parts = text.rsplit_once(mark);
    parts.map_or((text, None), |(before, after)| (before.strip_suffix(' ').unwrap_or(before), Some(after.to_owned())))
}

fn slots(text: &str, is_damaged: &mut bool) -> Option<Vec<Slot>> {
    let mut slots = Vec::new();
    let words =
        text.split([' ', '(', ')']).map(|word| word.trim_start_matches("returns").trim_start_matches("exception"));
    for word in words.filter(|word| !word.is_empty()) {
        slots.push(match word {
            "_" | "\\_" => Slot::Null,
            "not_a_node" | "NotANode" => {
                *is_damaged = true;
                break;
            }
            _ if word.starts_with("?0x") => Slot::Wild(hex(&word[1..])?),
            _ => Slot::To(Key::parse(word)?),
        });
    }
    Some(slots)
}

fn arguments(required: &str) -> Option<Arguments> {
    let marks = [(")", ArgumentKind::Call), ("returns", ArgumentKind::Returns), ("exception", ArgumentKind::Exception)];
    let (mark, kind) = marks.into_iter().find(|(mark, _)| required.contains(mark))?;
    // A call without arguments has only the closing bracket.
    let fixed = required.split(mark).next()?.split('(').next()?;
    Some(Arguments { first: fixed.split_whitespace().count() as u32, kind })
}

fn style(found: &regex::Captures, before: &str) -> Option<LineStyle> {
    let (idx, name) = (found.get(1)?, found.get(2)?);
    let is_padded =
        found[3].starts_with(' ') && !found[3].trim().is_empty() || pattern!(r"[\d_]  \d").is_match(&found[3]);
    if is_padded {
        // Tabs have become single spaces by now.
        return Some(if name.start() - idx.end() == 1 { LineStyle::Tabbed } else { LineStyle::Spaced });
    }
    let indent = if before.trim().is_empty() { before.len() } else { 0 };
    let width = u8::try_from(indent + idx.len()).ok()?;
    pattern!(r"^\d|[\d_] \d").is_match(&found[3]).then_some(LineStyle::Aligned { width })
}

/// From ` Foo::bar @ bci:12 (line 5) Foo::main @ bci:3`. The VM leaves the packages out.
pub fn positions(notes: &str) -> Vec<SourcePosition> {
    let position = |found: regex::Captures| {
        let line = found.get(4).and_then(|line| line.as_str().parse().ok());
        Some(SourcePosition {
            method: names::method(&found[1], &found[2], None).into(),
            bci: found[3].parse().ok()?,
            line,
        })
    };
    let each = pattern!(r"([^ ]+)::([^@(]+?)(?:\([^ ]*)? +@ +bci:(-?\d+)(?: +\(line (-?\d+)\))?");
    each.captures_iter(notes).filter_map(position).collect()
}
