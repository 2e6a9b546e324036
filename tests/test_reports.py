"""What is read from hs_err files, backtraces, dumps and replay files."""

import re

import pytest

import lab
from helpers.explaining import explain, explain_text, functions, on_text
from helpers.marks import long
from helpers.tickets import BAD_GRAPH, C2_FRAMES, GDB_BACKTRACE, PROGRAM, case, report

JAVA_THREAD = {"thread": 'JavaThread "main"', "task": ""}
NAMELESS = ["V  [jvm.dll+0x2cd888]  (no source info available)"]


def task_of(explained):
    task = explained["thread"]["task"]
    return task["method"]["holder"], task["method"]["name"], task["osr_bci"], task["compile_id"]


def test_the_screen_of_a_report():
    message = "assert(is_Loop()) failed: invalid node class"
    handler = [
        "V  [libjvm.dylib+0x10]  VMError::report_and_die()+0x5",
        "V  [libjvm.dylib+0x20]  print_error_for_unit_test(char*)+0x0",
    ]
    frames = [*handler, *(frame.replace(".so", ".dylib") for frame in C2_FRAMES)]
    text = report("Internal Error (/w/opto/node.hpp:8)", message, "bsd-aarch64", frames=frames)
    screen = on_text(text).stdout
    assert screen.startswith(f"{message} (node.hpp:8)\n")
    for fact in [
        "on macOS",
        "an OSR compilation of shop.Cart$Line::total at bci 31, in loop optimisation",
        "PhaseIdealLoop::do_unswitching took a node for a Loop that isn't one",
        "first:\n  Node::unique_ctrl_out\n",
        "\n  '-XX:CompileCommand=option,shop.Cart$Line::total,intx,MaxNodeLimit,1' '-XX:CompileCommand=dontinline,",
        "\n  -XX:-LoopUnswitching\n",
        "/srv/shop/core.4100",
    ]:
        assert fact in screen


@pytest.mark.parametrize(
    ("line", "task"),
    [
        ("C2:    595   73             a.B::c (359 bytes)", ("a.B", "c", None, 73)),
        ("C2:147541338 34397 %s!b  4       B::<init> @ 0 (3 bytes)", ("B", "<init>", 0, 34397)),
        ("C2:5 4 b 4 b::n (1 bytes)", ("b", "n", None, 4)),
        ("C2:5 6 4 K::adds two \\u00e4 (1 bytes)", ("K", "adds two ä", None, 6)),
        ("C2:5 6 4 K$$Lambda/0x00007f01::run (1 bytes)", ("K$$Lambda+0x00007f01", "run", None, 6)),
        ("C2:5 6 % 4\na.very.long.Name::wrapped @ 3\n(9 bytes)", ("a.very.long.Name", "wrapped", 3, 6)),
    ],
)
def test_the_line_of_the_task(line, task):
    assert task_of(explain_text(report(task=line))) == task


def test_a_name_that_is_cut_short_is_not_taken_for_a_method():
    explained = explain_text(report().split("tal @ 31")[0])
    assert explained["blame"] == "c2" and "absent" in explained["thread"]["task"]["method"]
    assert explained["exclude"] is None


def test_jdk_8_on_windows():
    explained = explain_text(
        "#  EXCEPTION_ACCESS_VIOLATION (0xc0000005) at pc=0x000000006d1a2b3c, pid=88, tid=0x0000000000002f3c\n"
        "# Java VM: Java HotSpot(TM) 64-Bit Server VM (25.202-b08 mixed mode windows-amd64 )\n"
        "# Failed to write core dump. Minidumps are not enabled by default on client versions of Windows\n"
        'Current thread (0x0000000011fb5800):  JavaThread "C2 CompilerThread1" daemon '
        "[_thread_in_native, id=12092, stack()]\n"
        "siginfo: ExceptionCode=0xc0000005, reading address 0x0000000000000010\n"
        "Registers:\nRAX=0x0000000000000000\n"
        "Native frames: (J=compiled Java code)\n"
        "V  [jvm.dll+0x47e1ed]  JVM_GetThreadStateNames+0x4c0ad\nC  [KERNEL32.DLL+0x1234]\n"
        "Current CompileTask:\nC2:  45134 6823       4       a.Größe::sum (14 bytes)\n"
        "jvm_args: -Xmx1g -XX:-UseLoopPredicate -XX:+UseSerialGC -XX:ErrorFile=C:\\x.log\n"
    )
    assert explained["jvm"]["release"] == "1.8.0_202-b08"
    assert explained["jvm"]["flags"] == {
        "UseCompressedOops": "false",
        "UseLoopPredicate": "false",
        "UseSerialGC": "true",
    }
    assert (explained["crash"]["thread"], explained["crash"]["failure"]["fault_address"]) == (12092, "0x10")
    assert functions(explained) == [None, None]
    assert explained["exclude"]["flag"].endswith("option,a.Gr*::sum,uintx,MaxNodeLimit,1")
    assert explained["replay"]["needs_debug_build"] and "CreateMinidumpOnCrash" in explained["core"]["advice"]


