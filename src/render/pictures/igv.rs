//! The XML of the Ideal Graph Visualizer, with the properties that its filters and its control-flow view read.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use quick_xml::Reader;
use quick_xml::escape::escape;
use quick_xml::events::Event;
use rustc_hash::FxHashSet;

use super::igv_blocks::{self, IgvBlock};
use super::{Category, Part, Picture, Wire, plain, wires};
use crate::analysis::checks::Finding;
use crate::analysis::node_locations::NodeLocations;
use crate::analysis::recording::RecordedStep;
use crate::error;
use crate::model::{NodeRef, Presence, Provenance, Type, TypeKind};
use crate::render::Document;

const DOCUMENT: &str = "graphDocument";

/// A document with one graph. Without a `name`, that is called after its phase.
pub fn igv(out: &mut Document, picture: &Picture, name: Option<&str>) {
    out.push(&format!("<{DOCUMENT}>\n{}", group_start(picture)));
    graph(out, picture, name);
    out.push(&format!("</group>\n</{DOCUMENT}>\n"));
}

/// One group with a graph for each step, in which a node keeps its id.
pub fn igv_of_steps(out: &mut Document, steps: impl Iterator<Item = error::Result<RecordedStep>>) -> error::Result<()> {
    out.push(&format!("<{DOCUMENT}>\n"));
    for recorded in steps {
        let recorded = recorded?;
        let (subject, step) = (recorded.after.subject(), recorded.step());
        let places = NodeLocations::of(subject.compilation);
        let picture = Picture::new(subject, &places, Part::Whole);
        if recorded.before.is_none() {
            out.push(&group_start(&picture));
        }
        let ids: Vec<i32> = subject.graph().all().map(|node| recorded.after.identity(node.id).0 as i32).collect();
        graph_with_ids(out, &picture, &format!("{}. {}", step.number, step.title()), &picture.nodes(), &ids);
    }
    out.push(&format!("</group>\n</{DOCUMENT}>\n"));
    Ok(())
}

/// `existing` with one more graph: in its last group if c2scope wrote that for the same method, or else in a new one.
pub fn igv_appended(out: &mut Document, existing: &str, picture: &Picture, name: Option<&str>) -> Result<(), String> {
    if existing.trim().is_empty() {
        igv(out, picture, name);
        return Ok(());
    }
    let ends = Ends::of(existing).map_err(|flaw| format!("it is not a whole IGV document: {flaw}"))?;
    let start = group_start(picture);
    let (at, before, after) = match ends.last_group {
        Some((from, to)) if existing[from..].starts_with(&start) => (to, "", ""),
        _ => (ends.document, start.as_str(), "</group>\n"),
    };
    out.append(|xml| xml.extend([&existing[..at], before]));
    graph(out, picture, name);
    out.append(|xml| xml.extend([after, &existing[at..]]));
    Ok(())
}

/// The offsets of tags in a document.
struct Ends {
    /// Of its start tag and its end tag.
    last_group: Option<(usize, usize)>,
    /// Of its end tag.
    document: usize,
}

impl Ends {
    fn of(whole: &str) -> Result<Self, String> {
        let xml = whole.trim_start_matches('\u{feff}');
        let mut reader = Reader::from_str(xml);
        let mut last_group = None;
        let mut is_inside = false;
        loop {
            let offset = |position: u64| whole.len() - xml.len() + position as usize;
            let at = offset(reader.buffer_position());
            match reader.read_event().map_err(|cause| cause.to_string())? {
                Event::Start(tag) if is_inside => {
                    let content = reader.read_to_end(tag.name()).map_err(|cause| cause.to_string())?;
                    last_group = Some((at, offset(content.end)));
                }
                Event::Start(tag) if tag.name().as_ref() == DOCUMENT => is_inside = true,
                Event::End(_) => return Ok(Ends { last_group, document: at }),
                Event::Eof if is_inside => return Err("it is cut short".to_owned()),
                Event::Start(_) | Event::Eof => return Err(format!("it has no {DOCUMENT}")),
                _ => {}
            }
        }
    }
}

