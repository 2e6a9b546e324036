//! A target's memory together with the build of libjvm that gives it meaning.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::Object;
use super::inference::{Classes, exported_constants, infer_layouts};
use super::libraries::Libraries;
use crate::debuginfo::{Build, Layout, OmittedPages, Scalar, Symbol, mangling};
use crate::error::Result;
use crate::model::{Absence, Fact, Origin};
use crate::target::{Memory, Module, Os, Target};

/// An object's vtable pointer skips two words of its vtable: the offset to the top, and the type information.
const VTABLE_HEADER: u64 = 16;
/// dsymutil keeps a class's first definition only, and clang describes a nested enum only in the units that use it.
const THINNED_DSYM: &str = "the dSYM lacks some of C2's constants: loop flags (pre, main, post, strip_mined), \
    predicates and parts of nodes' text may be left out; `dsymutil --no-odr` keeps them";

pub struct Vm<'t> {
    pub memory: Memory<'t>,
    pub build: &'static Build,
    pub modules: Vec<Module>,
    /// Where libjvm is loaded.
    pub base: u64,
    /// What limits every answer, beside the target's own caveats.
    pub caveats: Vec<String>,
    vtables: RefCell<FxHashMap<u64, Option<&'static str>>>,
    classes: RefCell<FxHashMap<u64, Option<&'static Layout>>>,
    exported: OnceCell<Classes>,
}

impl<'t> Vm<'t> {
    pub fn open(target: &'t dyn Target, Libraries { modules, build, base }: Libraries) -> Result<Self> {
        let mut memory = Memory::new(target);

        for &(offset, bytes) in &build.read_only {
            memory.add_constant(base.wrapping_add(offset), bytes);
        }
        if target.origin() == Origin::Core {
            memory.set_supplier(OmittedPages::new(build, base, &modules));
        }
        let (vtables, classes, exported) = Default::default();
        let mut vm = Vm { memory, build, modules, base, caveats: Vec::new(), vtables, classes, exported };
        if let Some(missing) = &build.missing_dwarf {
            infer_layouts(&mut vm, missing)?;
        } else if target.os() == Os::MacOs && vm.constant("LoopNode", "InnerLoop").is_err() {
            vm.caveats.push(THINNED_DSYM.to_owned());
        }
        Ok(vm)
    }

    /// The same VM for another thread, if the target allows that.
    pub fn twin(&self) -> Option<Self> {
        let (modules, caveats) = (self.modules.clone(), self.caveats.clone());
        let (vtables, classes, exported) = Default::default();
        let twin = || Vm { memory: self.memory.twin(), modules, caveats, vtables, classes, exported, ..*self };
        self.memory.target().can_be_shared().then(twin)
    }

    pub(super) fn use_build(&mut self, build: &'static Build) {
        self.build = build;
        self.classes.take();
    }

    pub fn layout(&self, class: &str) -> Fact<&'static Layout> {
        self.build.layouts.get(class)
    }

    /// Whether this build has a class or enum of that name.
    pub fn has_class(&self, class: &str) -> bool {
        self.build.layouts.find(class).is_some()
    }

    /// A value of an enum, or a constant of a class: `constant("LoopNode", "StripMined")`.
    pub fn constant(&self, scope: &str, name: &'static str) -> Fact<i64> {
        // dsymutil drops many an enum that no variable has as its type.
        let exported = || {
            let classes = self.exported.get_or_init(|| exported_constants(self));
            classes.get(scope)?.constants.iter().find(|(each, _)| each == name).map(|&(_, value)| value)
        };
        let described = self.layout(scope).and_then(|layout| layout.constant(name));
        described.or_else(|absence| (self.memory.target().os() == Os::MacOs).then(exported).flatten().ok_or(absence))
    }

    pub fn object(&self, class: &str, address: u64) -> Fact<Object<'_>> {
        Ok(Object { vm: self, layout: self.layout(class)?, address })
    }

    #[inline]
    pub fn scalar(&self, scalar: Scalar, address: u64) -> Fact<i64> {
        self.memory.uint(address, scalar.size()).map(|word| scalar.value(word))
    }

    /// The object at `address` as the class that its vtable names.
    pub fn polymorphic(&self, address: u64) -> Fact<Object<'_>> {
        let vtable = self.memory.word(address)?;
        let layout = *self
            .classes
            .borrow_mut()
            .entry(vtable)
            .or_insert_with(|| self.build.layouts.find(self.vtable_class(vtable)?));
        let layout = layout.ok_or_else(|| match self.vtable_class(vtable) {
            Some(class) => Absence::not_in_build(format!("layout of {class}")),
            None => Absence::invalid(format!("{address:#x} holds no object of the VM")),
        })?;
        Ok(Object { vm: self, layout, address })
    }

    /// The class whose objects begin with `pointer`.
    pub fn vtable_class(&self, pointer: u64) -> Option<&'static str> {
        *self.vtables.borrow_mut().entry(pointer).or_insert_with(|| {
            let symbol = self
                .symbol_at(pointer)
                .filter(|symbol| self.address_of(*symbol).wrapping_add(VTABLE_HEADER) == pointer)?;
            mangling::class_of_vtable(symbol.name)
        })
    }

    /// What the objects of `class` begin with.
    pub fn vtable_of(&self, class: &str) -> Fact<u64> {
        let symbol = self.build.symbols.named(&mangling::vtable(class));
        let symbol = symbol.ok_or_else(|| Absence::not_in_build(format!("vtable of {class}")))?;
        Ok(self.address_of(symbol).wrapping_add(VTABLE_HEADER))
    }

    pub fn address_of(&self, symbol: Symbol) -> u64 {
        self.base.wrapping_add(symbol.offset)
    }

    pub fn symbol_at(&self, address: u64) -> Option<Symbol> {
        self.build.symbols.at(address.checked_sub(self.base)?)
    }

    fn variable(&self, name: &'static str) -> Fact<Symbol> {
        self.build.symbols.named(&mangling::symbol(name)).ok_or(Absence::NotInBuild(name.into()))
    }

    /// The address of a global or of a static member: `VMError::_detail_msg`.
    pub fn global_address(&self, name: &'static str) -> Fact<u64> {
        Ok(self.address_of(self.variable(name)?))
    }

    /// The value of a scalar global or static member, without its sign extended.
    pub fn global(&self, name: &'static str) -> Fact<u64> {
        let symbol = self.variable(name)?;
        self.memory.uint(self.address_of(symbol), symbol.size as usize)
    }
}
