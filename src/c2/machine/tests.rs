use super::*;

/// Two nodes whose `_in` is at offset 8, with their arrays. in(2) of the first is null, and in(1) is the second.
const MEMORY: [(u64, u64); 6] =
    [(0x1008, 0x2000), (0x2008, 0x3000), (0x2010, 0), (0x3008, 0x4000), (0x4008, 0), (0x4010, 0x1000)];

/// For each history, the address that the null pointer in register 0 was loaded from.
fn sources(arch: Arch, code: &[u8], registers: &[(u16, u64)]) -> Vec<Option<u64>> {
    let function = Function::decode(arch, 0x100, &[(0x100, code.to_vec())]);
    let mut held = Registers::new(arch, 0);
    registers.iter().for_each(|&(number, value)| held.set(number, Some(value)));
    let stop = Stop { position: function.instructions.len() - 1, function, registers: held };
    let read = |address, _| MEMORY.iter().find(|word| word.0 == address).map(|word| word.1);
    let source = |history: History| match history.term(history.register(0))? {
        Term::Load { address, .. } => history.number(address),
        _ => None,
    };
    histories(&[stop], &read, |_| false).into_iter().map(source).collect()
}

#[test]
fn x86_follows_a_chain_of_loads_back_to_a_register_that_survives() {
    // mov rax, [rbx+8]; mov rax, [rax+8]; mov rax, [rax+8]; mov rax, [rax+8]; mov edx, [rax+0x28]
    let code = [&[0x48, 0x8b, 0x43, 8][..], &[0x48, 0x8b, 0x40, 8].repeat(3), &[0x8b, 0x50, 0x28]].concat();
    assert_eq!(sources(Arch::X86_64, &code, &[(0, 0), (3, 0x1000)]), [Some(0x4008)]);
    assert_eq!(sources(Arch::X86_64, &code, &[(0, 0)]), [None]);
    assert_eq!(text(Arch::X86_64, &code[16..], 0).as_deref(), Some("mov edx, [rax+0x28]"));
}

#[test]
fn x86_rules_out_the_path_that_memory_contradicts() {
    // mov rcx, [rbx+8]; mov rax, [rcx+8]; test esi, esi; je +4; mov rax, [rcx+16]; mov edx, [rax+0x28]
    let code = [0x48, 0x8b, 0x4b, 8, 0x48, 0x8b, 0x41, 8, 0x85, 0xf6, 0x74, 4, 0x48, 0x8b, 0x41, 16, 0x8b, 0x50, 0x28];
    assert_eq!(sources(Arch::X86_64, &code, &[(0, 0), (3, 0x1000)]), [Some(0x2010)]);
    assert_eq!(sources(Arch::X86_64, &code, &[(0, 0), (3, 0x3000)]), [Some(0x4008)]);
}

#[test]
fn aarch64_follows_an_indexed_load_past_a_branch() {
    // ldr x1, [x19, #8]; cbz x1, +12; ldr x0, [x1, w20, uxtw #3]; ldr w2, [x0, #40]
    let code = [0xf940_0661_u32, 0xb400_0061, 0xf874_5820, 0xb940_2802].map(u32::to_le_bytes).concat();
    assert_eq!(sources(Arch::AArch64, &code, &[(0, 0), (19, 0x1000), (20, 2)]), [Some(0x2010)]);
    assert_eq!(text(Arch::AArch64, &code[12..], 0).as_deref(), Some("ldr w2, [x0, #0x28]"));
}
