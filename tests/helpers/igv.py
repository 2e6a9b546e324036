"""IGV's own parser and scheduler, compiled from the JDK's source."""

import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import lab

READER = Path(__file__).with_name("ReadWithIgv.java")

# All that the scheduler uses of NetBeans.
STAND_INS = {
    "org/openide/ErrorManager.java": """package org.openide;
        public class ErrorManager {
            public static final int WARNING = 0, INFORMATIONAL = 1;
            public static ErrorManager getDefault() { return new ErrorManager(); }
            public void log(int severity, String text) { System.err.println(text); }
        }""",
    "org/openide/util/lookup/ServiceProvider.java": """package org.openide.util.lookup;
        public @interface ServiceProvider { Class<?> service(); }""",
}


class Node(NamedTuple):
    idx: int
    name: str
    category: str
    block: str
    spec: str


@dataclass
class Graph:
    group: str
    name: str
    blocks: int
    nodes: dict[int, Node] = field(default_factory=dict)
    edges: list[tuple[int, int, int]] = field(default_factory=list)
    """From index, to index, and the input's position."""


def _compile(folder: Path) -> None:
    igv = lab.debug(17).source / "src/utils/IdealGraphVisualizer"
    for name, text in STAND_INS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    sources = f"{folder}:{igv}/Data/src/main/java:{igv}/ServerCompiler/src/main/java"
    javac = [lab.product(17).home / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-encoding", "UTF-8"]
    subprocess.run([*javac, "-sourcepath", sources, "-d", folder, READER], check=True)


def load(*files: Path) -> list[list[Graph]]:
    """For each file, its graphs."""
    classes = lab.cached("classes/igv", (READER.read_text(), STAND_INS), _compile)
    done = lab.run([lab.product(17).java, "-XX:TieredStopAtLevel=1", "-ea", "-cp", classes, READER.stem, *files])
    assert done.returncode == 0 and "category" not in done.stderr, done.stderr
    loaded = []
    for kind, *fields in (line.split("\t")[:-1] for line in done.stdout.split("\n")[:-1]):
        if kind == "file":
            loaded.append([])
        elif kind == "graph":
            loaded[-1].append(graph := Graph(*fields[:2], int(fields[2])))
        elif kind == "node":
            graph.nodes[int(fields[0])] = Node(int(fields[1]), *fields[2:])
        else:
            source, user, position = map(int, fields)
            graph.edges.append((graph.nodes[source].idx, graph.nodes[user].idx, position))
    return loaded
