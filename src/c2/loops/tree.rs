//! Walks the `IdealLoopTree`s. A broken link costs one fault, and the walk goes on.

use rustc_hash::FxHashSet;

use super::{LoopPhase, description};
use crate::c2::NodeObject;
use crate::c2::node::list_entries;
use crate::c2::node_table::NodeTable;
use crate::hotspot::Object;
use crate::model::{Absence, BadLink, Edge, Fact, LinkFlaw, Loop, LoopFault, LoopId, LoopLink, LoopTree, Provenance};

const MAX_LOOPS: usize = 1 << 20;

/// A `_child` or `_next` pointer that is still to be followed.
struct Link {
    from: LoopId,
    link: LoopLink,
    parent: Option<LoopId>,
}

impl<'v> LoopPhase<'v> {
    pub(in crate::c2) fn read_tree(self, table: &mut NodeTable, with_bodies: bool) -> Fact<LoopTree> {
        let root = self.0.get("_ltree_root")?;
        self.check_is_loop(LoopLink::Root, root)?;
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
                each.faults.push(fault(LoopLink::Parent, stored, LinkFlaw::Expected(expected_parent)));
            }
            loops.push(each);
            objects.push(object);
            seen.insert(object.address);
            links.extend([
                Link { from: id, link: LoopLink::Next, parent },
                Link { from: id, link: LoopLink::Child, parent: Some(id) },
            ]);
            while next.is_none()
                && let Some(link) = links.pop()
            {
                match self.follow(objects[link.from.position()], link.link, &seen) {
                    Ok(found) => next = found.map(|object| (object, link.parent)),
                    Err(why) => loops[link.from.position()].faults.push(match why {
                        Absence::BadLink(bad) => LoopFault::Link(bad),
                        why => LoopFault::Unread { part: link.link.field().to_owned(), why },
                    }),
                }
            }
        }
        Ok(LoopTree { provenance: Provenance::Stored, verify_only: self.is_verify_only(), loops })
    }

    fn follow(self, from: Object<'v>, link: LoopLink, seen: &FxHashSet<u64>) -> Fact<Option<Object<'v>>> {
        let Some(to) = from.optional(link.field())? else { return Ok(None) };
        if seen.contains(&to.address) {
            return Err(Absence::BadLink(BadLink { link, value: to.address, flaw: LinkFlaw::Cycle }));
        }
        self.check_is_loop(link, to).map(|()| Some(to))
    }

    /// An `IdealLoopTree` has no vtable in a product build. It is known by its phase, or else by its head and tail.
    fn check_is_loop(self, link: LoopLink, object: Object) -> Fact<()> {
        let bad = |flaw| Absence::BadLink(BadLink { link, value: object.address, flaw });
        let whole = object.vm.memory.bytes(object.address, object.layout.size.unwrap_or(0) as usize);
        let phase = whole.and_then(|_| object.uint("_phase")).map_err(|why| match why {
            Absence::Unreadable(address) => bad(LinkFlaw::Unreadable(Some(address))),
            why => why,
        })?;
        let has_nodes = || ["_head", "_tail"].into_iter().all(|field| NodeObject::in_field(object, field).is_ok());
        if phase == self.0.address || has_nodes() { Ok(()) } else { Err(bad(LinkFlaw::NotALoop)) }
    }

    fn read_loop(self, object: Object, parent: Option<LoopId>, table: &mut NodeTable, with_body: bool) -> Fact<Loop> {
        let (head, tail) = (table.mention(object.uint("_head")?), table.mention(object.uint("_tail")?));
        let mut each = Loop::new(parent, object.uint("_nest")? as u32, head, tail);
        each.address = Some(object.address);
        each.unshaped = self.0.flag("_verify_only") == Ok(true) || self.0.uint("_idom") == Ok(0);
        each.irreducible = object.flag("_irreducible")?;
        for (link, edge) in [(LoopLink::Head, head), (LoopLink::Tail, tail)] {
            each.faults.extend(match edge {
                Edge::To(_) => None,
                Edge::Null => Some(fault(link, 0, LinkFlaw::Null)),
                Edge::Wild(address) => Some(fault(link, address, LinkFlaw::NotANode)),
                Edge::Unreadable(address) => Some(fault(link, address, LinkFlaw::Unreadable(None))),
            });
        }
        let phase = object.uint("_phase")?;
        if phase != self.0.address {
            each.faults.push(fault(LoopLink::Phase, phase, LinkFlaw::Expected(self.0.address)));
        }
        description::describe(object, &mut each);
        if with_body {
            match object.get("_body").and_then(list_entries) {
                Ok(body) => each.body = body.into_iter().map(|address| table.mention(address)).collect(),
                Err(why) => each.faults.push(LoopFault::Unread { part: "_body".to_owned(), why }),
            }
        }
        Ok(each)
    }
}

fn fault(link: LoopLink, value: u64, flaw: LinkFlaw) -> LoopFault {
    LoopFault::Link(BadLink { link, value, flaw })
}
