//! C++ expressions that name nodes. The debugger evaluates what it can without a call; accessors are resolved by
//! reading, so that they work on a core and run no code in a process.

mod accessors;
mod syntax;

use std::ops::Range;

use super::compilation::LiveCompilation;
use crate::c2::{NodeObject, list_entries};
use crate::debuginfo::FieldType;
use crate::error::{Error, Result};
use crate::hotspot::Object;
use crate::model::{Absence, ThreadId};
use crate::session::{Debugger, Evaluated, Reference, Session};
use syntax::{Chain, Step};

/// Bounds the recursion into brackets.
const MAX_LENGTH: usize = 1024;

/// The nodes or the loop that `text` stands for.
pub fn resolve(
    text: &str,
    debugger: &dyn Debugger,
    session: &Session,
    thread: Option<ThreadId>,
) -> Result<Vec<Reference>> {
    if text.len() > MAX_LENGTH {
        return Err(Error::usage(format!("an expression may have up to {MAX_LENGTH} characters")));
    }
    if syntax::assigns(text) {
        return Err(Error::usage(format!("`{text}` would change the target, and c2scope only reads")));
    }
    let vm = session.vm()?;
    let live = LiveCompilation::new(session, &vm, thread);
    let evaluator = Evaluator { debugger, live: &live };
    let references = evaluator.evaluate(text).and_then(|value| evaluator.references(value));
    references.map_err(|error| error.about(format_args!("`{text}`")))
}

struct Evaluator<'e, 'l> {
    debugger: &'e dyn Debugger,
    live: &'e LiveCompilation<'l>,
}

fn pointer(address: u64, class: &str) -> Evaluated {
    Evaluated::Object { address, class: class.to_owned() }
}

fn pointer_to(object: Object) -> Evaluated {
    pointer(object.address, &object.layout.name)
}

/// Whether the debugger can't evaluate the chain: it calls an accessor, or starts at a node's index or address.
fn needs_reading(chain: &Chain) -> bool {
    chain.iter().any(|(step, _)| match step {
        Step::Call { name, .. } => accessors::is_known(name),
        Step::Start(start) => chain.len() > 1 && Reference::parse(start).is_ok(),
        _ => false,
    })
}

fn place_of(chain: &Chain) -> Range<usize> {
    chain[0].1.start..chain[chain.len() - 1].1.end
}

