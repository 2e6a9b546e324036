//! Walks the `IdealLoopTree`s. A broken link costs one fault, and the walk goes on.

use rustc_hash::FxHashSet;

use super::{LoopPhase, description};
use crate::c2::NodeObject;
use crate::c2::node::list_entries;
use crate::c2::node_table::NodeTable;
use crate::hotspot::Object;
use crate::model::{Absence, Edge, Fact, Loop, LoopId, LoopTree, Provenance};

const MAX_LOOPS: usize = 1 << 20;

/// A `_child` or `_next` pointer that is still to be followed.
struct Link {
    from: LoopId,
    field: &'static str,
    parent: Option<LoopId>,
}

impl<'v> LoopPhase<'v> {
    pub(in crate::c2) fn read_tree(self, table: &mut NodeTable, with_bodies: bool) -> Fact<LoopTree> {
        let root = self.0.get("_ltree_root")?;
        self.check_is_loop(root)
            .map_err(|why| Absence::invalid(format!("_ltree_root is {:#x}: {why}", root.address)))?;
        let mut objects: Vec<Object> = Vec::new();
        let mut loops: Vec<Loop> = Vec::new();
        let mut seen = FxHashSet::default();
        let mut links: Vec<Link> = Vec::new();
        let mut next = Some((root, None));
        while let Some((object, parent)) = next.take().filter(|_| loops.len() < MAX_LOOPS) {
            let id = LoopId::at(loops.len());
            let mut each = self.read_loop(object, parent, table, with_bodies)?;
            let expected_parent = parent.map_or(0, |parent| objects[parent.position()].address);
            if let Some(stored) = object.uint("_parent").ok().filter(|&stored| stored != expected_parent) {
                each.faults.push(format!("_parent is {stored:#x}, but it is a child of {expected_parent:#x}"));
            }
            loops.push(each);
            objects.push(object);
            seen.insert(object.address);
            links.extend([
                Link { from: id, field: "_next", parent },
                Link { from: id, field: "_child", parent: Some(id) },
            ]);
            while next.is_none()
                && let Some(link) = links.pop()
            {
                match self.follow(objects[link.from.position()], link.field, &seen) {
                    Ok(found) => next = found.map(|object| (object, link.parent)),
                    Err(why) => loops[link.from.position()].faults.push(why.to_string()),
                }
            }
        }
        Ok(LoopTree { provenance: Provenance::Stored, verify_only: self.is_verify_only(), loops })
    }

    fn follow(self, from: Object<'v>, field: &'static str, seen: &FxHashSet<u64>) -> Fact<Option<Object<'v>>> {
        let Some(to) = from.optional(field)? else { return Ok(None) };
        let broken = |why: &dyn std::fmt::Display| Absence::invalid(format!("{field} is {:#x}: {why}", to.address));
        if seen.contains(&to.address) {
            return Err(broken(&"a cycle, back to a loop that is listed already"));
        }
        self.check_is_loop(to).map_err(|why| broken(&why))?;
        Ok(Some(to))
    }

    /// An `IdealLoopTree` has no vtable in a product build. It is known by its phase, or else by its head and tail.
    fn check_is_loop(self, object: Object) -> Fact<()> {
        object.vm.memory.bytes(object.address, object.layout.size.unwrap_or(0) as usize)?;
        let has_nodes = || ["_head", "_tail"].into_iter().all(|field| NodeObject::in_field(object, field).is_ok());
        if object.uint("_phase")? == self.0.address || has_nodes() {
            Ok(())
        } else {
            Err(Absence::invalid("not a loop"))
        }
    }

    fn read_loop(self, object: Object, parent: Option<LoopId>, table: &mut NodeTable, with_body: bool) -> Fact<Loop> {
        let (head, tail) = (table.mention(object.uint("_head")?), table.mention(object.uint("_tail")?));
        let mut each = Loop::new(parent, object.uint("_nest")? as u32, head, tail);
        each.address = Some(object.address);
        each.unshaped = self.0.flag("_verify_only") == Ok(true) || self.0.uint("_idom") == Ok(0);
        each.irreducible = object.flag("_irreducible")?;
        for (field, edge) in [("_head", head), ("_tail", tail)] {
            each.faults.extend((edge == Edge::Null).then(|| format!("{field} is null")));
            each.faults.extend(edge.fault().map(|(address, why)| format!("{field} is {address:#x}: {why}")));
        }
        let phase = object.uint("_phase")?;
        if phase != self.0.address {
            each.faults.push(format!("_phase is {phase:#x}, but the live phase is {:#x}", self.0.address));
        }
        description::describe(object, &mut each);
        if with_body {
            match object.get("_body").and_then(list_entries) {
                Ok(body) => each.body = body.into_iter().map(|address| table.mention(address)).collect(),
                Err(why) => each.faults.push(format!("_body: {why}")),
            }
        }
        Ok(each)
    }
}
