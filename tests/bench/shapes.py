"""Large graphs of several shapes, each in two sizes of which one has ten times the nodes."""

import lab

# One statement, and how often the larger graph repeats it.
SHAPES = {
    "calls that share one Region": ("g();", 50_000),
    "a chain of branches": ("if (v > 0) f += 3; else f ^= v;", 5_000),
    "a chain of arithmetic and barriers": ("f = f * 31 + v;", 10_000),
    "loops in a row": ("while (v > 0) f++;", 2_000),
}
COPIES_A_METHOD = 100
LIMITS = (
    *("MaxNodeLimit=3000000", "NodeLimitFudgeFactor=60000", "LiveNodeCountInliningCutoff=2900000"),
    *("-ClipInlining", "-DontCompileHugeMethods", "-DoEscapeAnalysis"),
    *("MaxTrivialSize=60000", "FreqInlineSize=60000", "MaxInlineSize=60000", "CompileCommand=inline,Shape::m*"),
)


def record(jdk: lab.Jdk, statement: str, count: int) -> lab.Recording:
    """A method is too short for so many, so C2 inlines them."""
    source = f"""public class Shape {{
    static int f;
    static volatile int v;
    static native void g();
    static void m0() {{ {statement * COPIES_A_METHOD} }}
    static void m1() {{ {"m0();" * (count // COPIES_A_METHOD)} }}
    static void top(int x) {{ if (x != 0) {{ m1(); while (v > 0) f++; }} }}
    public static void main(String[] args) {{ top(0); }}
}}
"""
    flags = ("-Xcomp", *(f"-XX:{limit}" for limit in LIMITS), *lab.compile_only("Shape::top", "Shape::m0", "Shape::m1"))
    return lab.record(jdk, lab.Workload("Shape", source, flags), "PhaseIdealLoop::build_loop_late")


def commands(recording: lab.Recording, scratch: str) -> dict[str, list]:
    """Every command that reads the whole graph, by its name in the table."""
    phi = str(lab.result("find", recording, "^Phi$")["nodes"][-1]["idx"])
    snapshot = f"{scratch}/{recording.folder.name}.c2s"
    lab.c2scope("save", recording, "-o", snapshot)
    lines = [
        *("graph", "graph --json", "graph --format html", "graph --format igv", "graph --format dot"),
        *("verify", "explain", "dump-loop --nodes", "dump-loop --recompute", "find Add"),
    ]
    found = {line: line.split() for line in lines}
    found |= {"idom": ["idom", phi], "node": ["node", phi, "--depth", "3"], "bfs": ["bfs", phi]}
    found |= {"save": ["save", "-o", f"{scratch}/again.c2s"], "diff": ["diff", snapshot]}
    return {name: [lab.tool("c2scope"), first, *recording.target, *rest] for name, (first, *rest) in found.items()}
