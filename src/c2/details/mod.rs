//! Everything about a node beyond its class and edges: its types, its text, and where it comes from.

pub mod attributes;
mod describer;
mod jvm_states;
mod methods;
mod node_types;
pub mod operands;
mod origins;
mod slices;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use describer::{Describer, Job};
pub use node_types::ADDRESS;
use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::AttributeReader;
use self::jvm_states::{JvmStates, offsets_and_map};
use self::node_types::NodeTypes;
use self::origins::Origins;
use self::slices::Slices;
use super::NodeObject;
use super::specs::{self, DescribedNode, Writer};
use super::traps::{Trap, Traps, UNCOMMON_TRAP};
use super::types::{Pointee, Shape, Ty, TypeReader, TypeTable};
use crate::debuginfo::Field;
use crate::hotspot::{Object, Slot, Vm, feature_release};
use crate::model::{
    Absence, ArgumentKind, Arguments, Attributes, ClassId, DumpOrder, Fact, Graph, JvmState, JvmStateId, LineStyle,
    NodeId, NodePart, Text, Type, TypeId, TypeKind,
};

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

pub fn dump_order(compile: Object) -> DumpOrder {
    if line_style(compile).pads_edges() { DumpOrder::Nodes } else { DumpOrder::Bfs }
}

/// What the writers of a node's text may ask about its compilation. Each answer is worked out once.
pub struct Context<'v> {
    compile: Object<'v>,
    pub release: u64,
    pub types: NodeTypes<'v>,
    pub states: JvmStates,
    traps: Traps,
    slices: OnceCell<Fact<Slices<'v>>>,
    stub_names: RefCell<FxHashMap<u64, Fact<Option<Arc<str>>>>>,
}

impl<'v> Context<'v> {
    pub fn slices(&self) -> Fact<&Slices<'v>> {
        self.slices.get_or_init(|| Slices::read(self.compile, &self.types.reader)).as_ref().map_err(Clone::clone)
    }

    /// The `_name` of a call into the VM.
    pub fn stub_name(&self, call: Object) -> Fact<Option<Arc<str>>> {
        let read = || Ok(call.string("_name")?.map(Arc::from));
        self.stub_names.borrow_mut().entry(call.uint("_name")?).or_insert_with(read).clone()
    }

    /// What a call asks for, if `stub` makes it an uncommon trap and it has its request.
    pub fn trap(&self, call: NodeObject, stub: Option<&str>) -> Fact<Option<Rc<Trap>>> {
        if stub != Some(UNCOMMON_TRAP) {
            return Ok(None);
        }
        let request = self.types.of_input(call, call.vm.constant("TypeFunc", "Parms")? as u64)?;
        let request = request.and_then(|ty| ty.integer()).filter(|&request| request != 0);
        request.map(|request| self.traps.of(call.vm, request)).transpose()
    }

    /// ` @java/lang/String+20 *, name=value, idx=5;`
    pub fn write_address(&self, text: &mut Text, address: Option<&Ty>) {
        text.push(" @");
        let Some(address) = address else { return text.push(self.types.reader.null()) };
        address.write(text);
        match self.slices() {
            Ok(slices) => slices.of(address).iter().for_each(|slice| text.append(&slice.label)),
            Err(why) => text.push(gap(&why)),
        }
    }
}

/// Stands where a node's text lacks a part.
fn gap(why: &Absence) -> &'static str {
    if why.is_damage() { " <unreadable>" } else { " <unknown>" }
}

/// What holds for all nodes of a class.
#[derive(Clone, Copy)]
struct ClassPlan {
    writer: Option<Writer>,
    attributes: Option<AttributeReader>,
    arguments: Option<Arguments>,

    igv_idx: Option<&'static Field>,
    projection: Option<&'static Field>,
    is_spill_copy: bool,
    has_state: bool,
}

/// The fields of a `Node` that depend on its class.
struct Description {
    id: NodeId,
    spec: Arc<Text>,
    ty: Fact<TypeId>,
    gvn_type: Option<TypeId>,
    arguments: Option<Arguments>,
    igv_idx: Option<u64>,
    projection: Option<u32>,
    orig: Option<String>,
    jvms: Option<JvmStateId>,
    notes: Option<JvmStateId>,
    attributes: Option<Box<Attributes>>,
}

