"""What the tests of snapshots, pictures, JSON and the API share."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import lab

KEPT = Path(__file__).parent.parent / "snapshots"
HEADER = 20

SECRETS = {
    "heap": "secret-on-the-heap",
    "final field": "secret-in-a-final-field",
    "constant": "secret-in-a-constant",
    "property": "secret-in-a-property",
    "argument": "secret-in-an-argument",
    "path": "secret-in-a-path",
    "environment": "secret-in-the-environment",
}
HOSTILE_CLASS = "Payroll</script><img src=x onerror=alert(1)>]]>&amp\"'\\\n\x1bc"
HOSTILE_MEMBER = "Salary&lt\"'\\N\n*** \x1bc"


def shown(name: str) -> str:
    """A class's or method's name as c2scope writes it for people."""
    return name.replace("/", ".").replace("\n", "\\u000a").replace("\x1b", "\\u001b")


class WithSecretEnvironment(lab.Workload):
    @property
    def environment(self) -> dict[str, str]:
        return super().environment | {"TOKEN": SECRETS["environment"]}


def discreet(jdk: lab.Jdk) -> lab.Recording:
    """A crash in a JVM that holds all of SECRETS, while it compiles a method with hostile names."""
    flags = (lab.NO_OSR, *lab.compile_only("*::sum*", "*::deduct*"), "-XX:CompileCommand=dontinline,*::audit*")
    flags += (f"-Dtoken={SECRETS['property']}", f"-XX:LogFile=/{SECRETS['path']}", "-XX:+DebugNonSafepoints")
    flags += ("-XX:CompileThresholdScaling=0.1",)
    workload = WithSecretEnvironment("Discreet", lab.java("Discreet").source, flags, (SECRETS["argument"],))
    return lab.record(jdk, workload, crash=True)


def scheduled() -> lab.Recording:
    """A compilation that has its blocks."""
    return lab.record(lab.product(17), lab.NEST, at="PhaseChaitin::Register_Allocate", skip=1)


def result(*arguments: object, status: int | None = 0) -> dict:
    return json.loads(lab.c2scope(*arguments, "--json", status=status).stdout)["result"]


def save(target: object, path: Path, *options: str) -> Path:
    lab.c2scope("save", target, "-o", path, *options)
    return path


def unpacked(snapshot: Path) -> bytes:
    return subprocess.run([lab.tool("zstd"), "-dc", snapshot], capture_output=True, check=True).stdout


def edited(snapshot: Path, change: Callable[[dict], object], path: Path) -> Path:
    """A copy with another content, made as docs/snapshots.md describes the format."""
    model = json.loads(unpacked(snapshot))
    change(model)
    content = json.dumps(model).encode()
    zstd = [lab.tool("zstd"), "-c", f"--stream-size={len(content)}"]
    frame = subprocess.run(zstd, input=content, capture_output=True, check=True).stdout
    path.write_bytes(snapshot.read_bytes()[:HEADER] + frame)
    return path


def compilation_in(model: dict) -> dict:
    return next(thread["compilation"] for thread in model["threads"] if thread["compilation"])


def pasted_dump(recording: lab.Recording, path: Path) -> Path:
    """Some of the VM's own node lines, so that most of the graph is only mentioned, or not at all."""
    lines = [line for line in recording.truth("nodes").splitlines() if "===" in line]
    middle = next(at for at, line in enumerate(lines) if " CountedLoop " in line)
    path.write_text("\n".join(lines[max(0, middle - 20) : middle + 20]) + "\n")
    return path


def questions(target: object) -> list[list[str]]:
    """Every command that only reads, with arguments that fit this target."""
    done = lab.c2scope("find", target, "^(Phi|If|CastII)$", "--json", status=None)
    nodes = [str(node["idx"]) for node in json.loads(done.stdout).get("result", {}).get("nodes", [])] or ["0"]
    first, last = nodes[0], nodes[-1]
    lines = [
        *("threads", "explain", "verify --all", "dump-loop --body", "dump-loop --nodes", "inline", "blocks", "graph"),
        *(f"node {first} {last} --depth 2", f"bfs {last} --depth 3", "find Add", f"idom {first} {last}"),
        *("graph --format igv", "graph --format html", f"graph --format dot --node {last}"),
    ]
    return [line.split() for line in lines]
