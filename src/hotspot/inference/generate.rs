//! Makes a table from a build that has DWARF. To read another class without DWARF, add it to `wanted.txt`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::LazyLock;

use super::code::{Code, Function};
use super::confirm::slot_of;
use super::table::{Accessor, BIT_FIELDS, Entry, Pointer, Start};
use super::trace::{Access, Action, Origin, PointerId};
use super::values::{positions, uses_of};
use crate::debuginfo::{Build, ClassDefinition, Field, FieldDefinition, FieldType, Layouts};
use crate::target::Arch;

const WANTED: &str = include_str!("tables/wanted.txt");
/// For each field or value. Another compiler inlines some of them away, and another release has rewritten some.
const ACCESSORS: usize = 8;
const MIN_WRITERS: usize = 2;
/// How many pointer fields an accessor may go through.
const MAX_PATH: usize = 2;
/// The classes whose enums are wanted, with those that derive from them.
const WITH_ENUMS: [&str; 3] = ["Node", "Type", "JVMState"];
/// A longer enum lists intrinsics or stubs.
const MAX_VALUES: usize = 64;
/// Where the candidates with [`Start::Any`] are filed.
static ANY_CLASS: LazyLock<Vec<String>> = LazyLock::new(|| vec![String::new()]);

/// An accessor, before any is chosen.
struct Candidate {
    accessor: Accessor,
    /// The size of the code.
    cost: usize,
}

/// A line of `wanted.txt`: the words after the class.
type Details = Vec<&'static str>;

/// A class as a table has it. Every base lies at its start; the fields of any other count as its own.
struct Class {
    definition: ClassDefinition,
    /// Itself, and then its bases.
    names: Vec<String>,
}

struct Generator {
    build: &'static Build,
    layouts: &'static Layouts,
    /// By each class whose fields they may touch.
    candidates: HashMap<&'static str, Vec<Rc<Candidate>>>,
    wanted: BTreeMap<String, Details>,
    classes: RefCell<HashMap<String, Option<&'static Class>>>,
    entries: BTreeMap<String, Entry>,
}

/// `layouts` describe `build`, but may come from another file.
pub fn generate_table(build: &'static Build, layouts: &'static Layouts, arch: Arch) -> String {
    let wanted = wanted_classes(build, layouts);
    let mut generator = Generator {
        build,
        layouts,
        candidates: HashMap::new(),
        wanted,
        classes: RefCell::default(),
        entries: BTreeMap::new(),
    };
    let code = Code::new(build, arch);
    for name in build.symbols.function_names().collect::<BTreeSet<_>>() {
        generator.add_candidates(&code, &name);
    }
    generator.wanted.clone().keys().for_each(|name| generator.add_class(name));
    generator.entries.iter().map(|(name, entry)| format!("\n{name}\n{entry}")).collect()
}

fn wanted_classes(build: &Build, layouts: &Layouts) -> BTreeMap<String, Details> {
    let lines = WANTED.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut wanted = BTreeMap::new();
    for line in lines {
        let (name, details) = line.split_once(' ').unwrap_or((line, ""));
        if let Some(base) = name.strip_suffix('+') {
            for class in build.symbols.vtables().filter_map(|(class, _)| layouts.find(class)).filter(|it| it.is(base)) {
                // Of the many that are generated for one processor, only a base that a vtable may hide is of use.
                match class.is("MachNode") && !class.name.starts_with("Mach") {
                    true if ["MachNode", "MachTypeNode"].contains(&class.base_classes[1].as_str()) => None,
                    true => wanted.insert(class.name.clone(), vec!["only"]),
                    false => wanted.insert(class.name.clone(), Vec::new()),
                };
            }
        } else {
            wanted.insert(name.replace("::*", ""), details.split_whitespace().collect());
        }
    }
    wanted
}

fn has_name(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(name)
}

