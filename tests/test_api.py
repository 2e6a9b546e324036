"""The Python API: its stub, its answers, and the recipes in docs/scripting.md."""

import ast
import doctest
import inspect
import os
import re
import sys
import types
import typing
from pathlib import Path

import pytest

import c2scope
import lab
from helpers import CHECKOUT, crashes, snapshots, targets
from helpers.snapshots import KEPT

DOCS = (CHECKOUT / "docs/scripting.md").read_text()
STUB = ast.parse(Path(c2scope.__file__).with_suffix(".pyi").read_text())
CLASSES = {each.name: each for each in STUB.body if isinstance(each, ast.ClassDef)}
FUNCTIONS = {each.name: each for each in STUB.body if isinstance(each, ast.FunctionDef)}


def opened(recording):
    return c2scope.open(recording.core, debug_dir=recording.jdk.debug_dir)


def members(name):
    return {each.name: each for each in CLASSES[name].body if isinstance(each, ast.FunctionDef)}


def declared_parameters(function: ast.FunctionDef):
    """Those that Python makes of the stub's own `def`."""
    bare = ast.FunctionDef("f", function.args, [ast.Pass()], [], None, lineno=1)
    exec("from __future__ import annotations\n" + ast.unparse(bare), scope := {})
    return parameters_of(scope["f"])


def parameters_of(function):
    found = inspect.signature(function).parameters.values()
    return [(each.name, each.kind, each.default) for each in found if each.name != "self"]


def test_the_stub_declares_and_documents_exactly_what_there_is():
    assert set(c2scope.__all__) == set(dir(c2scope)) == {*CLASSES, *FUNCTIONS, "__version__"}
    for name, function in FUNCTIONS.items():
        assert ast.get_docstring(function) and declared_parameters(function) == parameters_of(getattr(c2scope, name))
    for name, declared in CLASSES.items():
        real = getattr(c2scope, name)
        assert ast.get_docstring(declared) and real.__module__ == "c2scope"
        assert [base.__name__ for base in real.__bases__] == ([base.id for base in declared.bases] or ["object"])
        public = {member for member in members(name) if not member.startswith("_")}
        assert public == {member for member in vars(real) if not member.startswith("_")}, name
        assert set(members(name)) <= set(vars(real)), name
        for member in public:
            stub, is_property = members(name)[member], inspect.isdatadescriptor(vars(real)[member])
            assert ast.get_docstring(stub) and bool(stub.decorator_list) == is_property, (name, member)
            assert is_property or declared_parameters(stub) == parameters_of(vars(real)[member]), (name, member)


def fits(value, hint):
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in inner)
    if origin is typing.Literal:
        return value in inner
    if origin is list:
        return isinstance(value, list) and all(fits(each, inner[0]) for each in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, tuple[inner]) for item in value.items())
    if origin is tuple:
        return isinstance(value, tuple) and all(fits(*pair) for pair in zip(value, inner, strict=True))
    return hint is typing.Any or type(value) is hint


def test_every_property_has_the_type_that_the_stub_declares(truth17, tmp_path):
    scope = {name: getattr(c2scope, name) for name in CLASSES} | {"Literal": typing.Literal, "Any": typing.Any}
    scope["_Provenance"] = typing.Literal["stored", "recomputed", "inferred"]
    wild = snapshots.edited(KEPT / "v1/loops.c2s", break_an_edge, tmp_path / "wild.c2s")
    files = [*KEPT.glob("v1/*.c2s"), wild, targets.pasted_dump(truth17, tmp_path / "dump.txt")]
    pending = []
    for target in map(c2scope.open, [*files, truth17.core]):
        pending += [target, target.explain(), *(each.verify() for each in target.compilations)]
    loops, signal = (c2scope.open(KEPT / f"v1/{name}.c2s").compilation() for name in ("loops", "signal"))
    pending += [loops.diff(signal), loops.recomputed(), c2scope.open(KEPT / "v2/recording.c2s").steps()]
    seen, answered = set(), set()
    while pending:
        thing = pending.pop()
        name = type(thing).__name__
        if isinstance(thing, list | tuple | dict):
            pending += thing.values() if isinstance(thing, dict) else thing
        elif name in CLASSES and thing not in seen:
            seen.add(thing)
            assert str(thing) and repr(thing)
            for member, stub in members(name).items():
                if stub.decorator_list:
                    try:
                        value = getattr(thing, member)
                    except c2scope.UnavailableError:
                        continue
                    assert fits(value, eval(ast.unparse(stub.returns), scope)), (name, member, value)
                    answered.add((name, member))
                    pending.append(value)
    assert answered == {(name, member) for name in CLASSES for member, it in members(name).items() if it.decorator_list}


