"""Text as it really arrives gives the facts of the clean text."""

import gzip
import json
import random
import re
import subprocess
import textwrap

import pytest

import lab
from bench import reports
from helpers.explaining import explain, explain_text, on_text
from helpers.tickets import BAD_GRAPH, GDB_BACKTRACE, case, report


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines()).encode()


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-without-bom": lambda text: text.encode("utf-16-le"),
    "code-page": lambda text: b"Zeit: Mitteleurop\xe4ische \x93Sommerzeit\x94\n" + text.encode(),
    "collapsed": each_line(lambda line: " ".join(line.split())),
    "no-break-spaces": each_line(lambda line: line.replace("  ", " \xa0")),
    "quoted": each_line(lambda line: f"> > {line}"),
    "fenced": lambda text: f"It crashed, see #12 and C [1]:\n```text\n{text}\n```\nAny idea?\n".encode(),
    "coloured": each_line(lambda line: f"\x1b[0m\x1b[1;31m{line[:9]}\x1b[22m{line[9:]}\x1b[0m"),
    "kubernetes": each_line(lambda line: f"2025-03-14T09:26:53.589793238Z stderr F {line}"),
    "compose": each_line(lambda line: f"shop-1  | {line}"),
    "journal": each_line(lambda line: f"Mar 14 09:26:53 host java[4100]: {line}"),
    "jenkins": each_line(lambda line: f"[2025-03-14T09:26:53.589Z] [ERROR] {line}"),
    "buildkit": each_line(lambda line: f"#12 34.56 {line}"),
    "docker-json": each_line(lambda line: json.dumps({"log": line + "\n", "stream": "stdout"})),
    "interleaved": each_line(lambda line: f"{line}\nINFO [http-7] served /orders/12 in 3 ms (cache hit)"),
    "newest-first": lambda text: "\n".join([*reversed(text.splitlines()), ""]).encode(),
    "one-json-record": lambda text: json.dumps({"message": text}).encode() + b"\n",
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture(scope="module")
def samples(nest17):
    """Each text with its facts. One is all that a console shows of a real assert, its bad graph included."""
    texts = [nest17.hs_err.read_text(), lab.known_crash("bad-dominance").console, GDB_BACKTRACE]
    return [(text, explain_text(text)) for text in texts]


@pytest.mark.debug_vm
@pytest.mark.parametrize("form", FORMS)
def test_a_form_changes_no_fact(form, samples, tmp_path):
    for number, (text, _) in enumerate(samples):
        (tmp_path / f"{number}.txt").write_bytes(FORMS[form](text))
    read = [each["explanation"] for each in explain(tmp_path, "--each")["each"]]
    assert read == [facts for _, facts in samples]


@pytest.mark.parametrize("joint", [" ", "\\n", "#012"])
def test_lines_that_have_been_joined(joint):
    signal = report() + "# Compiler replay data is saved as:\n# /srv/replay_pid4100.log\n"
    check = report("Internal Error (loopopts.cpp:9)", "assert(n->is_CFG()) failed: pinned", body=False)
    for text in (signal, check, case("console-only").read_text(), case("known-bug").read_text()):
        assert explain_text(text.replace("\n", joint) + "\n") == explain_text(text)


def test_a_paste_that_has_lost_its_hashes_and_some_line_breaks():
    explained = explain(case("reshaped-paste"))
    assert explained["crash"]["failure"]["name"] == "EXCEPTION_ACCESS_VIOLATION"
    assert (explained["jvm"]["pid"], explained["blame"]) == (7100, "c2")
    assert [frame["module"] for frame in explained["crash"]["frames"]] == ["jvm.dll"]


def test_a_long_log_with_its_newest_line_first_is_refused_with_the_cause(tmp_path):
    (tmp_path / "log").write_bytes((b"x" * 999 + b"\n") * 17_000 + FORMS["newest-first"](report()))
    assert "tac" in lab.refusal("explain", tmp_path / "log")


def test_lines_that_a_mail_program_has_wrapped():
    text = report(
        "Internal Error (loopopts.cpp:9)",
        "assert(n->is_CFG() || n->in(0) == nullptr || n->in(0)->is_CFG() || n->is_Proj()) failed: pinned",
    )
    wrapped = "\n".join(
        textwrap.fill(line, 72, break_long_words=False, break_on_hyphens=False) for line in text.splitlines()
    )
    clean, read = explain_text(text), explain_text(wrapped)
    for key in ("summary", "exclude", "narrower_flag"):
        assert read[key] == clean[key]
    assert read["crash"]["failure"] == clean["crash"]["failure"]