impl Description {
    fn fill(self, graph: &mut Graph) {
        let node = &mut graph.nodes[self.id.position()];
        (node.spec, node.ty, node.gvn_type) = (self.spec, self.ty, self.gvn_type);
        (node.arguments, node.igv_idx, node.projection) = (self.arguments, self.igv_idx, self.projection);
        (node.orig, node.jvms, node.notes) = (self.orig, self.jvms, self.notes);
        // The walk may have met unreadable parts too.
        if let Some(earlier) = std::mem::replace(&mut node.attributes, self.attributes) {
            earlier.unread.into_iter().for_each(|(part, why)| node.note_unread(part, why));
        }
    }
}

/// What descriptions refer to.
struct Tables {
    types: Vec<Type>,
    jvm_states: Vec<Arc<JvmState>>,
    has_gvn_types: Fact<()>,
    has_notes: Fact<()>,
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
    /// Each text is put together here, and copied only if it is not among `specs`.
    draft: Text,
    specs: FxHashSet<Arc<Text>>,
    type_table: TypeTable,
    /// `JvmStates` keeps each of these alive.
    state_ids: FxHashMap<*const JvmState, JvmStateId>,
}

impl<'v> Details<'v> {
    fn new(compile: Object<'v>, gvn: Fact<Object<'v>>) -> Self {
        let (vm, release) = (compile.vm, feature_release(compile.vm));

        let table =
            |gvn: Object| -> Fact<_> { Ok((gvn.get("_types")?.uint("_types")?, gvn.get("_types")?.uint("_max")?)) };
        let (gvn_types, origins) = (gvn.and_then(table), Origins::read(compile));
        let (has_gvn_types, has_notes) = (gvn_types.clone().map(drop), origins.has_read_notes());
        Details {
            tables: Tables { types: Vec::new(), jvm_states: Vec::new(), has_gvn_types, has_notes },
            context: Context {
                compile,
                release,
                types: NodeTypes::new(compile),
                states: JvmStates::new(vm),
                traps: Traps::default(),
                slices: OnceCell::new(),
                stub_names: RefCell::default(),
            },
            origins,
            gvn_types: gvn_types.ok(),
            dump_spec: Slot::find(vm, "ProjNode", "dump_spec").ok(),
            plans: FxHashMap::default(),
            draft: Text::default(),
            specs: FxHashSet::default(),
            type_table: TypeTable::default(),
            state_ids: FxHashMap::default(),
        }
    }

    fn describe(&mut self, Job { id, node, class, idx, old, is_removed }: Job) -> Description {
        let object = NodeObject(node.in_vm(self.context.compile.vm));
        let plan = self.plans.get(&class).copied().unwrap_or_else(|| self.plan(class, object));
        let (ty, mut attributes) = (self.context.types.bottom(object), Attributes::default());
        let number = |field: Option<&Field>| object.scalar(field?).ok();
        // HotSpot says no more about a removed node, whose fields may lead anywhere.
        let (spec, mut spec_outcome) =
            if is_removed { (removed_text(object).into(), Ok(())) } else { self.spec(object, idx, plan, &ty) };
        if let Some(read) = plan.attributes.filter(|_| !is_removed) {
            spec_outcome = spec_outcome.and(read(object, &self.context, &mut attributes).or_else(unless_damage));
        }
        let jvms = if plan.has_state { self.enter_state(*object) } else { Ok(None) };
        if let Ok(Some(_)) = jvms {
            match offsets_and_map(*object) {
                Ok(found) => (attributes.jvms_offsets, attributes.jvms_map) = found,
                Err(why) => spec_outcome = spec_outcome.and(unless_damage(why)),
            }
        }
        let notes = self.origins.notes(idx).filter(|_| !is_removed && !old).map_or(Ok(None), |it| self.enter_state(it));
        let gvn_type = self.gvn_type(idx);
        let failures = [
            (NodePart::Spec, spec_outcome.as_ref().err()),
            (NodePart::GvnType, gvn_type.as_ref().err()),
            (NodePart::Jvms, jvms.as_ref().err()),
            (NodePart::Notes, notes.as_ref().err()),
        ];
        attributes.unread.extend(failures.into_iter().filter_map(|(part, why)| Some((part, why?.clone()))));
        Description {
            id,
            spec,
            ty: ty.map(|ty| self.type_table.enter(&mut self.tables.types, &ty)),
            gvn_type: gvn_type.ok().flatten().map(|ty| self.type_table.enter(&mut self.tables.types, &ty)),
            arguments: plan.arguments,
            igv_idx: number(plan.igv_idx).map(|idx| idx as u64),
            projection: number(plan.projection).map(|con| con as u32),
            orig: (is_removed || !old).then(|| self.origins.originals(object)).flatten(),
            jvms: jvms.ok().flatten(),
            notes: notes.ok().flatten(),
            attributes: attributes.boxed(),
        }
    }