@pytest.mark.parametrize(
    ("line", "written", "advice"),
    [
        (
            'No core dump will be written. Core dumps have been disabled. To enable core dumping, try "…"',
            False,
            "ulimit -c unlimited",
        ),
        ("CreateCoredumpOnCrash turned off, no core file dumped", False, "leave that flag out"),
        (
            'Core dump will be written. Default location: Core dumps may be processed with " '
            '/lib/systemd-coredump %P" (or dumping to /x)',
            None,
            "/lib/systemd-coredump; `coredumpctl dump 4100",
        ),
        (
            "Core dump will be written. Default location: Determined by the following: "
            '"/share/apport -p%p" (alternatively, falling back to /x)',
            None,
            "/var/crash",
        ),
        (
            "Core dump written. Default location: /a b/core (max size 1 kB). To ensure a full core dump",
            True,
            "/a b/core It may be cut short",
        ),
    ],
)
def test_what_became_of_the_core(line, written, advice):
    core = explain_text(report(core=line))["core"]
    assert core["written"] == written and advice in core["advice"]


OUT_OF_MEMORY = (
    "# There is insufficient memory for the Java Runtime Environment to continue.\n"
    "# Native memory allocation (malloc) failed to allocate 32744 bytes for Chunk::new\n"
    "#  Out of Memory Error (arena.cpp:197), pid=4100, tid=4117\n"
)
BLAMES = {
    "collector": report(
        thread='WorkerThread "GC Thread#1"', task="", frames=["V  [libjvm.so+0x10]  oopDesc::size()+0x4"]
    ),
    "native-code": report(
        **JAVA_THREAD, frames=["C  [libz.so.1+0x99]  inflate+0x19", "j  java.util.zip.Inflater.inflate()I+0"]
    ),
    "compiled-java": report(frames=["J 812 c2 shop.Cart.total()J (212 bytes) @ 0x00007f1 [0x00007f0+0x1]"], body=False),
    "interpreter": report(**JAVA_THREAD, frames=["j  shop.Cart.total()J+3"]),
    "generated-code": report(
        "Internal Error (x86.cpp:1)",
        "fatal error: DEBUG MESSAGE: unreachable",
        **JAVA_THREAD,
        frames=["V  [libjvm.so+0x10]  MacroAssembler::debug64(char*)+0x4"],
    ),
    "runtime": report(
        thread='VMThread "VM Thread"', task="", frames=["C  [libpthread.so.0+0x9]  pthread_getcpuclockid+0x0"]
    ),
    "between-compilations": report(task="", frames=["V  [libjvm.so+0x10]  CompileQueue::get()+0x4", *C2_FRAMES[-2:]]),
    "other-compiler": report(
        thread='JavaThread "JVMCI-native CompilerThread0"', task="JVMCI: 5 6 4 A::b (1 bytes)", frames=NAMELESS
    ),
    "some-compiler": report(frames=NAMELESS, body=False)
    + "# Compiler replay data is saved as:\n# C:\\x\\replay_pid4100.log\n",
    "unknown": report(frames=["C  [libc.so.6+0x99]  memcpy+0x19"], body=False),
    "out-of-memory": OUT_OF_MEMORY,
    "c2-out-of-memory": OUT_OF_MEMORY + report()[report().index("Current thread") :],
    "c2": report(frames=["V  [libjvm.so+0x10]  BoolNode::Ideal(PhaseGVN*, bool)+0x19"], body=False),
}


