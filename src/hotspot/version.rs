//! Which JVM this is.

use super::Vm;
use crate::model::{Absence, Fact, Jvm};
use crate::target::CachedPart;

const MAX_TEXT: usize = 512;
/// The newest release whose words are known.
const NEWEST_KNOWN: u64 = 27;
/// A larger number comes from damaged memory.
const MAX_RELEASE: u64 = 99;
const HOTSPOT_OF_JDK_8: u64 = 25;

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
    // "… (25.412-b08-debug) for …"
    let level_of_8 = |banner: &str| {
        [("-debug) for ", "slowdebug"), ("-fastdebug) for ", "fastdebug")]
            .into_iter()
            .find(|it| banner.contains(it.0))
            .map(|it| it.1)
    };
    Jvm {
        // In JDK 8 the VM's release is HotSpot's own number.
        release: match vm.release {
            ..=8 => banner.as_deref().and_then(|it| Some(it.split_once("), built")?.0.rsplit_once('(')?.1.to_owned())),
            _ => text("Abstract_VM_Version::_s_vm_release"),
        },
        debug_level: banner
            .as_deref()
            .map(|banner| level(banner).or(level_of_8(banner)).unwrap_or("product").to_owned()),
        platform: banner.and_then(|banner| Some(banner.split_once(") for ")?.1.split(' ').next()?.to_owned())),
        pid: vm.memory.target().pid(),
        ..Jvm::default()
    }
}

/// 17 for JDK 17.0.9. Only for what differs between JDKs without a trace in their layouts.
pub fn feature_release(vm: &Vm) -> u64 {
    vm.release
}

/// 9 for JDK 17.0.9.
pub fn update_release(vm: &Vm) -> Fact<u64> {
    vm.global("Abstract_VM_Version::_vm_security_version")
}

/// From the VM's variables; before it has set them, or if a core lacks them, from the banner in libjvm.
pub(super) fn read_release(vm: &Vm) -> Fact<u64> {
    // Up to JDK 8 this is HotSpot's own number, and there is none for security fixes.
    let is_the_jdks = vm.global_address("Abstract_VM_Version::_vm_security_version").is_ok();
    match vm.global("Abstract_VM_Version::_vm_major_version") {
        Ok(major @ 9..=MAX_RELEASE) if is_the_jdks => Ok(major),
        Ok(HOTSPOT_OF_JDK_8) => Ok(8),
        major => {
            let search = |(_, segment): &(u64, &CachedPart)| {
                let mut bytes = vec![0; segment.part.length as usize];
                segment.read_at(0, &mut bytes).and_then(|()| release_in_banner(&bytes))
            };
            let found = vm.build.read_only.iter().rev().find_map(search);
            found.ok_or_else(|| major.map_or_else(|why| why, |major| Absence::invalid(format!("it is {major}"))))
        }
    }
}

/// `… for linux-amd64 JRE (17.0.9+9), built on …`, or `JRE (1.8.0_412-b08)`.
fn release_in_banner(bytes: &[u8]) -> Option<u64> {
    const BEFORE: &[u8] = b" JRE (";
    memchr::memmem::rfind_iter(bytes, BEFORE).find_map(|at| {
        let version = &bytes[at + BEFORE.len()..];
        let version = version.strip_prefix(b"1.").unwrap_or(version);
        str::from_utf8(&version[..version.iter().position(|byte| !byte.is_ascii_digit())?]).ok()?.parse().ok()
    })
}

pub(super) fn caveat(release: u64) -> Option<String> {
    (release > NEWEST_KNOWN).then(|| {
        format!("JDK {release} is newer than any that c2scope knows: its nodes and loops are shown in the words of JDK {NEWEST_KNOWN}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_banner_names_the_feature_release() {
        assert_eq!(release_in_banner(b"VM (25.412-b08) for linux-amd64 JRE (1.8.0_412-b08), built"), Some(8));
        assert_eq!(release_in_banner(b"for linux-amd64 JRE (28-ea+3), built\0 JRE (%s)\0"), Some(28));
        assert_eq!(release_in_banner(b"no banner"), None);
    }
}