impl Generator {
    fn add_candidates(&mut self, code: &Code, name: &str) {
        let (overloads, mut by_pointer) = (code.overloads(name), BTreeMap::<_, (&[String], BTreeSet<Access>)>::new());
        let any = is_of_c2(name).then(|| (Pointer { start: Start::Any, fields: Vec::new() }, &*ANY_CLASS));
        for function in overloads.iter() {
            let mut accesses = function.trace.accesses.clone();
            accesses.sort_unstable();
            for of_one in accesses.chunk_by(|a, b| a.0 == b.0) {
                let typed = self.pointers(function, name, of_one[0].0, MAX_PATH).into_iter();
                for (pointer, classes) in typed.map(|(it, class)| (it, &class.names)).chain(any.clone()) {
                    by_pointer
                        .entry(pointer)
                        .or_insert((classes, BTreeSet::new()))
                        .1
                        .extend(of_one.iter().map(|it| it.1));
                }
            }
        }
        let cost = overloads.iter().map(|function| function.trace.accesses.len()).sum();
        for (pointer, (classes, accesses)) in by_pointer {
            let accessor = Accessor { function: name.to_owned(), pointer, accesses: accesses.into_iter().collect() };
            let candidate = Rc::new(Candidate { accessor, cost });
            classes.iter().for_each(|class| self.candidates.entry(class).or_default().push(candidate.clone()));
        }
    }