@pytest.mark.parametrize("blame", BLAMES)
def test_whose_crash_it_is(blame):
    explained = explain_text(BLAMES[blame])
    assert explained["blame"] == blame
    assert (explained["replay"] is not None) == blame.startswith("c2")


def test_a_backtrace_with_wrapped_lines_invents_no_method():
    version = "OpenJDK 64-Bit Server VM (fastdebug build 17.0.2+8, mixed mode)\n"
    explained = explain_text(GDB_BACKTRACE + version + "$ bin/java -XX:+TraceLoopOpts Main\n")
    failure = {"kind": "check", "message": "assert(n->in(0) != nullptr) failed", "detail": "must be pinned"}
    assert explained["crash"]["failure"] == failure | {"file": "loopnode.cpp", "line": 77}
    frames = [(each["function"], each["line"], each["inlined"]) for each in explained["crash"]["frames"][:2]]
    assert frames == [("LoopNode::entry", 77, True), ("IdealLoopTree::dump_head", 3000, False)]
    assert (explained["jvm"]["debug_level"], explained["crash"]["thread"]) == ("fastdebug", 4117)
    assert (explained["printer"]["flag"], explained["printer"]["command"]) == ("TraceLoopOpts", "dump-loop")
    assert explained["thread"]["task"]["osr_bci"] == 12 and "absent" in explained["thread"]["task"]["method"]
    assert explained["exclude"] is None


def test_the_signal_of_a_backtrace_is_not_the_aborts():
    handler = "#1  0x7f01 in JVM_handle_linux_signal (sig=11, info=0x1) at os.cpp:6\n#2  <signal handler called>\n"
    explained = explain_text(re.sub(r"(?s)#1 .*?(?=#3 )", handler, GDB_BACKTRACE))
    assert explained["crash"]["failure"]["name"] == "SIGSEGV" and functions(explained)[0] == "IdealLoopTree::dump_head"


@pytest.mark.debug_vm
@pytest.mark.parametrize("debugger", ["gdb", *long("lldb")])
def test_a_debuggers_own_backtrace_agrees_with_the_hs_err_file(debugger):
    recording = lab.known_crash("is-loop")
    commands = ("set width 80", "thread apply all bt") if debugger == "gdb" else ("bt all",)
    printed = getattr(lab, debugger)(recording, *commands, dwarf=True)[-1]
    traced, logged = explain_text(printed), explain(recording.hs_err)
    assert functions(traced)[:5] == functions(logged)[:5]
    assert traced["crash"]["failure"] | {"detail": None} == logged["crash"]["failure"] | {"detail": None}


def test_a_signal_that_the_jvm_lived_through_is_no_crash():
    text = case("resumed-signal").read_text()
    at_signal = "(gdb) bt\n#0  0x00007fffe100066c in ?? ()\n#1  0x00007ffff6 in Thread::call_run () from /l/libjvm.so\n"
    switch = "(gdb) thread 14\n[Switching to thread 14 (Thread 0x7fffd01fe6c0 (LWP 5815))]\n"
    for variant in (
        text,
        text.replace("(gdb) break", at_signal + "(gdb) break"),
        re.sub(r"(?s)\(gdb\) break.*(?=\(gdb\) bt)", switch, text),
    ):
        explained = explain_text(variant)
        assert explained["crash"] is None and explained["thread"]["id"] == 5815
    not_resumed = re.sub(r"(?s)0x00007fffe100066c.*(?=\(gdb\) bt)", "", text)
    assert explain_text(not_resumed)["blame"] == "c2"


def test_gdbs_own_transcript_of_a_resumed_signal_is_no_crash(tmp_path):
    jdk = lab.product(17)
    commands = ["set breakpoint pending on", "run", "bt 3", "handle SIGSEGV nostop noprint", "break Compile::Optimize"]
    printed = "".join(lab.gdb(["--args", *lab.NEST.command(jdk)], *commands, "continue", "bt", "kill", cwd=tmp_path))
    assert "received signal SIGSEGV" in printed
    explained = explain_text(printed)
    assert explained["crash"] is None and explained["thread"]["compiler"] == "C2"


