//! Sets a watch up, wherever C2 happens to be.

use super::property::{Reading, Table};
use super::{Property, ReturnEvent, Watch, is_in_arena, needed, sites, slots_of};
use crate::c2::{Gvn, NodeObject};
use crate::error::{Error, Result};
use crate::live::LiveCompilation;
use crate::live::summary::node_name;
use crate::model::{Absence, Phase};

impl Watch {
    pub fn new(live: &LiveCompilation, node: NodeObject, property: Property) -> Result<Self> {
        let name = needed(node_name(live.vm, node.address))?;
        match (property, needed(node.is_cfg())?) {
            (Property::Ctrl, true) => {
                return Err(Error::usage(format!("{name} is a control node: it has an idom, and no ctrl")));
            }
            (Property::Idom, false) => {
                return Err(Error::usage(format!("{name} is a data node: it has a ctrl, and no idom")));
            }
            _ => {}
        }
        let compilation = live.summary()?.thread().label();
        let mut watch = Watch {
            property,
            node: node.address,
            idx: needed(node.idx())?,
            name,
            stack: needed(live.thread()?.stack_range())?,
            compilation,
            table: Table::None,
            reading: Reading::default(),
            death: None,
            may_vanish: true,
            sites: sites::find(live.vm),
            awaited: Vec::new(),
        };
        if !watch.await_return(live, "Compile::Compile", ReturnEvent::CompilationOver)? {
            return Err(Error::unavailable("the compilation is over"));
        }
        watch.await_return(live, sites::RENUMBERING, ReturnEvent::Renumbered)?;
        if !watch.await_return(live, sites::MATCHING, ReturnEvent::Matched)?
            && !is_in_arena(live.compile()?, node.address)
        {
            return Err(Error::usage(format!("{} is not a node of {}", watch.name, watch.compilation)));
        }
        match property {
            Property::Type => watch.table = find_types(live)?,
            Property::Ctrl | Property::Idom
                if !watch.await_return(live, sites::DOMINATORS, ReturnEvent::DominatorsBuilt)? =>
            {
                watch.join_round(live)?;
            }
            _ => {}
        }
        watch.reading = needed(property.read(node, watch.table))?;
        if watch.is_dead(live)? {
            return Err(Error::not_found(format!("{} is dead", watch.name)));
        }
        Ok(watch)
    }
}

fn find_types(live: &LiveCompilation) -> Result<Table> {
    let (compile, stack, loops) = (live.compile()?, live.stack()?, live.loop_phase().ok());
    let phase = Phase::of_frames(&stack.to_model()).ok_or(Absence::NotInPhase);
    let table = phase.and_then(|phase| match Gvn::find(compile, phase, stack, loops)?.holder {
        holder if holder.address == compile.address => holder.uint("_types").map(Table::Types),
        holder => slots_of(holder),
    });
    table.map_err(|why| why.blocks("the table of types"))
}
