//! The shape on a counted loop's back edge: `CountedLoopEnd(Bool(Cmp(Add(Phi(init), stride), limit)))`.

use super::NodeObject;
use crate::model::{Fact, LoopRole};

const CLASSES: [(&str, &str); 2] =
    [("CountedLoopNode", "CountedLoopEndNode"), ("LongCountedLoopNode", "LongCountedLoopEndNode")];

/// Each part is `None` where the shape breaks off before it.
pub struct CountedLoop<'v> {
    pub end: Option<NodeObject<'v>>,
    pub phi: Option<NodeObject<'v>>,
    comparison: Option<NodeObject<'v>>,
    increment: Option<NodeObject<'v>>,
}

impl<'v> CountedLoop<'v> {
    pub fn at(head: NodeObject<'v>) -> Fact<Self> {
        let end = match CLASSES.iter().find(|(class, _)| head.is(class)) {
            Some((_, class)) => head.path(&[2, 0])?.filter(|end| end.is(class)),
            None => None,
        };
        let binary = |node: Option<NodeObject<'v>>, path| -> Fact<_> {
            let Some(found) = follow(node, path)? else { return Ok(None) };
            Ok((found.req()? == 3).then_some(found))
        };
        let comparison = binary(end, &[1, 1])?;
        let increment = binary(comparison, &[1])?;
        Ok(CountedLoop { end, phi: binary(increment, &[1])?.filter(|phi| phi.is("PhiNode")), comparison, increment })
    }

    /// These three are `None` unless they are int constants.
    pub fn init(&self) -> Fact<Option<i64>> {
        constant(self.phi, 1)
    }

    pub fn limit(&self) -> Fact<Option<i64>> {
        constant(self.comparison, 2)
    }

    pub fn stride(&self) -> Fact<Option<i64>> {
        constant(self.increment, 2)
    }
}

fn follow<'v>(node: Option<NodeObject<'v>>, path: &[u64]) -> Fact<Option<NodeObject<'v>>> {
    node.map_or(Ok(None), |node| node.path(path))
}

fn constant(user: Option<NodeObject>, position: u64) -> Fact<Option<i64>> {
    follow(user, &[position])?.map_or(Ok(None), NodeObject::int_constant)
}

/// With the index of the main loop, for one of the three that a loop is split into.
pub fn role(head: NodeObject) -> Fact<(LoopRole, Option<u32>)> {
    for (name, role) in [("Pre", LoopRole::Pre), ("Main", LoopRole::Main), ("Post", LoopRole::Post)] {
        if head.has_loop_value("PreMainPostFlagsMask", name)? {
            let main = if role == LoopRole::Main { head.idx()? } else { head.uint("_main_idx")? as u32 };
            return Ok((role, Some(main)));
        }
    }
    Ok((LoopRole::Normal, None))
}
