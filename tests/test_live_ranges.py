"""A node's live range and register, against the calling convention and against what colouring must achieve."""

import pytest

import c2scope
import lab

# Where Java code on x86-64 Linux takes its first two arguments.
ARGUMENT_REGISTERS = {5: "RSI", 6: "RDX"}
# JDK 17 first compiles so many of the runtime's stubs.
STUBS = 14
COLOURED, ALLOCATED = "PhaseChaitin::post_allocate_copy_removal", "PhaseOutput::Output"


def stop(at: str) -> lab.Recording:
    return lab.record(lab.product(17), lab.java("Nest", lab.NO_OSR, *lab.compile_only("Nest::kernel")), at, skip=STUBS)


@pytest.mark.parametrize(("at", "dwarf"), [(COLOURED, True), (ALLOCATED, True), (ALLOCATED, False)])
def test_the_arguments_are_in_the_registers_of_the_calling_convention(at, dwarf, cold):
    recording = stop(at)
    target, env = (recording.target, None) if dwarf else ([recording.core], cold)
    nodes = lab.result("graph", *target, env=env)["nodes"]
    [start] = [node["idx"] for node in nodes if node["class"] == "Start"]
    found = {node.get("projection"): node for node in nodes if node["inputs"] == [start]}
    assert {con: found[con]["register"] for con in ARGUMENT_REGISTERS} == ARGUMENT_REGISTERS
    assert "register: RSI" in lab.c2scope("node", *target, found[5]["idx"], env=env).stdout


def test_a_phi_shares_its_live_range_with_its_inputs_and_with_no_other_phi_of_its_region():
    recording = stop(COLOURED)
    compilation = c2scope.open(recording.core, debug_dir=recording.jdk.debug_dir).compilation()
    phis = [node for node in compilation if node.name == "Phi" and node.live_range]
    assert len(phis) > 5 and len({(phi.inputs[0], phi.live_range) for phi in phis}) == len(phis)
    assert all(node.live_range == phi.live_range for phi in phis for node in phi.inputs[1:])