fn property(xml: &mut String, name: &str, value: impl Display) {
    xml.extend(["<p name=\"", name, "\">"]);
    let start = xml.len();
    let _ = write!(xml, "{value}");
    if let Cow::Owned(escaped) = escape(plain(&xml[start..])) {
        xml.replace_range(start.., &escaped);
    }
    xml.push_str("</p>");
}

fn group_start(picture: &Picture) -> String {
    let mut xml = "<group>\n<properties>".to_owned();
    property(&mut xml, "name", picture.title());
    xml + "</properties>\n"
}

fn graph(out: &mut Document, picture: &Picture, name: Option<&str>) {
    let nodes = picture.nodes();
    let name = name.map_or_else(|| picture.subject.compilation.phase_text(), str::to_owned);
    graph_with_ids(out, picture, &name, &nodes, &identifiers(picture, &nodes));
}

/// `ids` lie beside the graph's nodes.
fn graph_with_ids(out: &mut Document, picture: &Picture, name: &str, nodes: &[NodeRef], ids: &[i32]) {
    out.push(&format!("<graph name=\"{}\">\n<properties>", escape(plain(name))));
    out.append(|xml| property(xml, "context", picture.context().join("; ")));
    out.push("</properties>\n<nodes>\n");
    // The edges come last in the file, but are collected while the checks run.
    let edge = |wire: Wire| Some((ids[wire.from.id.position()], ids[wire.to.id.position()], wire.position? as u32));
    let (blocks, edges, indices): (_, Vec<_>, Vec<_>) = picture.while_verifying(|| {
        picture.categories();
        let indices = picture.graph().all().map(|node| node.idx).collect();
        (igv_blocks::blocks(picture, nodes), wires(picture.graph(), nodes).filter_map(edge).collect(), indices)
    });
    let faults = picture.faults();
    let mut block_of = vec![None; ids.len()];
    blocks.iter().for_each(|block| block.members.iter().for_each(|id| block_of[id.position()] = Some(&block.name)));
    for &node in nodes {
        out.append(|xml| {
            let _ = write!(xml, "<node id=\"{}\"><properties>", ids[node.id.position()]);
            hotspot_properties(xml, node, picture.categories().of(node));
            block_of[node.id.position()].iter().for_each(|block| property(xml, "block", block));
            own_properties(xml, picture, node, &indices, &faults[node.id.position()]);
            xml.push_str("</properties></node>\n");
        });
    }
    out.push("</nodes>\n<edges>\n");
    for (from, to, index) in edges {
        out.append(|xml| _ = writeln!(xml, "<edge from=\"{from}\" to=\"{to}\" index=\"{index}\"/>"));
    }
    out.push("</edges>\n");
    if !blocks.is_empty() {
        out.push("<controlFlow>\n");
        blocks.iter().for_each(|block| out.append(|xml| write_block(xml, block, ids)));
        out.push("</controlFlow>\n");
    }
    out.push("</graph>\n");
}

/// IGV follows a node through a group's graphs by this number, which must be unique and fit Java's `int`.
fn identifiers(picture: &Picture, nodes: &[NodeRef]) -> Vec<i32> {
    let (mut ids, mut taken, mut clashing) = (vec![0; picture.graph().nodes.len()], FxHashSet::default(), Vec::new());
    taken.reserve(nodes.len());
    for node in nodes {
        match i32::try_from(node.igv_idx.unwrap_or(node.idx.into())) {
            Ok(id) if taken.insert(id) => ids[node.id.position()] = id,
            _ => clashing.push(node.id),
        }
    }
    let spare = (0..=i32::MAX).rev().filter(|id| !taken.contains(id));
    clashing.into_iter().zip(spare).for_each(|(node, id)| ids[node.position()] = id);
    ids
}