def test_several_crashes_in_one_log_stay_apart():
    other = report(task="C2: 5 6 4 a.B::c (1 bytes)").replace("4117", "5117").replace("4100", "5100")
    log = "starting\n" + BAD_GRAPH + report() + "restarting\n" + other
    survey = explain_text(log)
    assert [each["explanation"] for each in survey["each"]] == [explain_text(BAD_GRAPH + report()), explain_text(other)]
    assert survey["groups"][0]["count"] == 2
    assert "2 crashes" in on_text(log, "node", 90, status=2).stderr
    assert "CastII" in on_text(log, "node", 90, "--thread", 4117).stdout


def test_the_consoles_copy_and_the_file_are_one_crash_but_a_restart_is_another():
    console = report(body=False) + "# Compiler replay data is saved as:\n# /srv/replay_pid4100.log\n"
    both = explain_text(console + report())
    assert both["replay"]["file"] == "/srv/replay_pid4100.log" and "Cart$Line::total" in both["summary"]
    assert explain_text(console * 3)["groups"][0]["count"] == 3


def test_a_ticket_may_quote_a_part_ahead_of_the_whole():
    quoted = report()[report().index("Current thread") : report().index("Stack:")]
    title = "A fatal error has been detected by the Java Runtime Environment: SIGSEGV (0xb) at pc=0x00007f10\n"
    assert explain_text(title + quoted + report()) == explain_text(report())


def test_a_file_cut_anywhere_says_nothing_false(nest17, tmp_path):
    text = nest17.hs_err.read_text()
    whole = explain(nest17.hs_err)
    ends = [*range(70, text.index("siginfo"), 13), *range(text.index("[Global flags]"), text.index("Logging:"), 97)]
    for end in ends:
        (tmp_path / f"{end}.log").write_text(text[:end])
    read = explain(tmp_path, "--each")["each"]
    assert read
    for each in read:
        part, source = each["explanation"], each["source"]
        assert part["blame"] in ("c2", "unknown") and part["exclude"] in (None, whole["exclude"]), source
        assert all(part["jvm"][key] in (None, whole["jvm"][key]) for key in ("release", "platform", "pid")), source
        assert part["crash"]["thread"] in (None, whole["crash"]["thread"]), source
        assert part["core"] in (None, whole["core"]) or "may be cut" in part["caveats"][0], source
        assert {f["function"] for f in part["crash"]["frames"]} <= {f["function"] for f in whole["crash"]["frames"]}


def test_shuffled_and_damaged_text_never_breaks_the_reader(tmp_path):
    dice = random.Random(6)
    lines = (
        BAD_GRAPH + GDB_BACKTRACE + report() + "Loop: N0/N0\n  Loop: N40/N80 body={ 70 }\nidom[0]: 5 If\nn: 80 Region\n"
    ).splitlines()
    for number in range(150):
        chosen = dice.sample(lines, 40)
        damaged = [re.sub(r"\d+", lambda m: dice.choice([m[0], m[0], "80", "9" * 30, "é"]), line) for line in chosen]
        (tmp_path / f"{number}.log").write_text("\n".join(line[: dice.randrange(400)] for line in damaged))
    assert len(explain(tmp_path, "--each")["each"]) >= 150


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"Dear team,\nit crashed.\n", "no crash"), (bytes(range(256)) * 9, "or text")],
)
def test_what_is_no_report_is_refused_with_the_cause(content, cause, tmp_path):
    (tmp_path / "file").write_bytes(content)
    assert cause in lab.refusal("explain", tmp_path / "file")


def test_a_name_from_the_text_stays_text_in_the_terminal_and_the_shell():
    screen = on_text(report(task="C2: 5 6 4 a.B$`id`'\\u001b::c (1 bytes)")).stdout
    word = next(line for line in screen.splitlines() if "dontinline," in line)
    assert "\x1b" not in screen
    assert lab.run(["sh", "-c", f"echo {word}"]).stdout.endswith(" -XX:CompileCommand=dontinline,a.B$`id`'*::c\n")


def test_an_endless_line_is_not_kept_in_memory():
    process = subprocess.Popen([lab.tool("c2scope"), "explain", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    for _ in range(300):
        process.stdin.write(b"x" * (1 << 20))
    process.stdin.write(b"\n" + report().encode())
    process.stdin.flush()
    with open(f"/proc/{process.pid}/status") as status:
        peak = int(re.search(r"VmHWM:\s+(\d+) kB", status.read())[1])
    assert b"Cart$Line::total" in process.communicate()[0] and peak < 100_000


def test_the_benchmarks_inputs_hold_the_crashes_that_they_should(nest17, tmp_path):
    assert explain(reports.long_log(nest17.hs_err, tmp_path / "log", size=1 << 20)) == explain(nest17.hs_err)
    survey = explain(reports.many_reports(nest17.hs_err, tmp_path / "many", 5))
    assert [group["count"] for group in survey["groups"]] == [5]
