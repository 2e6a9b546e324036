"""Takes the examples out of the README and docs/, and runs them.

test_api.py runs those of scripting.md. test_replay_to_line.py runs replay-to-line.md and the session in debuggers.md.
"""

import os
import re
import shlex
import textwrap
from contextlib import ExitStack
from pathlib import Path

import pytest

import corpus
import lab
from helpers import CHECKOUT, phases, tickets

PAGES = {
    path.name: path
    for path in [CHECKOUT / "README.md", CHECKOUT / "CONTRIBUTING.md", *sorted(CHECKOUT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
OURS = re.compile(r"c2scope |\.c2s")
# Addresses, process and thread ids, JDK versions, measures, the number of checks, and lines of HotSpot's source.
VARIES = re.compile(
    r"0x[0-9a-f]+|(?<=pid)\d+|(?<=pid )\d+|(?<=thread )\d+|^\d+(?= +C2)|\d+\.\d[^\s,]*|\d+ KB|pp:\d+"
    r"|\d+ checks passed(?:, \d+ skipped)?"
)
# After unrolling and vectorisation, the indices and the number of blocks depend on the processor.
NUMBERS = re.compile(r"(?:[BN]?\d[\d.]* *)+")


def text(page: str) -> str:
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page: str, language: str) -> list[str]:
    return [body for kind, body in BLOCK.findall(text(page)) if kind == language]


def prose(page: str) -> str:
    return BLOCK.sub("", text(page))


def steps(page: str, prompt: str) -> list[tuple[str, str]]:
    """Each command after the prompt, with the output that the page shows."""
    return re.findall(rf"^{re.escape(prompt)} (.*)\n((?:(?!\$ |\(gdb\) |```).*\n)*)", text(page), re.M)


def assert_as_shown(shown: str, answer: str, any_numbers: bool = False) -> None:
    """Line for line. A page may leave out the first one, and cuts others with `…`."""

    def plain(lines: str) -> list[str]:
        masked = [VARIES.sub("0", line.rstrip()) for line in lines.splitlines()]
        return [re.sub(r"(?<=\S)\s+", " ", NUMBERS.sub("0", line) if any_numbers else line) for line in masked]

    lines = (r"(?:.*\n)*" if line == "…" else re.escape(line).replace("…", ".*") + "\n" for line in plain(shown))
    assert re.fullmatch(r"(?:# JDK .*\n)?" + "".join(lines), "\n".join([*plain(answer), ""])), answer


def shell_examples() -> list:
    found = []
    for page in PAGES.keys() - {"scripting.md", "replay-to-line.md"}:
        bare = [(line, "") for block in blocks(page, "sh") for line in block.splitlines()]
        found += [(page, command, shown) for command, shown in steps(page, "$") + bare if OURS.search(command)]
    return [pytest.param(*example, id=f"{example[0]}: {example[1]}") for example in sorted(found)]


def provide(name: str, path: Path, page: str, request) -> None:
    """Make the file that a page means by this name."""
    nest, crash = lab.record_nest(lab.product(17)), lab.known_crash("bad-dominance")
    match name:
        case "core" if page == "crash-to-cause.md":
            path.symlink_to(corpus.crash("conda21.0.0", "TestNodeSunkFromPreLoop").core)
        case "core":
            path.symlink_to((lab.known_crash("found-sfpt") if page == "checks.md" else nest).core)
        case "igvn.core" | "late.core":
            path.symlink_to(phases.stop(17, "IGVN" if name == "igvn.core" else "code emission").core)
        case "cut.core":
            os.truncate(nest.copy_core(path).path, nest.core.stat().st_size - 100_000_000)
        case "demo.c2s":
            lab.c2scope("demo", cwd=path.parent)
        case "crash.c2s":
            lab.c2scope("save", nest, "-o", path)
        case "before.c2s" | "after.c2s":
            path.symlink_to(request.getfixturevalue("unrolling")[0] / name)
        case "hs_err_pid4100.log" | "dumps.txt" if page != "reports.md":
            path.symlink_to(tickets.case("thread-dump" if name == "dumps.txt" else "known-bug"))
        case "hs_err_pid4100.log" | "shop-1":
            path.symlink_to(nest.hs_err)
        case "ticket.txt":
            path.write_text(crash.console)
        case "crashes":
            path.mkdir()
            for recording in (nest, lab.record_nest(lab.product(21)), lab.record_nest(lab.product(25)), crash):
                (path / recording.hs_err.name).write_bytes(recording.hs_err.read_bytes())
        case "customer-root" | "jdk-17":
            path.symlink_to(nest.jdk.root if name == "customer-root" else nest.jdk.home)


@pytest.mark.debug_vm
@pytest.mark.parametrize(("page", "command", "shown"), shell_examples())
def test_in_a_shell(page, command, shown, tmp_path, request):
    jdk = lab.product(17)
    for name in {Path(word).parts[0] for word in shlex.split(command) if Path(word).parts}:
        provide(name, tmp_path / name, page, request)
    # The lab's JDK is not installed, so its DWARF has to be named. A pod's log is a file here.
    setting = f'c2scope() {{ command c2scope "$@" {shlex.join(jdk.options)}; }}; kubectl() {{ cat "$2"; }}'
    env = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(lab.ROOT.parent)}
    with ExitStack() as stack:
        if "$PID" in command:
            jvm = stack.enter_context(lab.running(jdk, lab.java("Idle")))
            assert jvm.stdout.readline() == "started\n"
            env["PID"] = str(jvm.pid)
            # This JVM compiles nothing: test_monitor.py has the one that grows.
            shown = re.sub(r"(?s)(?<=METHOD\n).*", "…\n", shown)
        done = lab.run(["bash", "-o", "pipefail", "-c", f"{setting}\n{command}"], env, cwd=tmp_path)
    status = 2 if shown.startswith("c2scope: ") else 1 if " verify " in command and "\n*** " in shown else 0
    assert done.returncode == status, done.stdout + done.stderr
    # gdb's cores have their parts in another order than the kernel's, and so lose others.
    if shown and ("cut.core" not in command or lab.kernel_writes_cores()):
        assert_as_shown(shown, done.stdout + done.stderr, any_numbers=bool(re.search("late.core|after.c2s", command)))


def test_the_readme_in_gdb(nest17):
    [(command, shown)] = steps("README.md", "(gdb)")
    assert_as_shown(shown, lab.gdb(nest17, command)[0])


def debug_calls() -> list[str]:
    """The right column of the table in commands.md, for a stop in `do_unroll(loop, old_new, …)`."""
    table = prose("commands.md").partition("| in HotSpot |")[2].partition("\n\n")[0]
    names = {"n": "loop->head()", "m": "loop->tail()", "a": "591", "b": "loop->head()", "list": "loop->_body"}
    calls = [re.sub(r"(?<= )\w+", lambda word: names.get(word[0], word[0]), c) for c in re.findall("`(c2-.*?)`", table)]
    # Old nodes and blocks come with matching.
    return [call for call in calls if not re.search(r" o\d|c2-blocks", call)]


@pytest.fixture(scope="module")
def unrolling(tmp_path_factory) -> tuple[Path, dict[str, str]]:
    """The conditions of debuggers.md stop a JVM in `do_unroll`, where other pages go on. Gives each answer."""
    folder, jdk = tmp_path_factory.mktemp("unrolling"), lab.product(17)
    [conditions] = blocks("debuggers.md", "gdb")
    commands = [*conditions.splitlines(), *debug_calls(), "delete", "c2-save -o before.c2s --keep-constants"]
    commands += [
        *(command for command, _ in steps("pictures.md", "(gdb)")),
        "c2-save -o after.c2s --keep-constants",
        "kill",
    ]
    answers = lab.gdb(["--args", *lab.NEST.command(jdk)], *commands, jdk=jdk, dwarf=True, cwd=folder)
    return folder, dict(zip(commands, answers, strict=True))


def test_the_conditions_in_gdb(unrolling):
    _, answers = unrolling
    assert re.search(r"hit Breakpoint 1, .*do_unroll", answers["run"])
    assert [answer for command, answer in answers.items() if command.startswith("watch") and "watchpoint" in answer]


def test_the_debug_calls_in_gdb(unrolling):
    _, answers = unrolling
    assert len(debug_calls()) > 15
    for call in debug_calls():
        assert re.match(r"# (JDK|c2-break-new)", answers[call]), f"{call}\n{answers[call]}"


def test_the_sequence_for_igv(unrolling):
    folder, _ = unrolling
    found = re.findall(r'<group|(?<=<graph name=")[^"]*', (folder / "steps.xml").read_text())
    assert found == ["<group", *re.findall(r'--name "(.*)"', text("pictures.md"))]


def test_the_condition_in_lldb(tmp_path):
    jdk, [block] = lab.product(17), blocks("debuggers.md", "lldb")
    commands = [*block.splitlines(), "c2-threads", "process kill"]
    *_, stop, threads, _ = lab.lldb(["--", *lab.NEST.command(jdk)], *commands, jdk=jdk, cwd=tmp_path)
    assert "stop reason = breakpoint 1" in stop and "Nest::kernel" in threads


def test_python_blocks():
    recipes = (CHECKOUT / "tests/test_api.py").read_text()
    for page in PAGES:
        for block in blocks(page, "python"):
            if page == "scripting.md":
                assert f'recipe("{block.split()[1]}"' in recipes
                continue
            if page == "CONTRIBUTING.md":
                assert textwrap.dedent(block) in (CHECKOUT / "tests/test_verify_damage.py").read_text()
                continue
            exec(block, scope := {})
            for name in scope:
                if name.startswith("test_"):
                    scope[name]()


def test_the_commands_and_options_are_those_of_the_program():
    summary = lab.c2scope("--help").stdout
    in_shell = set(re.findall(r"^  ([a-z][a-z-]+)  ", summary, re.M)) - {"help"}
    helps = {name: lab.c2scope(name, "--help").stdout for name in in_shell}
    live = re.findall(r"c2-([a-z-]+)", summary)
    helps |= dict(zip(live, lab.gdb(None, *(f"help c2-{name}" for name in live)), strict=True))
    options = {name: set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", usage, re.M)) for name, usage in helps.items()}

    index = prose("commands.md").partition("\n## ")[0]
    assert set(re.findall(r"^\| \[?`([a-z-]+)`", index, re.M)) == set(helps)
    spans = [(page, span) for page in PAGES for span in re.findall(r"`([^`]+)`", prose(page))]
    assert set().union(*options.values()) <= {word for _, span in spans for word in re.findall(r"--[a-z-]+", span)}
    for page, span in spans:
        if call := re.search(r"(?:^|\| )(?:c2scope |c2-(?!out-of-memory|bailout))([a-z][a-z-]*)", span):
            assert call[1] in helps, f"{page}: {span}"
        name = call[1] if call else span.split()[0]
        if name in helps:
            assert set(re.findall(r"--[a-z-]+", span)) <= options[name], f"{page}: {span}"


def anchors(page: str) -> set[str]:
    """As GitHub makes them."""
    titles = re.findall("^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target.name), f"{file}#{anchor}"
