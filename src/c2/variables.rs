//! The values of a frame's variables, and of the members that a failed check names.

use std::sync::LazyLock;

use regex::Regex;

use super::subjects::Subjects;
use crate::debuginfo::{FieldType, Scalar, SourceVariable, VariableKind};
use crate::hotspot::{Object, StackFrame, Vm};
use crate::model::{Subject, Variable};

/// `_head`, `trip_count()`, `cl->_loop_flags` or `cl->trip_count()`, at the start of an expression.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[^\w>.:])(?:(?<holder>\w+)->)?(?:(?<field>_\w+)\b|(?<getter>\w+)\(\))").expect("it is valid")
});

pub fn read_variable(
    vm: &Vm,
    variable: &SourceVariable,
    frame: &StackFrame,
    subjects: &mut Subjects,
) -> Option<Variable> {
    let word = variable.location.read(&frame.native, &vm.memory)?;
    Some(Variable { name: variable.name.clone(), value: interpret(variable.kind, word, subjects)? })
}

fn interpret(kind: VariableKind, word: u64, subjects: &mut Subjects) -> Option<Subject> {
    match kind {
        VariableKind::Pointer if word == 0 => Some(Subject::Null),
        VariableKind::Pointer => subjects.at(word),
        VariableKind::Boolean => (word as u8 <= 1).then_some(Subject::Boolean(word as u8 == 1)),
        VariableKind::Integer { size, signed } => {
            let value = Scalar::of_type(&FieldType::Integer { size, signed })?.value(word);
            Some(if signed { Subject::Integer(value) } else { Subject::Unsigned(value as u64) })
        }
    }
}

/// The fields that `condition` names, or whose getters it calls, of `this` and of what the variables point to.
pub fn named_members(
    vm: &Vm,
    condition: &str,
    function: &str,
    variables: &[SourceVariable],
    frame: &StackFrame,
    subjects: &mut Subjects,
) -> Vec<Variable> {
    let object = |name: &str| {
        let variable = variables.iter().rfind(|each| each.name == name && each.kind == VariableKind::Pointer)?;
        let address = variable.location.read(&frame.native, &vm.memory)?;
        let as_this = || vm.object(function.rsplit_once("::").filter(|_| name == "this")?.0, address).ok();
        as_this().or_else(|| vm.polymorphic(address).ok())
    };
    let mut members: Vec<Variable> = Vec::new();
    for found in MEMBER.captures_iter(condition) {
        let field =
            found.name("field").map_or_else(|| format!("_{}", &found["getter"]), |field| field.as_str().to_owned());
        let holder = found.name("holder").map(|holder| holder.as_str());
        let value = object(holder.unwrap_or("this")).and_then(|object| read_member(object, &field, subjects));
        let name = holder.map_or(field.clone(), |holder| format!("{holder}->{field}"));
        if members.iter().all(|member| member.name != name) {
            members.extend(value.map(|value| Variable { name, value }));
        }
    }
    members
}

fn read_member(object: Object, name: &str, subjects: &mut Subjects) -> Option<Subject> {
    let field = object.layout.field(name)?;
    let kind = match field.definition.ty {
        FieldType::Pointer(_) => VariableKind::Pointer,
        FieldType::Bool => VariableKind::Boolean,
        FieldType::Integer { size, signed } | FieldType::Enum { size, signed, .. } => {
            VariableKind::Integer { size, signed }
        }
        _ => return None,
    };
    interpret(kind, object.scalar(field).ok()? as u64, subjects)
}