impl<'l> Evaluator<'_, 'l> {
    fn evaluate(&self, text: &str) -> Result<Evaluated> {
        let text = text.trim();
        match Reference::parse(text) {
            Ok(Reference::Index(idx)) => return Ok(Evaluated::Number(idx.into())),
            Ok(Reference::Address(address)) => return Ok(Evaluated::Number(address)),
            _ => {}
        }
        // What is left for the debugger, with the values of the chains in their places.
        let (mut rewritten, mut done) = (String::new(), 0);
        for chain in syntax::chains(text).filter(needs_reading) {
            let place = place_of(&chain);
            if place.start < done {
                continue;
            }
            let literal = match self.follow(text, &chain)? {
                value if place == (0..text.len()) => return Ok(value),
                Evaluated::Number(number) => (number as i64).to_string(),
                Evaluated::Object { address, class } => format!("(({class} *) {address:#x})"),
                Evaluated::OptimisedOut => return Ok(Evaluated::OptimisedOut),
            };
            rewritten.extend([&text[done..place.start], &literal]);
            done = place.end;
        }
        self.debugger.evaluate(&(rewritten + &text[done..])).map_err(|cause| Error::usage(cause.message))
    }

    fn follow(&self, text: &str, chain: &Chain) -> Result<Evaluated> {
        let is_ours = |(step, _): &(Step, _)| matches!(step, Step::Call { name, .. } if accessors::is_known(name));
        let starts_at_literal = matches!(chain[0].0, Step::Start(start) if Reference::parse(start).is_ok());
        let first = chain.iter().position(is_ours).filter(|_| !starts_at_literal).unwrap_or(1);
        let receiver = match (first, chain[0].0) {
            (0, _) => "this",
            (1, Step::Start(start)) => start,
            _ => &text[chain[0].1.start..chain[first].1.start],
        };
        let mut steps = chain[first..].iter().map(|(step, _)| *step).peekable();
        let mut value = match self.evaluate(receiver) {
            Err(_) if first == 0 && matches!(chain[0].0, Step::Call { name, .. } if accessors::is_of_phase(name)) => {
                Evaluated::OptimisedOut
            }
            receiver => receiver?,
        };
        while let Some(step) = steps.next() {
            value = match (step, steps.next_if(|next| matches!((step, next), (Step::Field(_), Step::Index(_))))) {
                (Step::Field(name), Some(Step::Index(index))) => self.element(self.object(&value)?, name, index)?,
                (Step::Field(name), _) => field(self.object(&value)?, name)?,
                (Step::Index(index), _) => self.call(&value, "at", index)?,
                (Step::Call { name, argument }, _) => self.call(&value, name, argument)?,
                (Step::Start(_), _) => value,
            };
        }
        Ok(value)
    }

    fn number(&self, text: &str) -> Result<u64> {
        match self.evaluate(text)? {
            Evaluated::Number(number) => Ok(number),
            Evaluated::OptimisedOut => Err(Error::unavailable(format!("{text} is optimised out"))),
            Evaluated::Object { .. } => Err(Error::usage(format!("{text} is not a number"))),
        }
    }

    /// As its real class, where it has a vtable. A number is a node's index or address.
    fn object(&self, value: &Evaluated) -> Result<Object<'l>> {
        let vm = self.live.vm;
        match *value {
            Evaluated::OptimisedOut => Err(optimised_out()),
            Evaluated::Object { address: 0, .. } => Err(Error::not_found("it leads to a null pointer")),
            Evaluated::Object { address, ref class } if vm.has_class(class) => {
                let declared = vm.object(class, address).map_err(blocked)?;
                Ok(declared.real().unwrap_or(declared))
            }
            Evaluated::Object { address, .. } => vm.polymorphic(address).map_err(blocked),
            Evaluated::Number(number) => Ok(*self.live.existing_node(Reference::of_number(number))?),
        }
    }

    fn node(&self, value: &Evaluated) -> Result<NodeObject<'l>> {
        NodeObject::at(self.live.vm, self.object(value)?.address).map_err(blocked)
    }

    /// `holder->name[index]`
    fn element(&self, holder: Object, name: &str, index: &str) -> Result<Evaluated> {
        let array = field(holder, name)?;
        let declared = holder.layout.field(name).map(|field| &field.definition.ty);
        match (declared, &array) {
            (Some(FieldType::Pointer(element)), Evaluated::Object { address, class })
                if matches!(**element, FieldType::Pointer(_)) =>
            {
                let slot = address.wrapping_add(self.number(index)?.wrapping_mul(8));
                Ok(pointer(holder.vm.memory.word(slot).map_err(blocked)?, class))
            }
            _ => self.call(&array, "at", index),
        }
    }

    fn references(&self, value: Evaluated) -> Result<Vec<Reference>> {
        let (address, class) = match value {
            Evaluated::Number(number) => return Ok(vec![Reference::of_number(number)]),
            Evaluated::OptimisedOut => return Err(optimised_out()),
            Evaluated::Object { address: 0, .. } => return Err(Error::not_found("it is a null pointer")),
            Evaluated::Object { address, class } => (address, class),
        };
        let list = match self.live.vm.object(&class, address) {
            Ok(igvn) if igvn.is("PhaseIterGVN") => igvn.get("_worklist"),
            Ok(list) if list.is("Node_List") => Ok(list),
            _ => return Ok(vec![Reference::Address(address)]),
        };
        let entries = list.and_then(list_entries).map_err(blocked)?;
        Ok(entries.into_iter().filter(|&entry| entry != 0).map(Reference::Address).collect())
    }
}

fn field(holder: Object, name: &str) -> Result<Evaluated> {
    let missing = || Error::not_found(format!("{} has no field {name}", holder.layout.name));
    let field = holder.layout.field(name).ok_or_else(missing)?;
    let class = holder.vm.build.layouts.class_of(field).map_or("void", |class| &class.name);
    Ok(match field.definition.ty {
        FieldType::Class(_) => pointer(holder.address.wrapping_add(field.definition.offset), class),
        FieldType::Pointer(_) => pointer(holder.scalar(field).map_err(blocked)? as u64, class),
        _ => Evaluated::Number(holder.scalar(field).map_err(blocked)? as u64),
    })
}

fn blocked(why: Absence) -> Error {
    Error::unavailable(why.to_string())
}

fn optimised_out() -> Error {
    Error::unavailable("the value is optimised out here").hint("Try it in another frame, or give the node's index.")
}
