//! Everything about a node beyond its class and edges: its types, its text, and where it comes from.

mod describer;
mod jvm_states;
mod methods;
mod node_types;
pub mod operands;
mod origins;
mod slices;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub use describer::{Describer, Job};
pub use node_types::ADDRESS;
use rustc_hash::FxHashMap;

use self::jvm_states::JvmStates;
use self::node_types::NodeTypes;
use self::origins::Origins;
use self::slices::Slices;
use super::NodeObject;
use super::specs::{self, DescribedNode, Writer};
use super::traps::TrapTexts;
use super::types::{Pointee, Ty, TypeReader, TypeTable};
use crate::debuginfo::Field;
use crate::hotspot::{Object, Slot, Vm, feature_release};
use crate::model::{
    ArgumentKind, Arguments, ClassId, Fact, Graph, JvmState, JvmStateId, LineStyle, NodeId, Text, Type, TypeId,
    TypeKind, UNREADABLE,
};
use crate::target::Os;

/// The text of the `Type` at `address`.
pub fn type_text(vm: &Vm, address: u64) -> Fact<Text> {
    TypeReader::new(vm, None).at(address).map(|ty| ty.text())
}

pub fn line_style(compile: Object) -> LineStyle {
    let digits = compile.uint("_unique").ok().and_then(u64::checked_ilog10).unwrap_or(0) as u8 + 1;
    match feature_release(compile.vm) {
        ..=15 => LineStyle::Tabbed,
        16..=18 => LineStyle::Spaced,
        _ => LineStyle::Aligned { width: digits + 1 },
    }
}

/// What the writers of a node's text may ask about its compilation. Each answer is worked out once.
pub struct Context<'v> {
    compile: Object<'v>,
    pub release: u64,
    pub types: NodeTypes<'v>,
    pub states: JvmStates,
    pub traps: TrapTexts,
    slices: OnceCell<Fact<Slices<'v>>>,
    stub_names: RefCell<FxHashMap<u64, Fact<Option<Rc<str>>>>>,
}

impl<'v> Context<'v> {
    pub fn slices(&self) -> Fact<&Slices<'v>> {
        self.slices.get_or_init(|| Slices::read(self.compile, &self.types.reader)).as_ref().map_err(Clone::clone)
    }

    /// The `_name` of a call into the VM.
    pub fn stub_name(&self, call: Object) -> Fact<Option<Rc<str>>> {
        let read = || Ok(call.string("_name")?.map(Rc::from));
        self.stub_names.borrow_mut().entry(call.uint("_name")?).or_insert_with(read).clone()
    }

    /// ` @java/lang/String+20 *, name=value, idx=5;`
    pub fn write_address(&self, text: &mut Text, address: Option<&Ty>) {
        text.push(" @");
        let Some(address) = address else { return text.push(self.types.reader.null()) };
        address.write(text);
        if let Some(slice) = self.slices().ok().and_then(|slices| slices.of(address)) {
            text.append(&slice.label);
        }
    }
}

/// What holds for all nodes of a class.
#[derive(Clone, Copy)]
struct ClassPlan {
    writer: Option<Writer>,
    arguments: Option<Arguments>,

    igv_idx: Option<&'static Field>,
    projection: Option<&'static Field>,
    is_spill_copy: bool,
    has_state: bool,
}

/// The fields of a `Node` that depend on its class.
struct Description {
    id: NodeId,
    spec: Text,
    ty: Fact<TypeId>,
    gvn_type: Option<TypeId>,
    arguments: Option<Arguments>,
    igv_idx: Option<u64>,
    projection: Option<u32>,
    orig: Option<String>,
    jvms: Option<JvmStateId>,
    notes: Option<JvmStateId>,
}

impl Description {
    fn fill(self, graph: &mut Graph) {
        let node = &mut graph.nodes[self.id.position()];
        (node.spec, node.ty, node.gvn_type) = (self.spec, self.ty, self.gvn_type);
        (node.arguments, node.igv_idx, node.projection) = (self.arguments, self.igv_idx, self.projection);
        (node.orig, node.jvms, node.notes) = (self.orig, self.jvms, self.notes);
    }
}

/// What descriptions refer to.
#[derive(Default)]
struct Tables {
    types: Vec<Type>,
    jvm_states: Vec<JvmState>,
}

/// Describes the nodes of one graph.
struct Details<'v> {
    tables: Tables,
    context: Context<'v>,
    origins: Origins<'v>,

    /// The entries of the running GVN's `Type_Array`, and their number.
    gvn_types: Option<(u64, u64)>,
    /// Only debug builds have the method.
    dump_spec: Option<Slot>,
    plans: FxHashMap<ClassId, ClassPlan>,
    /// Each text is put together here, so that the model gets it in one allocation.
    draft: Text,
    type_table: TypeTable,
    /// `JvmStates` keeps each of these alive.
    state_ids: FxHashMap<*const JvmState, JvmStateId>,
}

impl<'v> Details<'v> {
    fn new(compile: Object<'v>, gvn: Option<Object<'v>>) -> Self {
        let (vm, release) = (compile.vm, feature_release(compile.vm));

        let table =
            |gvn: Object| -> Fact<_> { Ok((gvn.get("_types")?.uint("_types")?, gvn.get("_types")?.uint("_max")?)) };
        Details {
            tables: Tables::default(),
            context: Context {
                compile,
                release,
                types: NodeTypes::new(compile),
                states: JvmStates::new(vm),
                traps: TrapTexts::default(),
                slices: OnceCell::new(),
                stub_names: RefCell::default(),
            },
            origins: Origins::read(compile),

            gvn_types: gvn.and_then(|gvn| table(gvn).ok()),
            dump_spec: Slot::find(vm, "ProjNode", "dump_spec").ok(),
            plans: FxHashMap::default(),
            draft: Text::default(),
            type_table: TypeTable::default(),
            state_ids: FxHashMap::default(),
        }
    }

