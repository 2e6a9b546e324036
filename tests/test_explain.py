"""`explain` on real crashes, and its advice tried on real JVMs."""

import re
import shlex
import shutil

import pytest

import lab
from helpers import crashes, snapshots, tickets
from helpers.crashes import PROGRAM
from helpers.explaining import explain, explain_text, functions, line_with, pasted
from helpers.marks import long_except

# Each program, and whom `explain` may blame for its crash.
NOT_C2S = {
    "runtime": (PROGRAM.with_flags("-Xint").with_args("runtime"), {"runtime"}),
    "compiled": (
        PROGRAM.with_flags(*lab.compile_only("*::peek")).with_args("compiled"),
        {"compiled-java", "generated-code"},
    ),
    "heap": (PROGRAM.with_flags("-XX:+CrashOnOutOfMemoryError").with_args("heap"), {"out-of-memory"}),
    "kill": (PROGRAM.with_args("kill"), {"sent-by-kill"}),
    "c1": (
        crashes.over_limit(
            "*::again", "-XX:+TieredCompilation", "-XX:TieredStopAtLevel=1", "-XX:CompileCommand=MemLimit,*::*,1k~crash"
        ),
        {"c1"},
    ),
}


def shared_facts(explained):
    """What both a core and an hs_err file hold."""
    crash, thread = explained["crash"], explained["thread"]
    facts = {key: explained[key] for key in ("jvm", "exclude", "replay")}
    facts |= {"failure": crash["failure"], "id": crash["thread"]}
    if thread:
        task = thread["task"]
        facts |= {"compiler": thread["compiler"], "task": task | {"method": task["method"] | {"signature": None}}}
    return facts


def assert_agreement(recording):
    core, text = explain(recording), explain(recording.hs_err)
    assert shared_facts(core) == shared_facts(text)
    # The VM of 11 prints no stack from a pc of 0.
    if text["blame"] == "c2" and any(functions(text)):
        assert core["thread"]["compilation"]["phase"] == text["thread"]["compilation"]["phase"]
        in_vm = [
            [f["offset"] for f in each["crash"]["frames"] if f["module"] == "libjvm.so" and not f["inlined"]]
            for each in (core, text)
        ]
        # After a failed check, the first is another instruction of the same function.
        assert set(in_vm[1][1:]) <= set(in_vm[0])
        assert next(filter(None, functions(core))) == next(filter(None, functions(text)))
    return core, text


def test_a_signal_is_told_from_the_abort_that_follows(nest):
    core, _ = assert_agreement(nest)
    assert core["crash"]["failure"] == {"kind": "signal", "name": "SIGSEGV", "fault_address": "0x0"}
    assert (core["blame"], core["crash"]["thread"]) == ("c2", nest.stop["thread"])
    assert core["jvm"]["flags"] == {"TieredCompilation": "false", "UseG1GC": "true"}
    assert core["replay"]["file"] == nest.replay.name


def test_a_known_crash_fits_one_screen_and_names_its_node(known_crash):
    core, _ = assert_agreement(known_crash)
    screen = lab.c2scope("explain", known_crash).stdout
    assert len(screen.splitlines()) <= 40
    assert crashes.failed_assert(known_crash) in screen.splitlines()[0]
    assert core["suspects"] and "\n*** " in screen


def test_a_snapshot_gives_the_screen_of_its_core(nest17, tmp_path):
    snapshot = snapshots.save(nest17, tmp_path / "crash.c2s", "--keep-constants")
    assert lab.c2scope("explain", snapshot).stdout == lab.c2scope("explain", nest17).stdout


def test_a_snapshot_of_a_report_keeps_no_path(known_crash, tmp_path):
    console = known_crash.folder / "vm.out"
    assert str(known_crash.replay) in lab.c2scope("explain", console).stdout
    snapshot = snapshots.save(console, tmp_path / "crash.c2s")
    assert known_crash.folder.name not in snapshots.unpacked(snapshot).decode()
    assert "REPLAY_FILE" in lab.c2scope("explain", snapshot).stdout


def assert_blames_nothing(explained, kind):
    assert explained["blame"] in NOT_C2S[kind][1]
    assert explained["summary"].startswith("This is not a crash of C2")
    assert [explained[key] for key in ("narrower_flag", "replay", "verdict")] == [None] * 3
    assert explained["next_steps"] and (kind in ("c1", "compiled") or explained["exclude"] is None)


@pytest.mark.parametrize("kind", NOT_C2S)
def test_a_crash_that_is_not_c2s_blames_nothing(kind):
    assert_blames_nothing(explain(crashes.hs_err_of(lab.product(25), NOT_C2S[kind][0])), kind)


@pytest.mark.long
@pytest.mark.parametrize("kind", NOT_C2S)
def test_the_core_of_a_crash_that_is_not_c2s_blames_nothing(kind):
    core, _ = assert_agreement(lab.record_crash(lab.product(25), NOT_C2S[kind][0]))
    assert_blames_nothing(core, kind)


