//! A node's attributes, from its fields. One that can't be read stays unknown, and the node's text says so.

use super::Context;
use crate::c2::words::word_for;
use crate::c2::{NodeObject, counted_loop};
use crate::model::{Absence, Attributes, BoolTest, Dependency, Fact, TypeKind};

pub type AttributeReader = fn(NodeObject, &Context, &mut Attributes) -> Fact<()>;

const READERS: [(&str, AttributeReader); 7] = [
    ("CountedLoopNode", counted_loop),
    ("BoolNode", |node, _, into| test(node).map(|test| into.test = Some(test))),
    ("ConstraintCastNode", cast),
    ("MemNode", alias_index),
    ("PhiNode", alias_index),
    ("CallNode", call),
    ("MachCallNode", call),
];

pub fn reader(node: NodeObject) -> Option<AttributeReader> {
    READERS.iter().find(|(class, _)| node.is(class)).map(|&(_, read)| read)
}

fn counted_loop(node: NodeObject, _: &Context, into: &mut Attributes) -> Fact<()> {
    let (role, main) = counted_loop::role(node)?;
    (into.role, into.main_idx, into.strip_mined) = (Some(role), main, Some(node.has_loop_flag("StripMined")?));
    Ok(())
}

pub fn test(bool_node: NodeObject) -> Fact<BoolTest> {
    match bool_node.get("_test")?.enum_name("_test")? {
        "overflow" => Ok(BoolTest::Overflow),
        "no_overflow" => Ok(BoolTest::NoOverflow),
        word => BoolTest::named(word).ok_or_else(|| Absence::invalid(format!("its test is {word}"))),
    }
}

fn cast(node: NodeObject, _: &Context, into: &mut Attributes) -> Fact<()> {
    const KINDS: [(&str, Dependency); 3] = [
        ("RegularDependency", Dependency::Regular),
        ("StrongDependency", Dependency::Strong),
        ("UnconditionalDependency", Dependency::Unconditional),
    ];
    into.dependency = match node.has("_carry_dependency") {
        true => Some(if node.flag("_carry_dependency")? { Dependency::Strong } else { Dependency::Regular }),
        false => word_for(*node, "_dependency", &KINDS)?,
    };
    Ok(())
}

fn alias_index(node: NodeObject, context: &Context, into: &mut Attributes) -> Fact<()> {
    if node.is("PhiNode") && !context.types.bottom(node)?.is(&TypeKind::Memory) {
        return Ok(());
    }
    if let Some(address) = context.types.address(node)? {
        into.alias_index = context.slices()?.index_of(&address).map(|index| index as u32);
    }
    Ok(())
}

fn call(node: NodeObject, context: &Context, into: &mut Attributes) -> Fact<()> {
    if node.has("_name") {
        into.stub = context.stub_name(*node)?;
        into.trap_reason = context.trap(node, into.stub.as_deref())?.map(|trap| trap.reason.clone());
    }
    if node.has("_method") {
        let target = node.optional("_method")?.map(|method| context.states.methods.read(method));
        into.target = target.transpose()?.map(|method| method.names.clone());
    }
    Ok(())
}
