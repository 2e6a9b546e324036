//! Which override of a virtual method an object has, from the symbol in its vtable.

use super::{Getter, Vm};
use crate::model::{Absence, Fact};

/// No class of the VM has more virtual methods.
const MAX_SLOTS: u64 = 256;

/// The place of a `const` virtual method in the vtables of one family of classes.
#[derive(Clone, Copy)]
pub struct Slot(u64);

#[derive(Clone, Copy)]
pub struct Override {
    address: u64,
    /// The class that defines it.
    pub owner: Option<&'static str>,
}

impl Slot {
    /// Looks in the vtable of `class`, whose override must be like none of its other methods.
    pub fn find(vm: &Vm, class: &str, method: &'static str) -> Fact<Self> {
        let vtable = vm.vtable_of(class)?;
        let holds_it = |slot: &Slot| {
            slot.function(vm, vtable)
                .is_ok_and(|function| const_methods_at(vm, function).any(|(_, name)| name == method))
        };
        (0..MAX_SLOTS).map(Slot).find(holds_it).ok_or(Absence::not_in_build(method))
    }

    fn function(self, vm: &Vm, vtable: u64) -> Fact<u64> {
        vm.memory.word(vtable.wrapping_add(8 * self.0))
    }

    pub fn of(self, vm: &Vm, object: u64) -> Fact<Override> {
        let address = self.function(vm, vm.memory.word(object)?)?;
        Ok(Override { address, owner: const_methods_at(vm, address).next().map(|(class, _)| class) })
    }
}

impl Override {
    pub fn getter(self, vm: &Vm) -> Option<Getter> {
        Getter::decode(vm, self.address)
    }
}

/// Their classes and names. A linker may merge equal functions.
fn const_methods_at(vm: &Vm, address: u64) -> impl Iterator<Item = (&'static str, &'static str)> {
    vm.build.symbols.all_at(address.wrapping_sub(vm.base)).filter_map(|symbol| symbol.const_method())
}
