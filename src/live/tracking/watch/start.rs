//! Sets a watch up, wherever C2 happens to be.

use super::aspect::{Reading, Table};
use super::{Aspect, Moment, Watch, is_in_arena, needed, sites, slots_of};
use crate::c2::{Gvn, NodeObject};
use crate::error::{Error, Result};
use crate::live::Look;
use crate::live::summary::node_name;
use crate::model::{Absence, Phase};

impl Watch {
    pub fn new(look: &Look, node: NodeObject, aspect: Aspect) -> Result<Self> {
        if let Some(missing) = look.vm.build.missing_dwarf.as_ref().filter(|_| !aspect.is_of_inputs()) {
            return Err(missing.clone());
        }
        let name = needed(node_name(look.vm, node.address))?;
        match (aspect, needed(node.is_cfg())?) {
            (Aspect::Ctrl, true) => {
                return Err(Error::usage(format!("{name} is a control node: it has an idom, and no ctrl")));
            }
            (Aspect::Idom, false) => {
                return Err(Error::usage(format!("{name} is a data node: it has a ctrl, and no idom")));
            }
            _ => {}
        }
        let compilation = look.summary()?.thread().label();
        let mut watch = Watch {
            aspect,
            node: node.address,
            idx: needed(node.idx())?,
            name,
            stack: needed(look.thread()?.stack_range())?,
            compilation,
            table: Table::None,
            reading: Reading::default(),
            death: None,
            may_vanish: true,
            sites: sites::find(look.vm),
            awaited: Vec::new(),
        };
        if !watch.await_return(look, "Compile::Compile", Moment::CompilationOver)? {
            return Err(Error::unavailable("the compilation is over"));
        }
        watch.await_return(look, sites::RENUMBERING, Moment::Renumbered)?;
        if !watch.await_return(look, sites::MATCHING, Moment::Matched)? && !is_in_arena(look.compile()?, node.address) {
            return Err(Error::usage(format!("{} is not a node of {}", watch.name, watch.compilation)));
        }
        match aspect {
            Aspect::Type => watch.table = find_types(look)?,
            Aspect::Ctrl | Aspect::Idom if !watch.await_return(look, sites::DOMINATORS, Moment::DominatorsBuilt)? => {
                watch.join_round(look)?;
            }
            _ => {}
        }
        watch.reading = needed(aspect.read(node, watch.table))?;
        if watch.is_dead(look)? {
            return Err(Error::not_found(format!("{} is dead", watch.name)));
        }
        Ok(watch)
    }
}

fn find_types(look: &Look) -> Result<Table> {
    let (compile, stack, loops) = (look.compile()?, look.stack()?, look.loop_phase().ok());
    let phase = Phase::of_frames(&stack.to_model()).ok_or(Absence::NotInPhase);
    let table = phase.and_then(|phase| match Gvn::find(compile, phase, stack, loops)?.holder {
        holder if holder.address == compile.address => holder.uint("_types").map(Table::Types),
        holder => slots_of(holder),
    });
    table.map_err(|why| why.blocks("the table of types"))
}
