//! A node's inputs and outputs, read without a look-up by name, since a walk does this for every node.

use crate::debuginfo::Field;
use crate::hotspot::{Object, Vm};
use crate::model::{Absence, Fact};

/// No node has more edges; a larger count comes from damaged memory.
const MAX_EDGES: u64 = 1 << 20;

/// Where the fields of `Node` lie.
pub struct EdgeFields {
    inputs: &'static Field,
    required: &'static Field,
    input_slots: &'static Field,
    outputs: &'static Field,
    output_count: &'static Field,
    /// Only a cross-check, and not known without DWARF.
    output_slots: Option<&'static Field>,
}

impl EdgeFields {
    pub fn new(vm: &Vm) -> Fact<Self> {
        let layout = vm.layout("Node")?;
        let field = |name: &'static str| layout.field(name).ok_or(Absence::not_in_build(name));
        Ok(EdgeFields {
            inputs: field("_in")?,
            required: field("_cnt")?,
            input_slots: field("_max")?,
            outputs: field("_out")?,
            output_count: field("_outcnt")?,
            output_slots: field("_outmax").ok(),
        })
    }

    /// Leaves the required inputs and then the precedence edges in `inputs`, and returns how many are required.
    pub fn inputs(&self, node: Object, inputs: &mut Vec<u64>) -> Fact<u32> {
        let (required, slots) = (count(node, self.required)?, count(node, self.input_slots)?);
        if required > slots {
            return Err(Absence::invalid(format!("_cnt is {required}, but _max is {slots}")));
        }
        node.vm.memory.words_into(node.scalar(self.inputs)? as u64, slots, inputs)?;
        // The precedence edges end at the first null.
        inputs.truncate(required + inputs[required..].iter().take_while(|&&input| input != 0).count());
        Ok(required as u32)
    }

    pub fn outputs(&self, node: Object, outputs: &mut Vec<u64>) -> Fact<()> {
        let used = count(node, self.output_count)?;
        if let Some(slots) = self.output_slots.map(|field| count(node, field)).transpose()?
            && used > slots
        {
            return Err(Absence::invalid(format!("_outcnt is {used}, but _outmax is {slots}")));
        }
        node.vm.memory.words_into(node.scalar(self.outputs)? as u64, used, outputs)
    }
}

/// A field that counts edges.
pub fn count(node: Object, field: &Field) -> Fact<usize> {
    match node.scalar(field)? as u64 {
        count @ ..=MAX_EDGES => Ok(count as usize),
        count => Err(Absence::invalid(format!("{} is {count}", field.definition.name))),
    }
}