def test_a_jvm_that_has_not_crashed_is_said_not_to_have(nest17):
    explained = explain(nest17.gcore, *nest17.jdk.options)
    assert (explained["crash"], explained["blame"], explained["replay"]) == (None, None, None)
    assert "Nest::kernel" in explained["summary"]


@pytest.mark.long
def test_the_stress_seed_and_the_flags_that_were_set_go_into_the_replay():
    flags = ("-XX:+StressIGVN", "-XX:LoopUnrollLimit=17", "-XX:MaxInlineLevel=3", "-XX:ReplayDataFile=my %p.txt")
    recording = lab.record_crash(lab.product(25), crashes.over_limit("*::again", *flags))
    core = explain(recording)
    seed = re.search(r"StressSeed += (\d+)", recording.hs_err.read_text())[1]
    assert core["replay"]["stress_seed"] == seed
    assert {*flags[:3], f"-XX:StressSeed={seed}"} <= set(shlex.split(core["replay"]["command"]))
    assert (recording.folder / core["replay"]["file"]).exists()
    assert_agreement(recording)


def test_the_exclude_command_lets_a_known_crash_finish(known_crash, tmp_path):
    exclude = line_with("exclude,", lab.c2scope("explain", known_crash).stdout)
    workload = known_crash.workload.with_flags("-XX:-CreateCoredumpOnCrash")
    done = pasted(workload.command(known_crash.jdk), exclude, cwd=tmp_path, env=workload.environment)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    "pattern", ["Crashes$Inner::<init>", "Crashes$Inner::again", "Crashes::größe", "Crashes::合計*"]
)
def test_the_exclude_command_matches_awkward_names(pattern, tmp_path):
    crashing = crashes.over_limit(pattern)
    exclude = line_with("MaxNodeLimit", lab.c2scope("explain", crashes.hs_err_of(lab.product(25), crashing)).stdout)
    assert "finished" in pasted(crashing.command(lab.product(25)), exclude, cwd=tmp_path).stdout
    watched = PROGRAM.with_flags(*lab.compile_only(pattern), "-XX:+PrintCompilation")
    compiled = pasted(watched.command(lab.product(11)), exclude, cwd=tmp_path).stdout
    started, skipped = (len(re.findall(rf"(?m)Crashes\S*::.*{end}", compiled)) for end in (r"bytes\)$", "SKIPPED"))
    assert "finished" in compiled and started == skipped > 0


def replay(recording, folder):
    shutil.copy(recording.replay, folder)
    command = line_with("ReplayCompiles", lab.c2scope("explain", recording).stdout)
    environment = recording.workload.environment | {"CLASSPATH": str(recording.workload.classes)}
    environment |= {"PATH": f"{recording.jdk.java.parent}:/usr/bin:/bin"}
    return lab.run(["sh", "-c", f"ulimit -c 0; {command}"], cwd=folder, env=environment)


@pytest.mark.debug_vm
@pytest.mark.parametrize("name", long_except(["is-loop"], lab.KNOWN_CRASHES))
def test_the_replay_command_reproduces_the_crash(name, tmp_path):
    recording = lab.known_crash(name)
    assert crashes.failed_assert(recording) in replay(recording, tmp_path).stdout


def test_it_is_known_which_builds_can_replay(nest, tmp_path):
    done = replay(nest, tmp_path)
    assert explain(nest)["replay"]["needs_debug_build"] == ("only in debug version" in done.stderr)
    assert (done.returncode == 0) == (nest.jdk.version >= 21), done.stdout + done.stderr


def test_every_narrower_flag_is_one_that_product_builds_take(product):
    starts = [
        "SuperWord::output",
        "PhaseIdealLoop::loop_predication_impl",
        "PhaseIdealLoop::do_unswitching",
        "PhaseIdealLoop::partial_peel",
        "PhaseIdealLoop::conditional_move",
        "PhaseIdealLoop::do_split_if",
        "PhaseIdealLoop::do_range_check",
        "PhaseIdealLoop::do_unroll",
        "IdealLoopTree::reassociate_invariants",
        "PhaseIdealLoop::intrinsify_fill",
        "LoopNode::verify_strip_mined",
        "ConnectionGraph::compute_escape",
        "PhaseMacroExpand::eliminate_allocate_node",
        "PhaseMacroExpand::eliminate_locking_node",
        "Compile::inline_boxing_calls",
        "PhaseStringOpts::replace_string_concat",
        "PhaseBlockLayout::find_edges",
        "Scheduling::DoScheduling",
    ]
    log = "".join(tickets.report(frames=[f"V  [libjvm.so+0x1000]  {start}()+0x10"]) for start in starts)
    flags = {each["explanation"]["narrower_flag"] for each in explain_text(log)["each"]}
    assert len(flags - {None}) == len(starts)
    done = lab.run([product.java, *flags, "-version"])
    assert done.returncode == 0 and "Ignoring" not in done.stdout + done.stderr, done.stderr


def test_explain_is_the_same_in_gdb(nest17):
    assert lab.gdb(nest17, "c2-explain")[0].endswith(lab.c2scope("explain", nest17).stdout)
