"""`threads`, and which compilation a command takes when it isn't told."""

import re
from dataclasses import replace

import pytest

import lab
from helpers.debugging import select_thread

BOTH_AT_ONCE = """
    public static void main(String[] args) {
        int[] a = new int[3], b = new int[3];
        java.util.concurrent.Phaser start = new java.util.concurrent.Phaser(2);
        new Thread(() -> { start.arriveAndAwaitAdvance(); for (;;) kernel(a, b); }).start();
        start.arriveAndAwaitAdvance();
        for (;;) kernelTwin(a, b);
    }
}"""


@pytest.fixture(scope="module")
def two_busy() -> lab.Recording:
    """Two threads ask for a long compilation each, at the same moment."""
    wide = lab.wide(60)
    start, end = wide.source.index("    static int kernel"), wide.source.index("    public static void main")
    twin = wide.source[start:end].replace("kernel", "kernelTwin")
    flags = ("-XX:CICompilerCount=2", "-XX:-UseDynamicNumberOfCompilerThreads", *lab.compile_only("Wide::kernelTwin"))
    workload = replace(wide, source=wide.source[:end] + twin + BOTH_AT_ONCE).with_flags(*flags)
    return lab.record(lab.product(17), workload, at="PhaseIdealLoop::split_if_with_blocks", skip=3)


def rows(text: str) -> dict[int, str]:
    return {int(line.split()[0]): line for line in text.splitlines() if line[:1].isdigit()}


def test_the_crashed_thread_is_hs_errs(nest):
    report = nest.hs_err.read_text(errors="replace")
    thread = int(re.search(r"pid=\d+, tid=(\d+)", report)[1])
    compile_id = re.search(r"Current CompileTask:\nC2: *\d+ +(\d+)", report)[1]
    row = rows(lab.c2scope("threads", nest).stdout)[thread]
    assert row.split()[1:4] == ["C2", "crashed", compile_id]
    assert "loop optimisation" in row and row.endswith("Nest::kernel")
    assert len(nest.walk["nodes"]) <= int(row.split()[4]) <= nest.walk["unique"]


def test_before_the_crash_the_thread_is_only_busy(nest17):
    text = lab.c2scope("threads", nest17.gcore, *nest17.jdk.options).stdout
    assert rows(text)[nest17.stop["thread"]].split()[1:3] == ["C2", "busy"]
    assert "crashed" not in text


def test_an_osr_compilation_shows_its_bci():
    recording = lab.record(lab.product(17), lab.OSR, crash=True)
    assert f"Osr::main @ {recording.walk['entry_bci']}" in lab.c2scope("threads", recording).stdout


def test_idle_threads_are_those_that_the_kernel_names(product):
    idle = lab.java("Idle", "-XX:+TieredCompilation", "-XX:-UseDynamicNumberOfCompilerThreads")
    with lab.running(product, idle.with_flags(*lab.compile_only("None::none"))) as jvm:
        assert jvm.stdout.readline() == "started\n"
        listed = rows(lab.c2scope("threads", "--pid", jvm.pid, *product.options).stdout)
        refusal = lab.refusal("dump-loop", "--pid", jvm.pid, *product.options)
        names = lab.thread_names(jvm.pid)
    compilers = {thread: [name[:2], "idle"] for thread, name in names.items() if name[2:7] == " Comp"}
    assert {thread: row.split()[1:3] for thread, row in listed.items()} == compilers
    assert {compiler for compiler, _ in compilers.values()} == {"C1", "C2"}
    assert "no C2 compilation is running" in refusal


def test_several_busy_threads_are_listed_to_choose_from(two_busy):
    busy = {thread: row for thread, row in rows(lab.c2scope("threads", two_busy).stdout).items() if " busy " in row}
    assert sorted(row.split()[-1] for row in busy.values()) == ["Wide::kernel", "Wide::kernelTwin"]
    refusal = lab.refusal("dump-loop", two_busy)
    assert "--thread" in refusal and all(str(thread) in refusal for thread in busy)
    chosen = lab.c2scope("dump-loop", two_busy, "--thread", two_busy.stop["thread"]).stdout
    assert lab.loop_shape(chosen) == lab.loop_shape(two_busy.walk["loops"])


def test_a_debuggers_selected_thread_is_taken_if_it_compiles(two_busy):
    compiler, main = (select_thread(two_busy.stop[key]) for key in ("thread", "pid"))
    _, compiling, _, not_compiling = lab.gdb(two_busy, compiler, "c2-dump-loop", main, "c2-dump-loop")
    assert lab.loop_shape(compiling) == lab.loop_shape(two_busy.walk["loops"])
    assert "--thread" in not_compiling and not lab.loop_lines(not_compiling)