    fn enter_state(&mut self, holder: Object) -> Fact<Option<JvmStateId>> {
        let Some(state) = self.context.states.of(holder)? else { return Ok(None) };
        Ok(Some(*self.state_ids.entry(Arc::as_ptr(&state)).or_insert_with(|| {
            self.tables.jvm_states.push(state.clone());
            JvmStateId::at(self.tables.jvm_states.len() - 1)
        })))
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
            writer: specs::writer(&node.layout.base_classes, overrider),
            attributes: attributes::reader(node),
            arguments: kind.zip(first_argument).map(|(kind, first)| Arguments { first: first as u32, kind }),

            igv_idx: node.layout.field("_igv_idx"),
            projection: node.layout.field("_con").filter(|_| node.is("ProjNode")),
            is_spill_copy: node.is("MachSpillCopyNode"),
            has_state: node.has("_jvms"),
        };
        self.plans.insert(class, plan);
        plan
    }

    fn gvn_type(&self, idx: u32) -> Fact<Option<Ty>> {
        let Some((entries, _)) = self.gvn_types.filter(|&(_, count)| u64::from(idx) < count) else { return Ok(None) };
        let address = self.context.compile.vm.memory.word(entries.wrapping_add(8 * u64::from(idx)))?;
        self.context.types.reader.at_or_null(address)
    }

    /// With the reason that it is incomplete.
    fn spec(&mut self, node: NodeObject<'v>, idx: u32, plan: ClassPlan, ty: &Fact<Ty>) -> (Arc<Text>, Fact<()>) {
        let mut text = std::mem::take(&mut self.draft);
        text.clear();
        if let Some((original, generation)) = self.origins.clone_of(idx) {
            write!(text, " {{{original}:{generation}}} ");
        }
        // What a writer has said before it fails is true, and stays.
        let own = plan.writer.map_or(Ok(()), |write| write(DescribedNode { node, context: &self.context }, &mut text));
        own.as_ref().err().iter().for_each(|why| text.push(gap(why)));
        if let Ok(ty) = ty {
            self.write_type(&mut text, node, plan, ty);
        }
        let spec = self.specs.get(&text).cloned().unwrap_or_else(|| {
            let spec = Arc::new(text.clone());
            self.specs.insert(spec.clone());
            spec
        });
        self.draft = text;
        (spec, own)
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
            _ if plan.is_spill_copy && matches!(ty.shape, Shape::Plain(TypeKind::Vector(_))) => "",
            _ => {
                if ty.is(&TypeKind::Memory) {
                    text.push("  Memory:");
                    match self.context.types.address(node) {
                        Ok(address) => self.context.write_address(text, address.as_ref()),
                        Err(why) => text.push(gap(&why)),
                    }
                }
                return;
            }
        };
        text.push(label);
        ty.write(text);
    }
}

/// An attribute that this build doesn't describe is just not known.
fn unless_damage(why: Absence) -> Fact<()> {
    if why.is_damage() { Err(why) } else { Ok(()) }
}

/// A debug build's serial number.
fn removed_text(node: NodeObject) -> Text {
    node.int("_debug_idx").map(|serial| format!("  [{serial}]").as_str().into()).unwrap_or_default()
}
