//! Constants, casts, phis and comparisons.

use super::{DescribedNode, Family};
use crate::c2::NodeObject;
use crate::c2::counted_loop::CountedLoop;
use crate::c2::details::attributes;
use crate::model::{Fact, Text};

pub const WRITERS: Family = &[
    ("TypeNode", typed),
    ("ConstraintCastNode", cast),
    ("OpaqueConstantBoolNode", constant_bool),
    ("PhiNode", phi),
    ("BoolNode", bool_test),
    ("SubTypeCheckNode", subtype_check),
];

pub fn typed(node: DescribedNode, text: &mut Text) -> Fact<()> {
    node.write_type(text, " #", "_type")
}

fn cast(node: DescribedNode, text: &mut Text) -> Fact<()> {
    typed(node, text)?;
    if node.has("_extra_types") && node.flag("_extra_types")? {
        node.write_type(text, " extra types: ", "_extra_types")?;
    }
    node.write_flag(text, "_carry_dependency", " carry dependency")?;
    let dependencies =
        [("StrongDependency", " strong dependency"), ("UnconditionalDependency", " unconditional dependency")];
    match attributes::dependency_object(node.node)? {
        Some((_, words)) => write!(text, " {words} dependency"),
        None => node.write_choice(text, "_dependency", &dependencies)?,
    }
    node.write_flag(text, "_range_check_dependency", " range check dependency")
}

fn constant_bool(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write!(text, " #{}", node.flag("_constant")?);
    Ok(())
}

fn phi(node: DescribedNode, text: &mut Text) -> Fact<()> {
    typed(node, text)?;
    // A bad edge shows among the inputs, and is no fault of this text.
    let counter = || CountedLoop::at(node.input(0).ok()??).ok()?.phi;
    text.push(if counter() == Some(node.node) { " #tripcount" } else { "" });
    Ok(())
}

fn bool_test(node: DescribedNode, text: &mut Text) -> Fact<()> {
    write_test(*node, text)
}

/// `[lt]`
pub fn write_test(bool_node: NodeObject, text: &mut Text) -> Fact<()> {
    write!(text, "[{}]", attributes::test(bool_node)?.name());
    Ok(())
}

fn subtype_check(node: DescribedNode, text: &mut Text) -> Fact<()> {
    if node.has("_method")
        && let Some(method) = node.optional("_method")?
    {
        let (method, bci) = (node.context.states.methods.read(method)?, node.int("_bci")?);
        text.push(" profiled at:");
        text.append(&method.qualified);
        write!(text, ":{bci}");
    }
    Ok(())
}
