//! Layouts for a libjvm without DWARF: what its own tables and vtables describe, and the rest inferred from memory.

mod compile;
mod lineage;
mod node;
mod vm_structs;
mod walk;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::{Pause, Vm, VmThread};
use crate::debuginfo::{Build, ClassDefinition, FieldDefinition, FieldType, Layouts};
use crate::error::{Error, Result};
use crate::model::{Compiler, Fact};

pub use vm_structs::exported_constants;

pub type Classes = HashMap<String, ClassDefinition>;

/// By the address of the build that has no DWARF.
static KNOWN: LazyLock<Mutex<HashMap<usize, Knowledge>>> = LazyLock::new(Mutex::default);

struct Knowledge {
    described: Arc<Classes>,
    /// Layouts are never freed, so each set of findings gets its own only once.
    builds: Vec<(Vec<Finding>, &'static Build)>,
    /// Those that a whole graph has confirmed.
    settled: Option<Vec<Finding>>,
}

/// A field whose offset was inferred.
#[derive(Clone, PartialEq)]
struct Finding {
    class: &'static str,
    field: FieldDefinition,
}

impl Finding {
    fn new(class: &'static str, name: &str, offset: u64, ty: FieldType) -> Self {
        Finding { class, field: FieldDefinition { name: name.to_owned(), offset, bits: None, ty } }
    }

    fn count(class: &'static str, name: &str, offset: u64) -> Self {
        Self::new(class, name, offset, FieldType::Integer { size: 4, signed: false })
    }

    fn pointer(class: &'static str, name: &str, offset: u64, to: &str) -> Self {
        Self::new(class, name, offset, FieldType::Pointer(Box::new(FieldType::Class(to.to_owned()))))
    }

    fn node_array(name: &str, offset: u64) -> Self {
        Self::new("Node", name, offset, FieldType::Pointer(Box::new(Self::pointer("Node", name, 0, "Node").field.ty)))
    }
}

/// The one item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Gives `vm` layouts, and the caveat that goes with them. `missing` says where DWARF was looked for.
pub fn infer_layouts(vm: &mut Vm, missing: &Error) -> Result<()> {
    let bare = vm.build;
    let mut known = KNOWN.lock();
    let knowledge = match known.entry(std::ptr::from_ref(bare).addr()) {
        std::collections::hash_map::Entry::Occupied(entry) => entry.into_mut(),
        std::collections::hash_map::Entry::Vacant(entry) => {
            let mut classes = vm_structs::read(vm)
                .map_err(|why| missing.clone().hint(format!("The VM's own tables can't stand in for it: {why}.")))?;
            lineage::add_node_classes(vm, &mut classes);
            add_common_knowledge(&mut classes);
            entry.insert(Knowledge { described: Arc::new(classes), builds: Vec::new(), settled: None })
        }
    };
    let mut findings = knowledge.settled.clone().unwrap_or_default();
    let mut outcome = Ok(());
    if findings.is_empty() {
        vm.use_build(knowledge.build_with(bare, &findings));
        let pause = Pause::compiler_threads(vm).map_err(|error| error.hint(missing.message.clone()))?;
        findings.extend(compile::compiler_field(&pause.threads));
        drop(pause);
        vm.use_build(knowledge.build_with(bare, &findings));
        outcome = infer_graph(&Pause::compiler_threads(vm)?.threads, &mut findings);
        if findings.iter().any(|finding| finding.class == "ProjNode") {
            knowledge.settled = Some(findings.clone());
        }
    }
    vm.use_build(knowledge.build_with(bare, &findings));
    vm.caveats.push(caveat(bare, &findings, &outcome));
    Ok(())
}

/// What holds in every HotSpot, but stands in no table.
fn add_common_knowledge(classes: &mut Classes) {
    classes.entry("Compile".to_owned()).or_default();
    // The order in which every call's inputs and projections begin.
    let slots = ["Control", "I_O", "Memory", "FramePtr", "ReturnAdr", "Parms"];
    classes.entry("TypeFunc".to_owned()).or_default().constants.extend(slots.map(String::from).into_iter().zip(0..));
    // The tables list these under `JavaThread`, which only inherits them.
    let mut inherited = classes.get("JavaThread").map(|class| class.fields.clone()).unwrap_or_default();
    inherited.retain(|field| ["_osthread", "_stack_base", "_stack_size"].contains(&field.name.as_str()));
    classes.entry("Thread".to_owned()).or_default().fields.extend(inherited);
}

/// Any one compilation will do, since all share the layouts.
fn infer_graph(threads: &[VmThread], findings: &mut Vec<Finding>) -> Fact<()> {
    let mut outcome = Ok(());
    let mut way_in = Vec::new();
    for &thread in threads.iter().filter(|thread| thread.compiler() == Compiler::C2) {
        let Some(entrance) = compile::entrance(thread).transpose() else { continue };
        let fields = entrance.and_then(|entrance| {
            way_in.clone_from(&entrance.findings);
            node::fields(thread.0.vm, &entrance)
        });
        outcome = fields.map(|fields| way_in.extend(fields));
        if outcome.is_ok() {
            break;
        }
    }
    findings.extend(way_in);
    outcome
}

impl Knowledge {
    fn build_with(&mut self, bare: &'static Build, findings: &[Finding]) -> &'static Build {
        if let Some(&(_, build)) = self.builds.iter().find(|(each, _)| each == findings) {
            return build;
        }
        let (described, inferred) = (self.described.clone(), findings.to_vec());
        let build = bare.with_layouts(Layouts::new(move |name| {
            let mut class = described.get(name)?.clone();
            class.fields.extend(inferred.iter().filter(|each| each.class == name).map(|each| each.field.clone()));
            Some(class)
        }));
        self.builds.push((findings.to_vec(), build));
        build
    }
}

fn caveat(bare: &Build, findings: &[Finding], outcome: &Fact<()>) -> String {
    let by_class = findings.chunk_by(|a, b| a.class == b.class).map(|fields| {
        let names: Vec<&str> = fields.iter().map(|finding| finding.field.name.as_str()).collect();
        format!("{}::{}", fields[0].class, names.join("/"))
    });
    let inferred = by_class.collect::<Vec<_>>().join(", ");
    format!(
        "no DWARF ({}): layouts are from symbols and gHotSpotVMStructs{}{}; the JDK's debug package or --debug-dir would add \
         types, node text, the stored loop tree and dominators, and source lines",
        bare.libjvm.build_id.as_ref().map_or("no build id".to_owned(), |id| format!("build id {id}")),
        if inferred.is_empty() { String::new() } else { format!(", with {inferred} inferred") },
        outcome.as_ref().err().map(|why| format!("; the graph can't be read, since {why}")).unwrap_or_default(),
    )
}