def test_lldbs_backtrace_of_a_thread_that_hangs():
    explained = explain_text(
        "* thread #14, name = 'Java: C2 CompilerThread0', stop reason = signal SIGSTOP\n"
        "  * frame #0: 0x0000000105a1 libjvm.dylib`PhaseIterGVN::transform_old(Node*) [inlined] "
        "Node::outcnt(this=0x01) const at node.hpp:4:9 [opt]\n"
        "    frame #1: 0x0000000105a1 libjvm.dylib`PhaseIterGVN::optimize() + 120\n"
    )
    assert explained["crash"] is None and explained["thread"]["compilation"]["phase"] == "igvn"


def test_a_bad_graph_is_worked_out_from_its_lines():
    text = BAD_GRAPH + report(
        "Internal Error (loopnode.cpp:9)", "assert(false) failed: Bad graph", frames=NAMELESS, body=False
    )
    screen = on_text(text).stdout
    assert re.search(r"\*\*\* .*90 CastII .* 72 IfTrue.* 80 Region.* 70 If", screen)
    assert "dontinline,*Cart::total" in screen
    assert re.findall(r"idom\[\d\]: +(\d+)", on_text(text, "idom", 80).stdout)[-3:] == ["25", "40", "70"]


def test_an_abridged_bad_graph_gives_its_finding():
    finding = r"\*\*\* .*310 CastII .* 401 IfFalse, which doesn't dominate 420 IfTrue.* 60 If"
    screen = lab.c2scope("explain", case("bad-graph")).stdout
    assert re.search(finding, screen) and not re.search(r"IfFalse +===", screen)
    assert re.search(finding, lab.c2scope("verify", case("bad-graph"), status=1).stdout)


def test_an_assert_with_the_words_of_a_bad_graph_keeps_its_message_and_the_graph():
    message = "assert(false) failed: Bad graph detected in build_loop_late"
    screen = on_text(BAD_GRAPH + report("Internal Error (loopnode.cpp:9)", message, frames=NAMELESS, body=False)).stdout
    assert screen.startswith(message) and re.search(r"\*\*\* .*90 CastII", screen)


def test_a_node_that_the_vm_printed_before_it_failed_is_shown():
    assert re.search(r"failed:\n *812 +Phi +=== +800", lab.c2scope("explain", case("printed-culprit")).stdout)


def test_a_whole_printideal_is_checked_though_it_lacks_top():
    text = case("whole-printideal").read_text()
    assert "edge-mirror" in lab.result("verify", "-", input=text)["passed"]
    assert "edge-mirror" not in lab.result("verify", "-", input=re.sub(r"(?m)^ 22 .*\n", "", text))["passed"]


def test_a_node_that_is_only_mentioned_is_unknown_and_fails_no_check():
    sound = "\n".join(line for line in BAD_GRAPH.splitlines() if line.startswith("idom"))
    assert "***" not in on_text(sound, "verify").stdout
    assert "not known" in on_text(sound, "node", 69).stdout


@pytest.mark.debug_vm
def test_the_vms_own_report_of_a_bad_graph_names_the_nodes_that_its_core_does():
    recording = lab.known_crash("bad-dominance")
    core, text = (
        re.search(r"\*\*\* def.*?uses", lab.c2scope("explain", each).stdout)[0]
        for each in (recording, recording.folder / "vm.out")
    )
    assert core == text


def sorted_node_lines(text):
    return sorted(line.rstrip() for line in lab.node_lines(text))


def test_a_printed_graph_reads_back(nest):
    printed = lab.c2scope("graph", nest).stdout
    again = on_text(printed, "graph").stdout
    assert sorted_node_lines(again) == sorted_node_lines(printed) and again.splitlines()[0] == printed.splitlines()[0]
    assert "***" not in on_text(printed, "verify").stdout


def test_the_vms_own_dumps_read_back(truth17):
    nodes, loops = truth17.truth("nodes"), truth17.truth("loops")
    assert sorted_node_lines(on_text(nodes, "graph").stdout) == sorted_node_lines(nodes)
    assert lab.loop_lines(on_text(loops, "dump-loop").stdout) == lab.loop_lines(loops)


def test_only_the_last_of_several_dumps_counts():
    text = " 7  AddI  === _ 5 6  [[ 8 ]]\n 8  MulI  === _ 7 6  [[ ]]\n 7  SubI  === _ 5 6  [[ ]]\n"
    shown = on_text(text, "graph").stdout
    assert "SubI" in shown and "MulI" not in shown and "only the last" in shown


