//! What differs between the operating systems that a target can be from.

use super::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    MacOs,
}

impl Os {
    /// The bits of a code pointer that are its address. AArch64 may keep a signature in the others.
    pub fn address_mask(self, arch: Arch) -> u64 {
        match (arch, self) {
            (Arch::X86_64, _) => u64::MAX,
            (Arch::AArch64, Os::Linux) => (1 << 48) - 1,
            (Arch::AArch64, Os::MacOs) => (1 << 47) - 1,
        }
    }

    /// The offset of `si_addr` in `siginfo_t`.
    pub fn fault_address_offset(self) -> u64 {
        match self {
            Os::Linux => 16,
            Os::MacOs => 24,
        }
    }

    pub fn signal_name(self, number: u64) -> String {
        match (number, self) {
            (4, _) => "SIGILL",
            (5, _) => "SIGTRAP",
            (6, _) => "SIGABRT",
            (7, Os::Linux) | (10, Os::MacOs) => "SIGBUS",
            (8, _) => "SIGFPE",
            (11, _) => "SIGSEGV",
            _ => return format!("signal {number}"),
        }
        .to_owned()
    }
}
