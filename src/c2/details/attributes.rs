//! A node's attributes, from its fields. One that can't be read stays unknown, and the node's text says so.

use super::Context;
use crate::c2::words::word_for;
use crate::c2::{NodeObject, counted_loop};
use crate::debuginfo::FieldType;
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
    into.dependency = match (node.has("_carry_dependency"), dependency_object(node)?) {
        (true, _) => Some(if node.flag("_carry_dependency")? { Dependency::Strong } else { Dependency::Regular }),
        (_, Some((dependency, _))) => Some(dependency),
        _ => word_for(*node, "_dependency", &KINDS)?,
    };
    Ok(())
}

/// From JDK 26 on, a cast points to one of four objects. This gives what it means, and HotSpot's words for it.
pub fn dependency_object(cast: NodeObject) -> Fact<Option<(Dependency, &'static str)>> {
    const OBJECTS: [(&str, Dependency, &str); 4] = [
        ("ConstraintCastNode::DependencyType::FloatingNarrowing", Dependency::Regular, "floating narrowing"),
        (
            "ConstraintCastNode::DependencyType::FloatingNonNarrowing",
            Dependency::NonNarrowing,
            "floating non-narrowing",
        ),
        ("ConstraintCastNode::DependencyType::NonFloatingNarrowing", Dependency::Strong, "non-floating narrowing"),
        (
            "ConstraintCastNode::DependencyType::NonFloatingNonNarrowing",
            Dependency::Unconditional,
            "non-floating non-narrowing",
        ),
    ];
    if !cast.field("_dependency").is_ok_and(|field| matches!(field.definition.ty, FieldType::Pointer(_))) {
        return Ok(None);
    }
    let address = cast.uint("_dependency")?;
    let found = OBJECTS.into_iter().find(|(name, ..)| cast.vm.global_address(name) == Ok(address));
    let (_, dependency, words) = found.ok_or_else(|| Absence::invalid(format!("_dependency is {address:#x}")))?;
    Ok(Some((dependency, words)))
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