def test_the_tree_of_a_trace_is_its_last_and_holds_no_transformation():
    trace = (
        "Loop: N0/N0  has_sfpt\n  Loop: N10/N11 \nCounted   Loop: N20/N11  counted [0,int),+1\n"
        "Loop: N0/N0  has_sfpt\n  Loop: N30/N31 \n    Loop: N20/N11  counted [0,int),+1\n"
        "Unroll 2     Loop: N20/N11  counted [0,int),+1\n"
    )
    shown = on_text(trace, "dump-loop").stdout
    assert re.findall(r"(?m)^( *)Loop: N(\d+)", shown) == [("", "0"), ("  ", "30"), ("    ", "20")]
    assert "indentation" in on_text(re.sub(" +", " ", trace), "dump-loop", status=2).stderr


def test_a_replay_file_gives_the_inline_tree_of_its_core(nest):
    def tree(*target):
        return re.findall(
            r"(?m)^( *)(?:@ (\d+) +)?.*?(Nest::\w+)", re.sub(r"(?m)^#.*", "", lab.c2scope("inline", *target).stdout)
        )

    assert tree(nest.replay) == tree(nest) and len(tree(nest)) == 2
    assert task_of(explain(nest.replay))[:3] == ("Nest", "kernel", None)


def test_a_replay_file_with_hidden_classes_gives_its_inline_tree(tmp_path):
    flags = (
        *lab.compile_only("Tickets::lambda"),
        "-XX:CompileCommand=DumpReplay,Tickets::lambda",
        "-XX:+PrintInlining",
    )
    printed = lab.run(PROGRAM.with_flags(*flags).with_args("lambda").command(lab.product(25)), cwd=tmp_path).stdout
    replay = min(tmp_path.glob("replay_*"))
    line = re.search(r"(?m)^compile .*@bci.*", replay.read_text())[0]
    count = int(re.search(r" inline (\d+)", line)[1])
    whole, alone = lab.c2scope("inline", replay).stdout, on_text(line + "\n", "inline").stdout
    assert len(lab.without_context(whole)) == len(lab.without_context(alone)) == count
    assert re.search(r"Tickets\$\$Lambda.0x0*(\w+)::applyAsInt", printed)[1] in whole


def test_a_replay_file_gives_the_osr_bci():
    assert task_of(explain_text("compile a/B c ([I)V 17 4 inline 1 0 -1 a/B c ([I)V\n"))[:3] == ("a.B", "c", 17)


def without_names(hs_err: str) -> str:
    """As a JVM with a stripped libjvm writes it."""
    return re.sub(r"(?m)^((?:# )?V  \[[^]]*\]).*", r"\1", hs_err)


def test_bare_frames_get_their_names_and_lines(nest17, tmp_path):
    text = nest17.hs_err.read_text()
    bare = tmp_path / "bare.log"
    bare.write_text(without_names(text))
    assert functions(explain(bare)) == functions(explain(nest17.hs_err))
    places = [
        [(f["function"], f["file"], f["line"]) for f in explain(*target)["crash"]["frames"][1:7]]
        for target in ([bare, *nest17.jdk.options], [nest17])
    ]
    assert places[0] == places[1] and all(line for _, _, line in places[0])
    # Neither the library's place nor the VM's description of itself.
    bare.write_text(without_names(text.split("P R O C E S S")[0]))
    assert not any(functions(explain(bare)))
    assert functions(explain(bare, "--debug-file", nest17.jdk.debug_file)) == functions(explain(nest17.hs_err))


def test_a_library_of_another_build_is_refused(nest17):
    text = without_names(nest17.hs_err.read_text())
    other = lab.product(21)
    rebuilt = re.sub(r"built on \w+", "built on Friday", text)
    for report_text, option, file in [
        (text, "--libjvm", other.libjvm),
        (text, "--debug-file", other.debug_file),
        (rebuilt, "--libjvm", nest17.jdk.libjvm),
    ]:
        assert "doesn't belong to this report" in on_text(report_text, "explain", option, file, status=2).stderr
    found = explain_text(rebuilt)
    assert not any(functions(found)) and "another build" in found["caveats"][0]
