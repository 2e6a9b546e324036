//! Which JVM this is.

use super::Vm;
use crate::model::Jvm;

const MAX_TEXT: usize = 512;

pub fn describe(vm: &Vm) -> Jvm {
    let flags = super::flags::compiler_flags(vm);
    let (has_all_flags, flags) = (flags.is_ok(), flags.unwrap_or_default());
    Jvm { flags, has_all_flags, can_replay: super::flags::can_replay(vm), ..identify(vm) }
}

/// Without the flags, whose table is larger than a loop tree.
pub fn identify(vm: &Vm) -> Jvm {
    let text = |name| vm.global(name).and_then(|address| vm.memory.string(address, MAX_TEXT)).ok();
    // "OpenJDK 64-Bit Server VM (fastdebug 17.0.1+12) for linux-amd64 JRE (17.0.1+12), built on …"
    let banner = text("Abstract_VM_Version::_s_internal_vm_info_string");
    let level = |banner: &str| {
        ["fastdebug", "slowdebug", "optimized"].into_iter().find(|level| banner.contains(&format!("({level} ")))
    };
    Jvm {
        release: text("Abstract_VM_Version::_s_vm_release"),
        debug_level: banner.as_deref().map(|banner| level(banner).unwrap_or("product").to_owned()),
        platform: banner.and_then(|banner| Some(banner.split_once(") for ")?.1.split(' ').next()?.to_owned())),
        pid: vm.memory.target().pid(),
        ..Jvm::default()
    }
}

/// 17 for JDK 17.0.9. Only for what differs between JDKs without a trace in their layouts.
pub fn feature_release(vm: &Vm) -> u64 {
    const MOST_COMMON: u64 = 17;
    vm.global("Abstract_VM_Version::_vm_major_version").unwrap_or(MOST_COMMON)
}
