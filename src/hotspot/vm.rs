//! A target's memory together with the build of libjvm that gives it meaning.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::inference::{self, Classes, exported_constants};
use super::libraries::Libraries;
use super::{Object, version};
use crate::debuginfo::{Build, Layout, OmittedPages, Scalar, Symbol};
use crate::error::Result;
use crate::model::{Absence, Caveat, Fact, Origin};
use crate::target::{Memory, Module, Os, Target};

/// dsymutil keeps a class's first definition only, and clang describes a nested enum only in the units that use it.
const THINNED_DSYM: &str = "the dSYM lacks some of C2's constants: loop flags (pre, main, post, strip_mined), \
    predicates and parts of nodes' text may be left out; `dsymutil --no-odr` keeps them";

pub struct Vm<'t> {
    pub memory: Memory<'t>,
    pub build: &'static Build,
    pub modules: Vec<Module>,
    /// Where libjvm is loaded.
    pub base: u64,
    /// 17 for JDK 17.0.9.
    pub(super) release: u64,
    /// What limits every answer, beside the target's own caveats.
    pub caveats: Vec<Caveat>,
    vtables: RefCell<FxHashMap<u64, Option<&'static str>>>,
    classes: RefCell<FxHashMap<u64, Option<&'static Layout>>>,
    exported: OnceCell<Fact<Classes>>,
}

impl<'t> Vm<'t> {
    pub fn open(target: &'t dyn Target, Libraries { modules, build, base, inferred }: Libraries) -> Result<Self> {
        let mut memory = Memory::new(target);

        for &(offset, bytes) in &build.read_only {
            memory.add_constant(base.wrapping_add(offset), bytes);
        }
        if target.origin() == Origin::Core {
            memory.set_supplier(OmittedPages::new(build, base, &modules));
        }
        let (vtables, classes, exported) = Default::default();
        let mut vm = Vm { memory, build, modules, base, release: 0, caveats: Vec::new(), vtables, classes, exported };
        vm.release =
            version::read_release(&vm).map_err(|why| why.blocks("the JVM's version").hints(vm.memory.caveats()))?;
        vm.caveats.extend(version::caveat(vm.release).map(Caveat::Remark));
        if let Some(missing) = &build.missing_dwarf {
            vm.build = inferred.get().copied().map_or_else(|| inference::infer_layouts(&vm, missing), Ok)?;
            // A debugger may have stopped the VM before it has filled in its tables.
            if vm.global("Universe::_fully_initialized") == Ok(1) {
                inferred.get_or_init(|| vm.build);
            }
            vm.caveats.push(inference::caveat(build));
        } else if target.os() == Os::MacOs && vm.constant("LoopNode", "InnerLoop").is_err() {
            vm.caveats.push(Caveat::Remark(THINNED_DSYM.to_owned()));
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

    pub fn layout(&self, class: &str) -> Fact<&'static Layout> {
        self.build.layouts.find(class).ok_or_else(|| self.no_layout(class))
    }

    #[cold]
    fn no_layout(&self, class: &str) -> Absence {
        match self.build.missing_dwarf {
            Some(_) => Absence::NeedsDwarf(format!("the layout of {class}").into()),
            None => Absence::not_in_build(format!("layout of {class}")),
        }
    }

    /// Whether this build has a class or enum of that name.
    pub fn has_class(&self, class: &str) -> bool {
        self.build.layouts.find(class).is_some()
    }

    /// A value of an enum, or a constant of a class: `constant("LoopNode", "StripMined")`.
    pub fn constant(&self, scope: &str, name: &'static str) -> Fact<i64> {
        // dsymutil drops many an enum that no variable has as its type.
        let exported = || {
            let classes = self.exported.get_or_init(|| exported_constants(self)).as_ref().ok()?;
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
            Some(class) => self.no_layout(class),
            None => Absence::invalid(format!("{address:#x} holds no object of the VM")),
        })?;
        Ok(Object { vm: self, layout, address })
    }

    /// The class whose objects begin with `pointer`.
    pub fn vtable_class(&self, pointer: u64) -> Option<&'static str> {
        let find = || self.build.symbols.vtable_class(pointer.checked_sub(self.base)?);
        *self.vtables.borrow_mut().entry(pointer).or_insert_with(find)
    }

    /// What the objects of `class` begin with.
    pub fn vtable_of(&self, class: &str) -> Fact<u64> {
        let pointer = self.build.symbols.vtable_pointer(class).map(|offset| self.base.wrapping_add(offset));
        pointer.ok_or_else(|| Absence::not_in_build(format!("vtable of {class}")))
    }

    pub fn address_of(&self, symbol: Symbol) -> u64 {
        self.base.wrapping_add(symbol.offset)
    }

    pub fn symbol_at(&self, address: u64) -> Option<Symbol> {
        self.build.symbols.at(address.checked_sub(self.base)?)
    }

    fn variable(&self, name: &'static str) -> Fact<Symbol> {
        self.build.symbols.variable(name).ok_or(Absence::NotInBuild(name.into()))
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
