//! The XML of the Ideal Graph Visualizer, with the properties that its filters and its control-flow view read.

use std::fmt::{Display, Write};

use quick_xml::Reader;
use quick_xml::escape::escape;
use quick_xml::events::Event;
use rustc_hash::{FxHashMap, FxHashSet};

use super::igv_blocks::{self, IgvBlock};
use super::{Category, Part, Picture, plain, wires};
use crate::analysis::checks::Finding;
use crate::analysis::node_locations::NodeLocations;
use crate::analysis::recording::RecordedStep;
use crate::error;
use crate::model::{NodeId, NodeRef, Presence, Type, TypeKind};

const DOCUMENT: &str = "graphDocument";

/// A document with one graph. Without a `name`, that is called after its phase.
pub fn igv(picture: &Picture, name: Option<&str>) -> String {
    format!("<{DOCUMENT}>\n{}{}</group>\n</{DOCUMENT}>\n", group_start(picture), graph(picture, name))
}

/// One group with a graph for each step, in which a node keeps its id.
pub fn igv_of_steps(steps: impl Iterator<Item = error::Result<RecordedStep>>) -> error::Result<String> {
    let mut xml = format!("<{DOCUMENT}>\n");
    for recorded in steps {
        let recorded = recorded?;
        let (subject, step) = (recorded.after.subject(), recorded.step());
        let places = NodeLocations::of(subject.compilation);
        let picture = Picture::new(subject, &places, Part::Whole);
        xml.extend(recorded.before.is_none().then(|| group_start(&picture)));
        let nodes = picture.nodes();
        let ids = nodes.iter().map(|node| (node.id, recorded.after.identity(node.id).0 as i32)).collect();
        xml.push_str(&graph_with_ids(&picture, &format!("{}. {}", step.number, step.title()), &nodes, &ids));
    }
    Ok(xml + &format!("</group>\n</{DOCUMENT}>\n"))
}

/// `existing` with one more graph: in its last group if c2scope wrote that for the same method, or else in a new one.
pub fn igv_appended(existing: &str, picture: &Picture, name: Option<&str>) -> Result<String, String> {
    if existing.trim().is_empty() {
        return Ok(igv(picture, name));
    }
    let ends = Ends::of(existing).map_err(|flaw| format!("it is not a whole IGV document: {flaw}"))?;
    let (start, graph) = (group_start(picture), graph(picture, name));
    let (at, addition) = match ends.last_group {
        Some((from, to)) if existing[from..].starts_with(&start) => (to, graph),
        _ => (ends.document, format!("{start}{graph}</group>\n")),
    };
    Ok([&existing[..at], &addition, &existing[at..]].concat())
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
    let _ = write!(xml, "<p name=\"{name}\">{}</p>", escape(plain(&value.to_string())));
}

fn group_start(picture: &Picture) -> String {
    let mut xml = "<group>\n<properties>".to_owned();
    property(&mut xml, "name", picture.title());
    xml + "</properties>\n"
}

fn graph(picture: &Picture, name: Option<&str>) -> String {
    let nodes = picture.nodes();
    let name = name.map_or_else(|| picture.subject.compilation.phase_text(), str::to_owned);
    graph_with_ids(picture, &name, &nodes, &identifiers(&nodes))
}

fn graph_with_ids(picture: &Picture, name: &str, nodes: &[NodeRef], ids: &FxHashMap<NodeId, i32>) -> String {
    let mut xml = format!("<graph name=\"{}\">\n<properties>", escape(plain(name)));
    property(&mut xml, "context", picture.context().join("; "));
    xml.push_str("</properties>\n<nodes>\n");
    let blocks = igv_blocks::blocks(picture, nodes);
    let block_of: FxHashMap<NodeId, &str> =
        blocks.iter().flat_map(|block| block.members.iter().map(|&id| (id, block.name.as_str()))).collect();
    let faults = picture.faults();
    for &node in nodes {
        let _ = write!(xml, "<node id=\"{}\"><properties>", ids[&node.id]);
        hotspot_properties(&mut xml, node);
        block_of.get(&node.id).iter().for_each(|block| property(&mut xml, "block", block));
        own_properties(&mut xml, picture, node, &faults[node.id.position()]);
        xml.push_str("</properties></node>\n");
    }
    xml.push_str("</nodes>\n<edges>\n");
    for wire in wires(nodes) {
        let Some(index) = wire.position else { continue };
        let _ = writeln!(xml, "<edge from=\"{}\" to=\"{}\" index=\"{index}\"/>", ids[&wire.from.id], ids[&wire.to.id]);
    }
    xml.push_str("</edges>\n");
    if !blocks.is_empty() {
        control_flow(&mut xml, &blocks, ids);
    }
    xml + "</graph>\n"
}

/// IGV follows a node through a group's graphs by this number, which must be unique and fit Java's `int`.
fn identifiers(nodes: &[NodeRef]) -> FxHashMap<NodeId, i32> {
    let wanted = |node: &NodeRef| i32::try_from(node.igv_idx.unwrap_or(node.idx.into())).ok();
    let mut taken = FxHashSet::default();
    let (own, clashing): (Vec<_>, Vec<_>) =
        nodes.iter().partition(|node| wanted(node).is_some_and(|id| taken.insert(id)));
    let spare = (0..=i32::MAX).rev().filter(|id| !taken.contains(id));
    let own = own.into_iter().filter_map(|node: &NodeRef| Some((node.id, wanted(node)?)));
    own.chain(clashing.into_iter().map(|node| node.id).zip(spare)).collect()
}

/// Those that the VM's own printer gives a node.
fn hotspot_properties(xml: &mut String, node: NodeRef) {
    property(xml, "name", node.name());
    property(xml, "idx", node.idx);
    property(xml, "category", Category::of(node).name());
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
fn own_properties(xml: &mut String, picture: &Picture, node: NodeRef, faults: &[&Finding]) {
    let places = picture.places;
    let head = places.loop_of(node.id).zip(places.tree.as_ref().ok()).and_then(|(id, tree)| tree.get(id).head.node());
    let control = places.control(node.id).filter(|&control| control != node.id);
    for (name, other) in [("ctrl", control), ("idom", places.dominators.idom(node.id)), ("loop", head)] {
        other
            .iter()
            .for_each(|&id| property(xml, &format!("{}_{name}", places.provenance.name()), node.graph.node(id).idx));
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

fn control_flow(xml: &mut String, blocks: &[IgvBlock], ids: &FxHashMap<NodeId, i32>) {
    xml.push_str("<controlFlow>\n");
    for block in blocks {
        let _ = write!(xml, "<block name=\"{}\"><successors>", block.name);
        xml.extend(block.successors.iter().map(|next| format!("<successor name=\"{next}\"/>")));
        xml.push_str("</successors><nodes>");
        xml.extend(block.members.iter().map(|id| format!("<node id=\"{}\"/>", ids[id])));
        xml.push_str("</nodes></block>\n");
    }
    xml.push_str("</controlFlow>\n");
}
