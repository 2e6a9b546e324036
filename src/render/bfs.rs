//! The table that `dump_bfs` prints.

use std::fmt::Write;

use anstyle::AnsiColor;
use rustc_hash::FxHashMap;

use super::{Page, listing, node};
use crate::analysis::categories::Categories;
use crate::analysis::search::{Outcome, Search};
use crate::model::{Block, Compilation, NodeId, NodeRef, Phase, Presence};

/// The options of `dump_bfs` that decide how the nodes are shown.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    pub blocks: bool,
    pub old: bool,
    pub lines_only: bool,
    pub colour: bool,
}

const TINTS: [(Categories, AnsiColor); 5] = [
    (Categories::DATA, AnsiColor::Blue),
    (Categories::MEMORY, AnsiColor::Green),
    (Categories::CONTROL, AnsiColor::Red),
    (Categories::OTHER, AnsiColor::Yellow),
    (Categories::MIXED, AnsiColor::Magenta),
];

pub fn table(page: &mut Page, compilation: &Compilation, search: &Search, columns: Columns, outcome: &Outcome) {
    let graph = &compilation.graph;
    let blocks: Option<FxHashMap<NodeId, &Block>> =
        compilation.schedule.as_ref().ok().filter(|_| columns.blocks).map(|schedule| schedule.homes().collect());
    let has_matched_nothing = || compilation.phase == Ok(Phase::Matching) && !graph.all().any(|node| node.is("Mach"));
    let has_origins = columns.old && (graph.all().any(|node| node.matched_from.is_some()) || has_matched_nothing());
    let column = |is_shown: bool, heading| if is_shown { heading } else { "" };
    if outcome.nodes.is_empty() {
        page.line("Could not find target in BFS.");
        page.line("No nodes to print.");
    } else if !columns.lines_only {
        let (apd, old) = (column(search.all_paths, " apd"), column(has_origins, "   old"));
        page.line(format_args!("dist{apd}{}{old} dump", column(blocks.is_some(), " [block  head  idom depth]")));
        page.line("-".repeat(45));
    }
    for reached in &outcome.nodes {
        let (node, mut cells) = (graph.node(reached.id), format!("{:4}", reached.distance));
        if search.all_paths {
            let _ = write!(cells, "{:4}", reached.distance + reached.remaining);
        }
        cells.extend(blocks.as_ref().map(|blocks| block_cells(blocks.get(&node.id).copied())));
        if has_origins {
            let _ = write!(cells, "{:>6}", node.matched_from.map_or("_".to_owned(), |idx| format!("o{idx}")));
        }
        cells.push(' ');
        row(page, if columns.lines_only { "" } else { &cells }, node, columns.colour);
    }
    if outcome.untyped > 0 {
        page.context(format_args!("{} nodes are left out, because their types are not known", outcome.untyped));
    }
}

fn block_cells(block: Option<&Block>) -> String {
    let Some(block) = block else { return "      _     _     _      _".to_owned() };
    let idom = block.idom.map_or("_".to_owned(), |idom| idom.head.to_string());
    format!("{:>7}{:6}{idom:>6}{:6} ", format!("B{}", block.name.number), block.name.head, block.dom_depth)
}

fn row(page: &mut Page, cells: &str, node: NodeRef, colour: bool) {
    let tint = TINTS.iter().rfind(|(category, _)| colour && category.describes(node));
    match tint.filter(|_| node.presence != Presence::Mentioned) {
        Some(&(_, tint)) => {
            page.tinted(format_args!("{cells}{}", node::line(node)), tint);
            listing::remarks(page, node);
        }
        None => listing::line(page, cells, node),
    }
}