/// Those that the VM's own printer gives a node.
fn hotspot_properties(xml: &mut String, node: NodeRef, category: Category) {
    property(xml, "name", node.name());
    property(xml, "idx", node.idx);
    property(xml, "category", category.name());
    property(xml, "type", node.bottom_type().map_or("unknown", type_word));
    node.bottom_type().iter().for_each(|ty| property(xml, "bottom_type", &ty.text));
    node.gvn_type.iter().for_each(|&id| property(xml, "phase_type", &node.graph.ty(id).text));
    property(xml, "dump_spec", &node.spec);
    short_name(node).iter().for_each(|name| property(xml, "short_name", name));
    node.projection.iter().for_each(|con| property(xml, "con", con));
    let ends_block = ["Root", "Halt", "Goto", "Jump", "CProj", "JProj"].iter().any(|class| node.is(class));
    let flags = [("is_block_start", node.starts_block()), ("is_block_proj", ends_block), ("is_con", node.is("Con"))];
    flags.iter().filter(|flag| flag.1).for_each(|flag| property(xml, flag.0, true));
    node.orig.iter().for_each(|orig| property(xml, "debug_orig", orig));
    if let Some(state) = node.notes.map(|id| node.graph.jvm_state(id)) {
        let bcis: Vec<String> = state.positions.iter().map(|position| position.bci.to_string()).collect();
        property(xml, "bci", bcis.join(" "));
        state.positions.last().and_then(|outermost| outermost.line).iter().for_each(|line| property(xml, "line", line));
    }
    node.jvms.iter().for_each(|&id| property(xml, "jvms", &node.graph.jvm_state(id).text));
}

/// What C2's tables hold has its name behind `stored_`; what c2scope has worked out, behind `recomputed_`.
fn own_properties(xml: &mut String, picture: &Picture, node: NodeRef, indices: &[u32], faults: &[&Finding]) {
    let places = picture.places;
    let head = places.loop_of(node.id).zip(places.tree.as_ref().ok()).and_then(|(id, tree)| tree.get(id).head.node());
    let control = places.control(node.id).filter(|&control| control != node.id);
    let names = match places.provenance {
        Provenance::Stored => ["stored_ctrl", "stored_idom", "stored_loop"],
        _ => ["recomputed_ctrl", "recomputed_idom", "recomputed_loop"],
    };
    for (name, other) in names.into_iter().zip([control, places.dominators.idom(node.id), head]) {
        other.iter().for_each(|&id| property(xml, name, indices[id.position()]));
    }
    if node.presence != Presence::Live {
        property(xml, "presence", node.presence.name());
    }
    if node.old {
        property(xml, "old", true);
    }
    let errors: Vec<String> =
        faults.iter().filter(|each| each.is_error()).map(|each| format!("{}: {}", each.check, each.message)).collect();
    if !errors.is_empty() {
        property(xml, "warnings", errors.join("; "));
    }
}

/// The word by which IGV's filters know a type.
fn type_word(ty: &Type) -> &str {
    match ty.kind {
        TypeKind::Int(_) => "int:",
        TypeKind::Long(_) => "long:",
        TypeKind::Tuple(_) => "tuple:",
        TypeKind::Memory => "memory",
        _ => ty.text.as_str(),
    }
}

/// What stands for a node that a filter has folded into its neighbour.
fn short_name(node: NodeRef) -> Option<String> {
    match (node.name(), node.projection, node.bottom_type().map(|ty| &ty.kind)) {
        ("IfTrue", ..) => Some("T".to_owned()),
        ("IfFalse", ..) => Some("F".to_owned()),
        ("ConI" | "ConL", _, Some(kind)) => kind.constant().map(|value| value.to_string()),
        (_, Some(_), Some(TypeKind::Control)) => Some("C".to_owned()),
        (_, Some(_), Some(TypeKind::Memory)) => Some("M".to_owned()),
        (_, Some(_), Some(TypeKind::Abio)) => Some("IO".to_owned()),
        (_, con, _) => con.map(|con| con.to_string()),
    }
}

fn write_block(xml: &mut String, block: &IgvBlock, ids: &[i32]) {
    let _ = write!(xml, "<block name=\"{}\"><successors>", block.name);
    xml.extend(block.successors.iter().map(|next| format!("<successor name=\"{next}\"/>")));
    xml.push_str("</successors><nodes>");
    xml.extend(block.members.iter().map(|id| format!("<node id=\"{}\"/>", ids[id.position()])));
    xml.push_str("</nodes></block>\n");
}