def break_an_edge(model):
    graph = snapshots.compilation_in(model)["graph"]
    adds = [node for node in graph["nodes"] if graph["classes"][node["class"]]["name"] == "AddI"]
    adds[0]["inputs"][1], adds[1]["damage"] = {"Wild": 0xBAD0}, {"Unreadable": 16}


def test_damage_is_never_null_or_empty(tmp_path):
    compilation = c2scope.open(snapshots.edited(KEPT / "v1/loops.c2s", break_an_edge, tmp_path / "a.c2s")).compilation()
    [damaged] = [node for node in compilation if node.damage]
    with pytest.raises(c2scope.UnavailableError, match="unreadable"):
        _ = damaged.inputs
    edges = [edge for node in compilation if not node.damage for edge in node.inputs]
    assert [edge.address for edge in edges if isinstance(edge, c2scope.BadPointer)] == [0xBAD0]


def test_a_core_is_what_gdb_sees(nest17):
    target, walk = opened(nest17), nest17.walk
    compilation = target.compilation()
    assert (target.crash.message, target.crash.thread_id) == ("SIGSEGV", nest17.stop["thread"])
    assert target.crash.compilation == compilation and target.jvm.version == 17
    assert (str(compilation.method), compilation.thread.compile_id) == ("Nest::kernel", walk["compile_id"])
    for expected in walk["nodes"]:
        node = compilation[expected["idx"]]
        assert node == compilation.node(expected["address"]) and node.is_a(expected["class"])
        assert [each and each.idx for each in node.inputs] == expected["inputs"]
    shape = [(loop.nest, str(loop.head.idx), str(loop.tail.idx)) for loop in compilation.loops]
    assert shape == lab.loop_shape(walk["loops"])


def test_nodes_and_loops_print_as_the_vm_prints_them(truth17):
    compilation = opened(truth17).compilation()
    lines = [line.strip() for line in lab.node_lines(truth17.truth("nodes"))]
    assert [str(compilation[line.split()[0]]) for line in lines] == lines
    assert compilation.find(r"^\d+ +CountedLoop ") == compilation.of_class("CountedLoopNode")
    assert set(compilation.of_class("CountedLoop")) < set(compilation.of_class("Loop"))
    assert sorted(set(compilation)) == list(compilation) and len(set(compilation)) == len(compilation)
    inner = compilation.loops[-1]
    assert str(inner) in truth17.truth("loops") and compilation.loop(inner.head) == inner.head.loop == inner
    assert inner in inner.parent.children and all(node in inner.parent for node in inner.nodes)
    assert inner.head in inner.tail.dominators and inner.tail.dominators[-1] == compilation.root
    assert inner.head.dominates(inner.tail) and not inner.tail.dominates(inner.head)
    assert (compilation.provenance, compilation.recomputed().provenance) == ("stored", "recomputed")
    assert compilation.recomputed()[inner.head.idx] == inner.head


def test_the_api_answers_as_the_commands_do(tmp_path):
    file = KEPT / "v1/assert.c2s"
    with c2scope.open(file) as target:
        compilation = target.compilation()
    assert f"{target.explain()}\n" == lab.c2scope("explain", file).stdout
    assert target.explain().data == lab.result("explain", file)
    assert lab.c2scope("verify", file, status=1).stdout.endswith(f"\n{compilation.verify()}\n")
    assert compilation.picture("dot") == lab.c2scope("graph", file, "--format", "dot").stdout
    target.save(tmp_path / "saved.c2s", anonymize=True)
    anonymous = c2scope.open(tmp_path / "saved.c2s").compilation()
    assert anonymous.method != compilation.method and not compilation.diff(anonymous)
    assert anonymous.root != compilation.root and anonymous.root not in compilation


def test_errors_are_one_family(nest17, tmp_path):
    snapshot = snapshots.save(KEPT / "v1/loops.c2s", tmp_path / "saved.c2s")
    target = c2scope.open(snapshot)
    for error, attempt in [
        (c2scope.TargetError, lambda: c2scope.open(tmp_path / "missing")),
        (c2scope.DebugInfoError, lambda: c2scope.open(nest17.core, libjvm=lab.product(21).libjvm)),
        (c2scope.NotFoundError, lambda: target.compilation(thread=1)),
        (LookupError, lambda: target.compilation()[-1]),
        (ValueError, lambda: target.compilation().node("this")),
        (c2scope.UnavailableError, lambda: target.compilation().blocks),
        (c2scope.UsageError, lambda: target.save(snapshot)),
        (c2scope.UsageError, c2scope.current),
    ]:
        with pytest.raises(error) as raised:
            attempt()
        assert isinstance(raised.value, c2scope.Error)


