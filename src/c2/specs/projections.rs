//! Projections, each of which picks one result of a node that has several.

use super::{DescribedNode, Family, nothing};
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[
    ("ProjNode", projection),
    ("ParmNode", parameter),
    ("CatchProjNode", |node, text| with_target(node, text, "_handler_bci")),
    ("JumpProjNode", |node, text| with_target(node, text, "_dest_bci")),
    ("MachProjNode", machine),
    ("SCMemProjNode", nothing),
];

fn projection(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write!(text, "#{}", node.uint("_con")? as i32);
    node.write_flag(text, "_is_io_use", " (i_o_use)")
}

fn parameter(node: DescribedNode, text: &mut Text) -> Fact<()> {
    let (signature, position) = (node.vm.layout("TypeFunc")?, node.int("_con")?);
    let argument = position - signature.constant("Parms")?;
    if argument < 0 {
        let mut roles = ["Control", "I_O", "Memory", "FramePtr", "ReturnAdr"].into_iter();
        text.push(roles.find(|role| signature.constant(role) == Ok(position)).unwrap_or_default());
    } else {
        write!(text, "Parm{argument}: ");
        node.context.types.bottom(*node)?.write(text);
    }
    Ok(())
}

fn with_target(node: DescribedNode, text: &mut Text, bci: &'static str) -> Fact<()> {
    projection(node, text)?;
    write!(text, "@bci {} ", node.int(bci)?);
    Ok(())
}

fn machine(node: DescribedNode, text: &mut Text) -> Fact<()> {
    projection(node, text)?;
    node.write_choice(text, "_ideal_reg", &[("unmatched_proj", "/unmatched"), ("fat_proj", "/fat")])
}
