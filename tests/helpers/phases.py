"""Cores of a product JVM in the phases outside the loop optimiser."""

import lab

# Runtime stubs are compiled first, so each of these is a function that only a Java method gets to.
STOPS = {
    "parsing": ("Parse::do_if", 3),
    "IGVN": ("PhaseIterGVN::transform_old", 100),
    "matching": ("addI_rRegNode::Expand", 8),
    "code emission": ("jmpLoopEndNode::emit", 0),
    "conditional constant propagation": ("PhaseCCP::do_transform", 1),
    "global code motion": ("PhaseCFG::implicit_null_check", 0),
}


def stop(version: int, phase: str) -> lab.Recording:
    return lab.record(lab.product(version), lab.NEST, *STOPS[phase])
