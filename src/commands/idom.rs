use super::{Command, Context};
use crate::analysis::dominance_info::{DominanceInfo, Relation};
use crate::analysis::structure::Structure;
use crate::error::Result;
use crate::render::idom::IdomText;
use crate::render::json::{DominanceView, IdomView, RelationView};
use crate::session::Reference;

/// Show what dominates a node, and where a data node is placed
#[derive(clap::Args)]
pub struct Idom {
    /// An index, an address or an expression
    #[arg(value_name = "NODE")]
    node: String,
    /// Say whether one of the two dominates the other, and name their common dominator
    #[arg(value_name = "OTHER")]
    other: Option<String>,
    /// Work it out from the control flow, also where C2 has stored it
    #[arg(long)]
    recompute: bool,
}

impl Command for Idom {
    const NAME: &'static str = "idom";
    const EXAMPLE: &'static str = "591";
    type Json = IdomView;

    fn run(self, context: &mut Context<Self>) -> Result<()> {
        let references = [self.node].into_iter().chain(self.other).map(|text| context.reference(&text));
        let references = references.collect::<Result<Vec<_>>>()?;
        let focus = context.focus_on(&references)?;
        let (compilation, nodes) = (focus.compilation(), Reference::nodes(&references, focus.graph())?);
        let structure =
            if self.recompute { Structure::recomputed(compilation) } else { Structure::about(compilation, &nodes) };
        let placements = structure.placements();
        let stand = |&id| DominanceInfo::of(&structure, &placements, focus.graph().node(id));
        let (info, other) = (stand(&nodes[0]), nodes.get(1).map(stand));
        let pair = other.map(|other| (Relation::of(&structure.dominators, &info, &other), other));
        let text = IdomText { compilation, structure: &structure };
        context.answer_about(
            &focus,
            |page| match &pair {
                Some((relation, other)) => text.relation(page, [&info, other], relation),
                None => text.info(page, &info),
            },
            || IdomView {
                provenance: structure.provenance,
                info: DominanceView::new(&structure, &info),
                relation: pair.as_ref().map(|(relation, other)| RelationView::new(&structure, other, relation)),
            },
        )
    }
}