    fn describe(&mut self, Job { id, node, class, idx, old, is_removed }: Job) -> Description {
        let object = NodeObject(node.in_vm(self.context.compile.vm));
        let plan = self.plans.get(&class).copied().unwrap_or_else(|| self.plan(class, object));
        let (ty, gvn_type) = (self.context.types.bottom(object), self.gvn_type(idx));
        let number = |field: Option<&Field>| object.scalar(field?).ok();
        Description {
            id,
            // HotSpot says no more about a removed node, whose fields may lead anywhere.
            spec: if is_removed { removed_text(object) } else { self.spec(object, idx, plan, &ty) },
            ty: ty.map(|ty| self.type_table.enter(&mut self.tables.types, &ty)),
            gvn_type: gvn_type.map(|ty| self.type_table.enter(&mut self.tables.types, &ty)),
            arguments: plan.arguments,
            igv_idx: number(plan.igv_idx).map(|idx| idx as u64),
            projection: number(plan.projection).map(|con| con as u32),
            orig: (is_removed || !old).then(|| self.origins.originals(object)).flatten(),
            jvms: plan.has_state.then(|| self.enter_state(*object)).flatten(),
            notes: self.origins.notes(idx).filter(|_| !is_removed && !old).and_then(|notes| self.enter_state(notes)),
        }
    }

    fn enter_state(&mut self, holder: Object) -> Option<JvmStateId> {
        let state = self.context.states.of(holder).ok()??;
        Some(*self.state_ids.entry(Rc::as_ptr(&state)).or_insert_with(|| {
            self.tables.jvm_states.push(JvmState::clone(&state));
            JvmStateId::at(self.tables.jvm_states.len() - 1)
        }))
    }

    fn plan(&mut self, class: ClassId, node: NodeObject) -> ClassPlan {
        let kinds = [
            ("CallNode", ArgumentKind::Call),
            ("ReturnNode", ArgumentKind::Returns),
            ("RethrowNode", ArgumentKind::Exception),
        ];
        let kind = kinds.into_iter().find(|(class, _)| node.is(class)).map(|(_, kind)| kind);
        let first_argument = node.vm.constant("TypeFunc", "Parms").ok();
        let overrider = self.dump_spec.and_then(|slot| slot.of(node.vm, node.address).ok()?.owner);
        let plan = ClassPlan {
            writer: specs::writer(&node.layout.lineage, overrider),
            arguments: kind.zip(first_argument).map(|(kind, first)| Arguments { first: first as u32, kind }),

            igv_idx: node.layout.field("_igv_idx"),
            projection: node.layout.field("_con").filter(|_| node.is("ProjNode")),
            is_spill_copy: node.is("MachSpillCopyNode"),
            has_state: node.has("_jvms"),
        };
        self.plans.insert(class, plan);
        plan
    }

    fn gvn_type(&self, idx: u32) -> Option<Ty> {
        let (entries, _) = self.gvn_types.filter(|&(_, count)| u64::from(idx) < count)?;
        let address = self.context.compile.vm.memory.word(entries.wrapping_add(8 * u64::from(idx))).ok()?;
        self.context.types.reader.at_or_null(address).ok()?
    }

    fn spec(&mut self, node: NodeObject<'v>, idx: u32, plan: ClassPlan, ty: &Fact<Ty>) -> Text {
        let mut text = std::mem::take(&mut self.draft);
        text.clear();
        if let Some((original, generation)) = self.origins.clone_of(idx) {
            write!(text, " {{{original}:{generation}}} ");
        }
        // What a writer has said before it fails is true, and stays.
        let own = plan.writer.map_or(Ok(()), |write| write(DescribedNode { node, context: &self.context }, &mut text));
        // dsymutil drops constants that the build does have.
        let has_dsym = || node.vm.memory.target().os() == Os::MacOs && node.vm.build.missing_dwarf.is_none();
        if own.is_err_and(|why| why.is_damage() || has_dsym()) {
            text.push(UNREADABLE);
        }
        if let Ok(ty) = ty {
            self.write_type(&mut text, node, plan, ty);
        }
        self.draft = text;
        self.draft.clone()
    }

    /// A line shows the type of a node that gives an instance, a class or memory.
    fn write_type(&self, text: &mut Text, node: NodeObject, plan: ClassPlan, ty: &Ty) {
        let label = match ty.pointer().map(|pointer| (&pointer.pointee, &pointer.class)) {
            Some((Pointee::Instance | Pointee::Klass, Some(class)))
                if class.is_interface && self.context.release < 20 =>
            {
                "  Interface:"
            }
            Some((Pointee::Instance, _)) => "  Oop:",
            Some((Pointee::Klass, _)) => "  Klass:",
            _ if plan.is_spill_copy && ty.is(&TypeKind::Vector) => "",
            _ => {
                if ty.is(&TypeKind::Memory)
                    && let Ok(address) = self.context.types.address(node)
                {
                    text.push("  Memory:");
                    self.context.write_address(text, address.as_ref());
                }
                return;
            }
        };
        text.push(label);
        ty.write(text);
    }
}

/// A debug build's serial number.
fn removed_text(node: NodeObject) -> Text {
    node.int("_debug_idx").map(|serial| format!("  [{serial}]").as_str().into()).unwrap_or_default()
}
