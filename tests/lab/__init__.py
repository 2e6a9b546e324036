"""Real JDKs, real cores and ground truth for the tests. docs/testing.md shows how to use them."""

from .cache import ROOT, LabError, cached, tool
from .cores import CoreFile
from .jdks import DEBUG_VERSIONS, PRODUCT_VERSIONS, Jdk, debug, named, product
from .live import frozen, running, thread_names, thread_states, wait_until
from .recordings import (
    IN_LOOP_OPTS,
    KNOWN_CRASHES,
    Recording,
    kernel_writes_cores,
    known_crash,
    record,
    record_crash,
    record_wide,
)
from .runners import c2scope, gdb, init_line, lldb, run
from .second_opinion import offsets
from .text import loop_lines, loop_shape
from .workloads import NEST, NO_OSR, OSR, UNICODE, Workload, compile_only, java, jdk_test, wide
