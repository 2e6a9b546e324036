"""Texts of made-up crashes, in the forms that tickets have."""

from pathlib import Path

import lab

PROGRAM = lab.java("Tickets", lab.NO_OSR, javac_flags=("-source", "8", "-target", "8", "-nowarn"))


def case(name: str) -> Path:
    """One of the texts in tests/reports."""
    return Path(__file__).parents[1] / f"reports/{name}.txt"


HEADER = """\
#
# A fatal error has been detected by the Java Runtime Environment:
#
#  {headline}, pid=4100, tid=4117
{message}#
# JRE version: OpenJDK Runtime Environment (21.0.3+9) (build 21.0.3+9-LTS)
# Java VM: OpenJDK 64-Bit Server VM (21.0.3+9-LTS, mixed mode, tiered, compressed oops, g1 gc, {platform})
# Problematic frame:
# {top}
#
# {core}
#
"""
BODY = """
---------------  T H R E A D  ---------------

Current thread (0x00007f10a4123450):  {thread} [_thread_in_native, id=4117, stack(0x7f1080000000,0x7f1080100000)]

{task}
Stack: [0x00007f1080000000,0x00007f1080100000],  sp=0x00007f10800fb000,  free space=1004k
Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
{frames}

siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0000000000000028
"""
C2_FRAMES = (
    "V  [libjvm.so+0xb10a40]  Node::unique_ctrl_out() const+0x10",
    "V  [libjvm.so+0xa2f2c1]  PhaseIdealLoop::do_unswitching(IdealLoopTree*, Node_List&)+0x2d1",
    "V  [libjvm.so+0xa51b77]  PhaseIdealLoop::build_and_optimize()+0xa37",
    "V  [libjvm.so+0x61c0de]  Compile::Optimize()+0x4ce",
    "V  [libjvm.so+0x54a91a]  C2Compiler::compile_method(ciEnv*, ciMethod*, int, bool, DirectiveSet*)+0x15a",
    "V  [libjvm.so+0x6258f0]  CompileBroker::compiler_thread_loop()+0x5e0",
    "V  [libjvm.so+0xc1d4b1]  thread_native_entry(Thread*)+0xe1",
)


def report(
    headline="SIGSEGV (0xb) at pc=0x00007f10ab510a40",
    message="",
    platform="linux-amd64",
    core="Core dump will be written. Default location: /srv/shop/core.4100",
    thread='JavaThread "C2 CompilerThread0" daemon',
    task="C2:  81234 9120 %  !    4       shop.Cart$Line::total @ 31 (212 bytes)",
    frames=C2_FRAMES,
    body=True,
) -> str:
    """The top of an hs_err file; without `body`, only what the console gets."""
    message = f"#  {message}\n" if message else ""
    text = HEADER.format(headline=headline, message=message, platform=platform, top=frames[0], core=core)
    task = f"Current CompileTask:\n{task}\n" if task else ""
    return text + (BODY.format(thread=thread, task=task, frames="\n".join(frames)) if body else "")


BAD_GRAPH = """\
Bad graph detected in build_loop_late
n:  90  CastII  === 72 88  [[ 95 ]]  #int:0..9 !jvms: Line::price @ bci:4 Cart::total @ bci:40
early(n):  72  IfTrue  === 70  [[ 90 80 ]] #1 !jvms: Cart::total @ bci:33
n->in(1):  88  AddI  === _ 11 12  [[ 90 ]]  !jvms: Cart::total @ bci:39
early(n->in(1)):  40  Region  === 40 30 31  [[ 40 70 ]]  !jvms: Cart::total @ bci:20

LCA(n):  80  Region  === 80 72 71  [[ 80 94 ]]
n->out(0):  95  Phi  === 94 13 90  [[ 99 ]]  #int
later(n->out(0)):  94  Region  === 94 93 80  [[ 94 95 98 ]]

idom[0]  80  Region  === 80 72 71  [[ 80 94 ]]
idom[1]  70  If  === 40 69  [[ 71 72 ]] P=0.500000, C=-1.000000 !jvms: Cart::total @ bci:33
idom[2]  40  Region  === 40 30 31  [[ 40 70 ]]  !jvms: Cart::total @ bci:20
idom[3]  25  If  === 5 24  [[ 30 31 ]] P=0.100000, C=-1.000000 !jvms: Cart::total @ bci:9
"""

GDB_BACKTRACE = """\
Program terminated with signal SIGABRT, Aborted.
#0  0x00007f00aa01 in raise (sig=sig@entry=6) at ../sysdeps/raise.c:50
[Current thread is 1 (Thread 0x7f00117fe700 (LWP 4117))]
(gdb) bt
#0  0x00007f00aa01 in raise (sig=sig@entry=6) at ../sysdeps/raise.c:50
#1  0x00007f00bb02 in VMError::report_and_die (id=-536870912, message=0x7f00cc "assert(n->in(0) != nullptr) failed",
    detail_fmt=0x7f00dd "must be pinned: %d", thread=0x7f00ee,
    filename=filename@entry=0x7f00ff "/w/src/hotspot/share/opto/loopnode.cpp", lineno=77, size=0)
    at /w/src/hotspot/share/utilities/vmError.cpp:1600
#2  0x00007f00bb03 in report_vm_error (file=<optimized out>, line=<optimized out>) at /w/debug.cpp:280
#3  0x00007f00bb04 in LoopNode::entry (this=0x7f0100) at /w/src/hotspot/share/opto/loopnode.cpp:77
#4  IdealLoopTree::dump_head (this=0x7f0200)
    at /w/src/hotspot/share/opto/loopnode.cpp:3000
#5  0x00007f00bb05 in IdealLoopTree::dump (this=0x7f0200) at /w/src/hotspot/share/opto/loopnode.cpp:3100
#6  0x00007f00bb06 in PhaseIdealLoop::build_and_optimize (this=0x7f0300) at /w/loopnode.cpp:3500
#7  0x00007f00bb07 in C2Compiler::compile_method (this=0x7f0400, env=0x7f0500, target=0x7f0600,
    entry_bci=12, directive=0x7f0700) at /w/src/hotspot/share/opto/c2compiler.cpp:110
"""
