"""The inlined calls, source lines and variables of the failing frames, against gdb's own."""

import json

import pytest

import lab

GDB_FRAMES = (
    "python import json; from lab.ingdb import vm; "
    "print(json.dumps([[f.name(), f.find_sal().line, f.type() == gdb.INLINE_FRAME] for f in vm.frames()]))"
)


def failing_frames(recording):
    return json.loads(lab.c2scope("explain", recording, "--json").stdout)["result"]["crash"]["frames"]


def test_lines_and_inlined_calls_of_optimised_code_are_gdbs(nest17):
    def from_the_driver(frames):
        start = next(at for at, frame in enumerate(frames) if "build_and_optimize" in (frame[0] or ""))
        end = next(at for at, frame in enumerate(frames) if "invoke_compiler_on_method" in (frame[0] or ""))
        return [(name.partition("(")[0], line, inlined) for name, line, inlined in frames[start:end]]

    (answer,) = lab.gdb(nest17, GDB_FRAMES, dwarf=True, env={"PYTHONPATH": lab.TESTS})
    ours = from_the_driver([(frame["function"], frame["line"], frame["inlined"]) for frame in failing_frames(nest17)])
    assert ours == from_the_driver(json.loads(answer))
    assert any(inlined for _, _, inlined in ours)


@pytest.mark.parametrize("name", ["n", "early", "LCA"])
def test_variables_are_the_nodes_of_the_vms_own_report(name):
    crash = lab.known_crash("bad-dominance")
    label = {"n": "n: ", "early": "early(n): ", "LCA": "LCA: "}[name]
    reported = next(line for line in crash.console.splitlines() if line.startswith(label))[len(label) :].split()[0]
    variables = {each["name"]: each for each in failing_frames(crash)[0]["variables"]}
    assert int(reported) in variables[name].values()