    fn class(&self, name: &str) -> Option<&'static Class> {
        if let Some(&known) = self.classes.borrow().get(name) {
            return known;
        }
        let class = self.layouts.definition(name).map(|mut definition| {
            for (base, offset) in definition.bases.extract_if(.., |(_, offset)| *offset != 0) {
                let inherited = self.layouts.find(&base).into_iter().flat_map(|base| &base.fields);
                let moved =
                    |it: &Field| FieldDefinition { offset: it.definition.offset + offset, ..it.definition.clone() };
                definition.fields.extend(inherited.map(moved));
            }
            definition.fields.sort_by_key(|field| field.offset);
            let bases =
                definition.bases.iter().filter_map(|(base, _)| self.class(base)).flat_map(|base| base.names.clone());
            &*Box::leak(Box::new(Class { names: [name.to_owned()].into_iter().chain(bases).collect(), definition }))
        });
        *self.classes.borrow_mut().entry(name.to_owned()).or_insert(class)
    }

    /// The wanted field at `offset` that points to an object, with the class that declares it.
    fn pointer_field(&self, class: &'static Class, offset: u32) -> Option<((String, String), &'static Class)> {
        class.names.iter().find_map(|owner| {
            let field = self.class(owner)?.definition.fields.iter().find(|field| field.offset == u64::from(offset))?;
            let FieldType::Pointer(pointee) = &field.ty else { return None };
            let FieldType::Class(pointee) = &**pointee else { return None };
            is_wanted(self.wanted.get(owner)?, field)
                .then_some(((owner.clone(), field.name.clone()), self.class(pointee)?))
        })
    }

    fn candidates(&self, class: &str) -> impl Iterator<Item = &Candidate> {
        self.candidates.get(class).into_iter().flatten().map(Rc::as_ref)
    }

    /// The ways to name a pointer, each with its class.
    fn pointers(
        &self,
        function: &Function,
        name: &str,
        id: PointerId,
        max_path: usize,
    ) -> Vec<(Pointer, &'static Class)> {
        let direct = function.starts.iter().filter(|(_, its_id)| *its_id == id).filter_map(|(start, _)| {
            let class = match start {
                Start::Parameter(class) | Start::New(class) => class,
                _ => name.rsplit_once("::")?.0,
            };
            let class = self.class(class).filter(|_| !class.contains('<'))?;
            Some((Pointer { start: start.clone(), fields: Vec::new() }, class))
        });
        let mut found: Vec<_> = direct.collect();
        if let (1.., Origin::Loaded { from, offset, size: 8 }) = (max_path, function.trace.origins[id as usize]) {
            for (mut pointer, holder) in self.pointers(function, name, from, max_path - 1) {
                let Some((field, class)) = self.pointer_field(holder, offset) else { continue };
                pointer.fields.push(field);
                found.push((pointer, class));
            }
        }
        found
    }

    fn add_class(&mut self, name: &str) {
        let layouts = self.layouts;
        let Some(class) = self.class(name).filter(|_| !self.entries.contains_key(name)) else { return };
        let mut definition = class.definition.clone();
        let details = self.wanted.get(name).cloned().unwrap_or_default();
        definition.fields.retain(|field| is_wanted(&details, field));
        let bit_fields: Vec<FieldDefinition> = definition.fields.extract_if(.., |field| field.bits.is_some()).collect();
        let first_bit =
            |field: &FieldDefinition| 8 * field.offset + u64::from(field.bits.map_or(0, |(first, _)| first));
        for fields in bit_fields.chunk_by(|a, b| first_bit(a) / 8 == first_bit(b) / 8) {
            let (offset, ty) = (first_bit(&fields[0]) / 8, FieldType::Integer { size: 1, signed: false });
            let byte = FieldDefinition { name: format!("{}{BIT_FIELDS}", fields[0].name), offset, bits: None, ty };
            let masks = fields.iter().map(|field| (field.name.clone(), 1 << (first_bit(field) % 8))).collect();
            self.add_enum(&format!("{name}::{}", byte.name), masks, name, &byte, true);
            definition.fields.push(byte);
        }
        definition.fields.sort_by_key(|field| field.offset);
        let all_constants = std::mem::take(&mut definition.constants);
        let is_listed = |constant: &str| details.iter().any(|pattern| has_name(pattern, constant));
        definition.constants = all_constants.iter().filter(|(constant, _)| is_listed(constant)).cloned().collect();
        let accessors = self.choose_for_fields(name, &definition.fields, &details);
        let mut entry = Entry { has_symbols: self.build.symbols.has_class(name), accessors, ..Entry::default() };
        entry.is_only_held =
            entry.accessors.is_empty() && definition.bases.is_empty() && !self.wanted.contains_key(name);
        let mut needed: Vec<String> = definition.bases.iter().map(|(base, _)| base.clone()).collect();
        for field in &definition.fields {
            let marked = details.iter().find_map(|it| it.strip_prefix(&field.name)?.split_at_checked(1));
            match (&field.ty, marked) {
                (_, Some((kind @ ("=" | "&"), patterns))) => {
                    let is_member = |constant: &str| patterns.split(',').any(|pattern| has_name(pattern, constant));
                    let constants = all_constants.iter().filter(|(constant, _)| is_member(constant)).cloned().collect();
                    let group = format!("{name}::{}", field.name);
                    self.add_enum(&group, constants, name, field, kind == "&");
                    entry.enums.push(group);
                }
                (FieldType::Class(inner), _) => {
                    needed.push(inner.clone());
                    if let Some([Field { definition: FieldDefinition { ty, .. }, .. }]) =
                        layouts.find(inner).map(|wrapper| &wrapper.fields[..])
                    {
                        self.add_enum_of(ty, name, field);
                    }
                }
                (ty, _) => entry.enums.extend(self.add_enum_of(ty, name, field).filter(|it| it.starts_with(name))),
            }
        }
        entry.enums.dedup();
        self.entries.insert(name.to_owned(), Entry { definition, ..entry });
        needed.iter().for_each(|name| self.add_class(name));
    }

    /// Returns the name of the enum, if `ty` is one.
    fn add_enum_of(&mut self, ty: &FieldType, class: &str, field: &FieldDefinition) -> Option<String> {
        let FieldType::Enum { name, .. } = ty else { return None };
        self.layouts.find(class).filter(|class| WITH_ENUMS.iter().any(|base| class.is(base)))?;
        let constants = Some(self.layouts.definition(name)?.constants).filter(|all| all.len() <= MAX_VALUES)?;
        self.add_enum(name, constants, class, field, false);
        Some(name.clone())
    }

    /// Of several fields that hold an enum, the one that most functions use decides.
    fn add_enum(
        &mut self,
        name: &str,
        constants: Vec<(String, i64)>,
        class: &str,
        field: &FieldDefinition,
        bits: bool,
    ) {
        let slot = (field.offset as u32, self.size_of(field).min(8) as u8);
        // Most tests of a node's flags follow a cast.
        let is_downcast = bits && class.ends_with("Node");
        let direct =
            self.candidates(if is_downcast { "" } else { class }).filter(|it| it.accessor.pointer.fields.is_empty());
        let uses =
            |it: &Candidate| Accessor { accesses: uses_of(&it.accessor.accesses, slot, bits), ..it.accessor.clone() };
        let mut candidates: Vec<(Accessor, usize)> = direct.map(|it| (uses(it), it.cost)).collect();
        candidates.retain(|(accessor, _)| !accessor.accesses.is_empty());
        candidates.sort_by_key(|(accessor, cost)| (accessor.accesses.len(), *cost));
        let all: BTreeSet<i64> = candidates.iter().flat_map(|(it, _)| &it.accesses).flat_map(positions).collect();
        let users = |position: &i64| {
            let has_it = |at: &usize| candidates[*at].0.accesses.iter().any(|it| positions(it).contains(position));
            (0..candidates.len()).filter(has_it).take(ACCESSORS).collect::<Vec<_>>()
        };
        let chosen: BTreeSet<usize> = all.iter().flat_map(users).collect();
        let mut entry =
            Entry { holder: Some((class.to_owned(), field.name.clone())), is_bit_set: bits, ..Entry::default() };
        entry.accessors = chosen.into_iter().map(|at| candidates[at].0.clone()).collect();
        entry.definition.constants = constants;
        if self.entries.get(name).is_none_or(|known| known.accessors.len() < entry.accessors.len()) {
            self.entries.insert(name.to_owned(), entry);
        }
    }

    fn size_of(&self, field: &FieldDefinition) -> u32 {
        match &field.ty {
            FieldType::Class(name) => self.layouts.find(name).and_then(|class| class.size).unwrap_or(0) as u32,
            _ => slot_of(field).map_or(0, |(_, size)| size.into()),
        }
    }

    /// A function that touches few fields tells most about each.
    fn choose_for_fields(&self, class: &str, fields: &[FieldDefinition], details: &[&str]) -> Vec<Accessor> {
        let plain = |it: &Candidate| {
            let accesses = it.accessor.accesses.iter().copied().filter(|access| access.is_plain()).collect();
            (Accessor { accesses, ..it.accessor.clone() }, it.cost)
        };
        let named = self.candidates("").filter(|it| details.contains(&it.accessor.function.as_str()));
        let mut candidates: Vec<(Accessor, usize)> =
            self.candidates(class).chain(named).filter(|_| !fields.is_empty()).map(plain).collect();
        let is_untyped = |it: &Accessor| it.pointer.start == Start::Any;
        candidates
            .sort_by_key(|(it, cost)| (is_untyped(it), it.pointer.fields.len(), it.accesses.len() + cost / 64, *cost));
        let mut chosen = BTreeSet::new();
        for field in fields {
            let (start, size) = (field.offset as u32, self.size_of(field));
            let touches = |access: &Access| access.offset < start + size && start < access.end().max(access.offset + 1);
            let is_inside = |access: &Access| access.size > 0 && access.offset >= start && access.end() <= start + size;
            let users = |test: &dyn Fn(&Access) -> bool| -> Vec<usize> {
                (0..candidates.len()).filter(|&at| candidates[at].0.accesses.iter().any(test)).collect()
            };
            let reads = users(&|access| is_inside(access) && access.action == Action::Read);
            let others =
                [users(&|access| is_inside(access) && access.action != Action::Read), users(&touches)].concat();
            let mut functions = BTreeSet::new();
            let mut is_new = |at: &usize| functions.insert(&candidates[*at].0.function);
            let reads: Vec<usize> = reads.into_iter().filter(&mut is_new).take(ACCESSORS - MIN_WRITERS).collect();
            chosen.extend(reads.into_iter().chain(others.into_iter().filter(is_new)).take(ACCESSORS));
        }
        chosen.into_iter().map(|at| candidates[at].0.clone()).collect()
    }
}

/// With `only`, a line lists the fields too.
fn is_wanted(details: &[&str], field: &FieldDefinition) -> bool {
    let is_listed = !details.contains(&"only") || details.contains(&field.name.as_str());
    is_listed
        && field.bits.is_none_or(|(_, width)| width == 1)
        && !field.name.is_empty()
        && !field.name.starts_with("_vptr")
}

/// Whether the function works on nodes, so that a test of bits at a node's offset is likely to be of that field.
fn is_of_c2(function: &str) -> bool {
    let class = function.split("::").next().unwrap_or(function);
    class.ends_with("Node")
        || ["Phase", "IdealLoop", "SuperWord", "Compile", "Matcher"].iter().any(|it| class.starts_with(it))
}
