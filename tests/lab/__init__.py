"""Real JDKs, real cores and ground truth for the tests. docs/testing.md shows how to use them."""

from .cache import ROOT, LabError, cached, tool
from .cores import CoreFile, sparse_copy
from .jdks import DEBUG_VERSIONS, PRODUCT_VERSIONS, Jdk, debug, named, product
from .live import c2_threads, frozen, running, started, thread_names, thread_states, wait_until
from .recordings import (
    IN_LOOP_OPTS,
    KNOWN_CRASHES,
    NEST_SKIP,
    Recording,
    kernel_writes_cores,
    known_crash,
    record,
    record_crash,
    record_nest,
    record_wide,
)
from .runners import c2scope, gdb, init_line, lldb, refusal, result, run
from .second_opinion import offsets
from .text import fault_lines, loop_lines, loop_shape, node_indices, node_lines, without_context
from .workloads import NEST, NO_OSR, OSR, RENUMBERED_NEST, UNICODE, Workload, compile_only, java, jdk_test, wide
