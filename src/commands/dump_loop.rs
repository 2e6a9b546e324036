use super::{Command, Context};
use crate::analysis::outline::outline;
use crate::analysis::structure::Structure;
use crate::c2::Scope;
use crate::error::{Error, Result};
use crate::model::{Absence, Compilation, LoopId, LoopTree, Origin};
use crate::render::json::{DumpLoopView, LoopTreeView};
use crate::render::{self, Page};

/// Print the loop tree, as IdealLoopTree::dump does
#[derive(clap::Args)]
pub struct DumpLoop {
    /// Only this loop and those in it: its head's index, an address or an expression
    #[arg(value_name = "LOOP")]
    top: Option<String>,
    /// List the indices of each loop's body
    #[arg(long)]
    body: bool,
    /// Print each loop's nodes, as PhaseIdealLoop::dump does
    #[arg(long)]
    nodes: bool,
    /// Work the loops out from the control flow, also where C2 has stored them
    #[arg(long)]
    recompute: bool,
}

impl Command for DumpLoop {
    const NAME: &'static str = "dump-loop";
    const EXAMPLE: &'static str = "N363 --body";
    type Json = DumpLoopView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let top = self.top.as_ref().map(|text| context.reference(text)).transpose()?;
        let focus = context.focus(match self {
            _ if self.nodes || self.recompute => Scope::Everything,
            _ if self.body || context.invocation.common.json => Scope::LoopBodies,
            _ => Scope::Loops,
        })?;
        let (compilation, graph) = (focus.compilation(), focus.graph());
        let with_caveats = |error: Error| error.hints(&focus.evidence.caveats);
        let structure = self.structure(compilation).map_err(with_caveats)?;
        let tree: &LoopTree = match &structure {
            Some(structure) => structure.tree.as_deref(),
            None => compilation.loops.as_ref(),
        }
        .map_err(|why| with_caveats(why.blocks("the loop tree")))?;
        if self.body && focus.evidence.origin == Origin::Report && tree.loops.iter().all(|each| each.body.is_empty()) {
            return Err(Absence::NotInReport.blocks("the body of a loop"));
        }
        let top = top.map(|top| top.in_tree(graph, tree)).transpose()?;
        let items = structure.as_ref().filter(|_| self.nodes).map(|structure| {
            let tops = tree.iter().filter(|&(id, each)| top.map_or(each.parent.is_none(), |top: LoopId| top == id));
            (structure, tops.flat_map(|(id, _)| outline(structure, tree, id)).collect::<Vec<_>>())
        });
        let text = |page: &mut Page| {
            render::loops::provenance(page, compilation, structure.as_ref());
            match &items {
                Some((structure, items)) => render::outline::outline(page, structure, tree, items, self.body),
                None => render::loops::tree(page, graph, tree, top, self.body),
            }
        };
        context.answer_about(&focus, text, || {
            let tree_view = LoopTreeView::new(graph, tree, top, self.body);
            DumpLoopView::new(tree_view, &focus.shared(), tree, items.as_ref().map(|(_, items)| &items[..]))
        })
    }
}

impl DumpLoop {
    /// `None` if the stored tree alone answers.
    fn structure<'c>(&self, compilation: &'c Compilation) -> Result<Option<Structure<'c>>> {
        match &compilation.loops {
            _ if self.recompute => Ok(Some(Structure::recomputed(compilation))),
            Ok(_) => Ok(self.nodes.then(|| Structure::stored(compilation))),
            Err(why) if why.is_damage() => {
                Err(why.blocks("the loop tree").hint("--recompute works the loops out from the control flow."))
            }
            // A few lines of a graph would pass for a method without loops.
            Err(why @ Absence::NotInReport) => match Structure::recomputed(compilation) {
                structure if structure.flow.gaps().next().is_none() => Ok(Some(structure)),
                _ => Err(why.blocks("the loop tree")),
            },
            Err(_) => Ok(Some(Structure::recomputed(compilation))),
        }
    }
}
