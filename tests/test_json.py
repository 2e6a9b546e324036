"""Every command's `--json`, errors included, against the schema that `c2scope schema` prints."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

import lab
from helpers import targets
from helpers.snapshots import KEPT
from helpers.tickets import case


@pytest.fixture(scope="module")
def schema():
    schema = json.loads(lab.c2scope("schema").stdout)
    Draft202012Validator.check_schema(schema)
    return schema


def numbers(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from numbers(each)
    elif type(value) is int:
        yield value


def valid(schema, output):
    """The commands that answered in these lines, with None for an error."""
    lines = [json.loads(line) for line in output.splitlines()]
    assert lines
    for line in lines:
        # Trying only the alternative that can fit spares the validator a walk for each of the others.
        fitting = [each for each in schema["oneOf"] if each.get("title") == line.get("command")]
        Draft202012Validator(schema | {"oneOf": fitting}).validate(line)
        assert all(abs(number) < 2**53 for number in numbers(line))
    return {line.get("command") for line in lines}


def ask(schema, *arguments, **options):
    done = lab.c2scope(*arguments, "--json", status=None, **options)
    answered = valid(schema, done.stdout)
    assert (done.returncode == 2) == (None in answered), arguments
    return answered


def test_every_command_meets_the_schema(schema, truth17, nest17, tmp_path):
    answered = set()
    kept = [KEPT / f"v1/{name}.c2s" for name in ("assert", "blocks", "report")]
    for target in [*kept, nest17, targets.pasted_dump(truth17, tmp_path / "dump.txt")]:
        for command, *arguments in targets.questions(target):
            answered |= ask(schema, command, target, *arguments)
    for arguments in [
        ("node", nest17, "0", "--fields"),
        ("explain", KEPT / "v1"),
        *(("explain", case(name)) for name in ("known-bug", "memory")),
        ("diff", KEPT / "v1/loops.c2s", KEPT / "v1/signal.c2s"),
        ("save", nest17, "-o", "saved.c2s"),
        ("graph", "saved.c2s", "-o", "graph.json"),
        *((command, KEPT / "v2/recording.c2s") for command in ("steps", "explain", "diff")),
        ("node", KEPT / "v2/recording.c2s", "0", "--history"),
        *(line.split() for line in ("demo", "schema", "init gdb", "completions bash")),
    ]:
        assert ask(schema, *arguments, cwd=tmp_path) == {arguments[0]}
        answered.add(arguments[0])
    assert valid(schema, (tmp_path / "graph.json").read_text()) == {"graph"}

    answered |= valid(schema, lab.c2scope("workaround", "--json", "--", "false", status=1).stdout)
    answered |= valid(schema, lab.c2scope("record", "--json", "-o", tmp_path / "run.c2s", "--", "true").stderr)
    jdk = nest17.jdk
    with lab.frozen(jdk, lab.NEST, skip=lab.NEST_SKIP) as jvm:
        answered |= ask(schema, "monitor", "--pid", jvm.pid, *jdk.options, "--duration", 1, "--patience", 0.2)
        live = ["watch 0 in(1)", "break-new 9999", "break-phase matching", "diff", "diff"]
        for answer in lab.gdb(["-p", jvm.pid], *(f"c2-{line} --json" for line in live), jdk=jdk):
            answered |= valid(schema, "\n".join(re.findall(r"^\{.*", answer, re.MULTILINE)))
    assert answered == {each.get("title") for each in schema["oneOf"]}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("", "usage"),
        ("frobnicate", "usage"),
        ("node", "usage"),
        ("node v1/loops.c2s 0 --depth many", "usage"),
        ("node v1/loops.c2s 99999", "not_found"),
        ("blocks v1/loops.c2s", "unavailable"),
        ("threads missing", "target"),
    ],
)
def test_an_error_is_json_too(schema, line, kind):
    done = lab.c2scope(*line.split(), "--json", status=2, cwd=KEPT)
    Draft202012Validator(schema).validate(answer := json.loads(done.stdout))
    assert answer["error"]["kind"] == kind and not done.stderr


def test_the_schema_refuses_what_is_wrong(schema):
    output = lab.c2scope("find", KEPT / "v1/assert.c2s", "^Root$", "--json").stdout
    validator = Draft202012Validator(schema)
    assert validator.is_valid(json.loads(output))
    for right, wrong in [('"version":1', '"version":2'), ('"idx":0', '"idx":"0"'), ('"find"', '"threads"')]:
        assert not validator.is_valid(json.loads(output.replace(right, wrong)))


def test_addresses_and_long_bounds_survive_jq(nest17):
    output = lab.c2scope("graph", nest17, "--format", "json").stdout
    through_jq = json.loads(lab.run([lab.tool("jq"), "."], input=output).stdout)
    assert through_jq == json.loads(output)
    nodes = through_jq["result"]["nodes"]
    assert {node["address"] for node in nest17.walk["nodes"]} <= {int(node["address"], 16) for node in nodes}
    assert 2**63 - 1 in {int(node["type"].get("hi", 0)) for node in nodes}
