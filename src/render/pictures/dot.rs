//! Graphviz's language: loops are clusters, and an edge's look tells what flows along it.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::{Category, Picture, Wire, is_constant, line, plain, wires};
use crate::model::{LoopId, NodeId, NodeRef, Presence};
use crate::render::node::Labels;
use crate::render::{Document, loops};

/// With its own settings Graphviz needs minutes for a few hundred nodes.
const MOST_NODES_LAID_OUT_WITH_CARE: usize = 200;
const MOST_LABEL_LETTERS: usize = 48;
/// Graphviz refuses a string of more than 16,384 bytes.
const MOST_LETTERS: usize = 1000;

pub fn dot(out: &mut Document, picture: &Picture) {
    let nodes = picture.nodes();
    let mut dot = format!("digraph {} {{\n", quoted(&[&picture.title()]));
    dot.push_str("graph [labelloc=t, fontname=Helvetica, newrank=true];\n");
    if nodes.len() > MOST_NODES_LAID_OUT_WITH_CARE {
        dot.push_str("graph [nslimit=0.2, mclimit=0.05, splines=line];\n");
    }
    dot.push_str("node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11];\n");
    dot.push_str("edge [fontname=Helvetica, fontsize=8, arrowsize=0.7];\n");
    out.push(&dot);
    // A node's edge to itself, and a constant's to Root, are there for form's sake.
    let is_formal = |wire: &Wire| {
        (wire.from == wire.to && wire.position == Some(0)) || (is_constant(wire.to) && wire.from.is("Root"))
    };
    // The findings come last, so that the checks can run meanwhile.
    picture.while_verifying(|| {
        write_nodes(out, picture, &nodes);
        let names: Vec<Name> = picture.graph().all().map(Name::of).collect();
        for wire in wires(picture.graph(), &nodes).filter(|wire| !is_formal(wire)) {
            out.append(|dot| write_wire(dot, &wire, picture.categories().of_wire(&wire), &names));
        }
    });
    write_findings(out, picture, &nodes);
    out.push("}\n");
}

fn write_findings(out: &mut Document, picture: &Picture, nodes: &[NodeRef]) {
    let faults = picture.faults();
    for &node in nodes.iter().filter(|node| faults[node.id.position()].iter().any(|finding| finding.is_error())) {
        out.push(&format!("{} [color=red, penwidth=3];\n", Name::of(node)));
    }
    let mut caption = picture.context();
    caption.push("control: bold orange; memory: dashed green; data: blue".to_owned());
    caption.extend(picture.verdict().errors().take(3).map(|error| format!("*** {}: {}", error.check, error.message)));
    out.push(&format!("graph [label={}];\n", quoted(&caption.iter().map(String::as_str).collect::<Vec<_>>())));
}

fn write_nodes(dot: &mut Document, picture: &Picture, nodes: &[NodeRef]) {
    let labels = Labels::of(picture.graph());
    let write_all = |out: &mut Document, nodes: &[NodeRef]| {
        nodes.iter().for_each(|&node| out.append(|dot| write_node(dot, node, picture.categories().of(node), &labels)));
    };
    let Ok(tree) = &picture.places.tree else { return write_all(dot, nodes) };
    let mut members = vec![Vec::new(); tree.loops.len().max(1)];
    nodes.iter().for_each(|&node| members[picture.places.loop_of(node.id).map_or(0, LoopId::position)].push(node));
    let mut is_shown: Vec<bool> = members.iter().map(|own| !own.is_empty()).collect();
    for (position, each) in tree.loops.iter().enumerate().rev() {
        each.parent.iter().for_each(|parent| is_shown[parent.position()] |= is_shown[position]);
    }
    let mut open: Vec<LoopId> = Vec::new();
    // A report's tree may begin below the whole method.
    let is_method = |id| picture.graph().follow(tree.get(id).head).is_none_or(|head| head.idx == 0);
    write_all(dot, &members[0].extract_if(.., |node| picture.places.loop_of(node.id).is_none()).collect::<Vec<_>>());
    for (id, each) in tree.iter().filter(|(id, _)| is_shown[id.position()]) {
        while open.pop_if(|last| Some(*last) != each.parent).is_some() {
            dot.push("}\n");
        }
        if each.parent.is_some() || !is_method(id) {
            let text = loops::line(picture.graph(), each, false).trim().to_owned();
            let label = quoted(&[&text, &format!("({})", picture.places.provenance.name())]);
            dot.push(&format!(
                "subgraph cluster_{} {{\nlabel={label}; labeljust=l; fontsize=11; color=gray45;\n",
                id.0
            ));
            open.push(id);
        }
        write_all(dot, &members[id.position()]);
    }
    dot.push(&"}\n".repeat(open.len()));
}