def test_attach_reads_a_live_jvm():
    jdk = lab.product(17)
    with lab.frozen(jdk, lab.NEST, skip=lab.NEST_SKIP) as jvm:
        target = c2scope.attach(jvm.pid, debug_dir=[jdk.debug_dir])
    assert (target.origin, target.jvm.pid, target.crash) == ("process", jvm.pid, None)
    assert str(target.compilation().method) == "Nest::kernel" and target.compilation().of_class("CountedLoop")


@pytest.mark.parametrize(("debugger", "python"), [(lab.gdb, "python"), (lab.lldb, "script")], ids=["gdb", "lldb"])
def test_current_is_the_debuggers_target(debugger, python, nest17):
    script = "import c2scope; print(*c2scope.current().compilation().loops, sep=chr(10))"
    [answer] = debugger(nest17, f"{python} {script}")
    assert [(0, *shape[1:]) for shape in lab.loop_shape(nest17.walk["loops"])] == lab.loop_shape(answer)


def test_open_lets_other_threads_run(tmp_path):
    """The read from a pipe can end only if another thread gets to write."""
    os.mkfifo(tmp_path / "pipe")
    script = f"""if True:
        import c2scope, pathlib, threading
        read, pipe = c2scope.open, pathlib.Path({str(tmp_path / "pipe")!r})
        threading.Timer(0.2, pipe.write_text, [" 12  AddI  === _ 10 11  [[ 13 ]]\\n"]).start()
        print(read(pipe).compilation()[12].name)
    """
    assert lab.run([sys.executable, "-c", script], timeout=120).stdout == "AddI\n"


def test_the_shell_program_does_not_load_the_api():
    script = "import sys; before = set(sys.modules); import c2scope._shell; print(*sorted(set(sys.modules) - before))"
    assert lab.run([sys.executable, "-c", script]).stdout.split() == ["c2scope", "c2scope._core", "c2scope._shell"]


def recipe(name, *arguments):
    source = re.search(rf"```python\n# {name}\n(.*?)```", DOCS, re.DOTALL)[1]
    done = lab.run([sys.executable, "-c", source, *arguments])
    assert not done.stderr
    return done


def test_the_session_in_the_docs(tmp_path, monkeypatch):
    lab.c2scope("demo", cwd=tmp_path)
    monkeypatch.chdir(tmp_path)
    session = re.search(r"```pycon\n(.*?)```", DOCS, re.DOTALL)[1]
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "scripting.md", None, 0))
    assert outcome.attempted and not outcome.failed
    examples = re.findall(r"^\$ (.*)\n(.*\n)", DOCS, re.MULTILINE)
    assert examples and [(line, lab.run(["sh", "-c", line]).stdout) for line, _ in examples] == examples


@pytest.mark.debug_vm
def test_the_recipe_for_triage(nest17, tmp_path):
    crash = lab.known_crash("bad-dominance")
    for name, core in {"a": crash.core, "b": crash.core, "c": nest17.core, "d": nest17.gcore}.items():
        (tmp_path / name).symlink_to(core)
    (tmp_path / "e").write_text("notes")
    assert recipe("triage.py", tmp_path, nest17.jdk.debug_dir).stdout.splitlines() == [
        "2 assert(!had_error) failed in loop-verify: def-dominates-use",
        "1 SIGSEGV in loop-opts: no finding",
        "1 no crash",
        "1 not read: TargetError",
    ]


def test_the_recipe_for_a_pattern(truth17):
    lines = {line.split()[0]: line.split() for line in lab.node_lines(truth17.truth("nodes"))}
    before_traps = {lines[words[3]][3] for words in lines.values() if any("uncommon_trap" in word for word in words)}
    found = recipe("traps.py", truth17.core).stdout.splitlines()
    assert found and {line.split()[0] for line in found} <= before_traps
    assert all(re.fullmatch(r"\d+ \w+ in loop \d+ at Nest::\w+ @ bci:\d+ \(line \d+\)", line) for line in found)


def test_the_recipe_for_a_check(truth17):
    crash = lab.known_crash("bad-dominance")
    broken, healthy = recipe("check.py", crash.core), recipe("check.py", truth17.core)
    assert broken.returncode == 1 and broken.stdout.startswith(f"{crashes.bad_node(crash)} Phi at ")
    assert (healthy.returncode, healthy.stdout) == (0, "")