fn write_node(dot: &mut String, node: NodeRef, category: Category, labels: &Labels) {
    let fill = match category {
        Category::Control | Category::Mixed => "#ffdfc7",
        Category::Memory => "#e2f2c8",
        Category::Data => "#dce9fd",
        Category::Other | Category::Unknown => "#eef0f3",
    };
    let label = [&node.to_string(), &*shortened(node.spec.as_str().trim(), MOST_LABEL_LETTERS)];
    let (label, tooltip) = (quoted(&label[..2 - usize::from(label[1].is_empty())]), line(node, labels));
    let _ = write!(dot, "{} [label={label}, fillcolor=\"{fill}\", tooltip={}", Name::of(node), quoted(&[&tooltip]));
    if node.presence != Presence::Live {
        dot.push_str(", style=\"dashed,rounded\"");
    }
    dot.push_str("];\n");
}

/// `names` lie beside the graph's nodes.
fn write_wire(dot: &mut String, wire: &Wire, category: Category, names: &[Name]) {
    let look = match category {
        Category::Control => "color=\"#c2410c\", style=bold, weight=4",
        Category::Memory => "color=\"#4d7c0f\", style=dashed",
        Category::Unknown => "color=gray50, style=dotted",
        _ => "color=\"#2563eb\"",
    };
    let mut digits = itoa::Buffer::new();
    let position = wire.position.map_or("?", |position| digits.format(position));
    let back = if wire.is_back() { ", constraint=false" } else { "" };
    let _ = write!(dot, "{} -> {}", names[wire.from.id.position()], names[wire.to.id.position()]);
    dot.extend([" [class=", category.name(), ", ", look, ", headlabel=\"", position, "\"", back, "];\n"]);
}

/// `n591`, and something longer for a node whose index another may have.
enum Name {
    New(u32),
    Old(u32),
    Numbered(u32, NodeId),
}

impl Name {
    fn of(node: NodeRef) -> Self {
        match node.presence {
            Presence::Dead | Presence::Foreign => Name::Numbered(node.idx, node.id),
            _ if node.old => Name::Old(node.idx),
            _ => Name::New(node.idx),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Name::New(idx) => write!(out, "n{idx}"),
            Name::Old(idx) => write!(out, "o{idx}"),
            Name::Numbered(idx, id) => write!(out, "n{idx}_{}", id.0),
        }
    }
}

fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    let end = (text.len() > most).then(|| text.char_indices().nth(most)).flatten();
    end.map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// Graphviz reads backslashes and XML's entities in a string.
fn quoted(lines: &[&str]) -> String {
    let mut quoted = String::with_capacity(128);
    for (position, line) in lines.iter().enumerate() {
        quoted.push_str(if position == 0 { "\"" } else { "\\n" });
        let plain = plain(line);
        let line = shortened(&plain, MOST_LETTERS / lines.len());
        match memchr::memchr3(b'\\', b'"', b'&', line.as_bytes()) {
            Some(_) => quoted.push_str(&line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")),
            None => quoted.push_str(&line),
        }
    }
    quoted + "\""
}
