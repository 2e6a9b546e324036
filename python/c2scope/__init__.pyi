"""Reads the node graph and loop tree of HotSpot's C2 compiler from cores, live JVMs and crash reports.

This file is the whole API. `open`, `attach` and `current` read all there is at once, so every object is immutable,
describes one moment, and stays valid when the process runs on or the file goes.

A single value that the target doesn't hold is None. A list that it doesn't hold raises `UnavailableError`, so that it
can't pass for an empty one.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, final

from typing_extensions import TypeAlias

_Path: TypeAlias = str | os.PathLike[str]
_Provenance: TypeAlias = Literal["stored", "recomputed", "inferred"]

__version__: str

def open(
    path: _Path,
    *,
    step: int | None = None,
    debug_dir: _Path | Sequence[_Path] | None = None,
    debug_file: _Path | None = None,
    sysroot: _Path | None = None,
    libjvm: _Path | None = None,
) -> Target:
    """Read a core, a snapshot, a recording or a report. The options are the shell's. Other threads run meanwhile."""

def attach(
    pid: int,
    *,
    debug_dir: _Path | Sequence[_Path] | None = None,
    debug_file: _Path | None = None,
    sysroot: _Path | None = None,
    libjvm: _Path | None = None,
) -> Target:
    """Read a running JVM, on Linux. Its compiler threads pause during this call only. Other threads run meanwhile."""

def current(frame: Any = None) -> Target:
    """Inside gdb or lldb, read the debugger's target. In a callback of lldb's, pass the frame that it was given."""

class Error(Exception):
    """c2scope could not answer. The text says why, and what to try."""

class UsageError(Error, ValueError):
    """The arguments make no sense."""

class TargetError(Error):
    """A file or process can't be opened, or isn't what it should be."""

class DebugInfoError(Error):
    """libjvm or its debug information is missing, damaged or from another build."""

class NotFoundError(Error, LookupError):
    """The target holds no such thread, compilation, node or loop."""

class UnavailableError(Error):
    """The fact exists, but this target doesn't hold it or its memory is damaged."""

@final
class Target:
    """A JVM at one moment. It opens its file or process again only to read memory, so `with` is not needed."""

    @property
    def origin(self) -> Literal["core", "process", "report"]:
        """What was first read. A snapshot keeps the origin of what it stores."""
    @property
    def jvm(self) -> Jvm:
        """The JVM's build and flags."""
    @property
    def caveats(self) -> list[str]:
        """What limits every answer, such as a truncated core."""
    @property
    def crash(self) -> Crash | None:
        """The fatal error that the JVM was reporting."""
    @property
    def threads(self) -> list[Thread]:
        """The compiler threads, idle ones included."""
    @property
    def compilations(self) -> list[Compilation]:
        """Every running C2 compilation."""
    def compilation(self, thread: int | None = None) -> Compilation:
        """That thread's compilation; by default the debugger's selected one, the one that crashed, or the only one."""
    def steps(self) -> list[Step]:
        """Those of a recording."""
    def read(self, address: int, size: int) -> bytes:
        """The JVM's memory. The core is opened again for it; of a process, it is the memory as it is now."""
    def explain(self, thread: int | None = None) -> Explanation:
        """What the command `explain` says."""
    def save(self, path: _Path, *, anonymize: bool = False, keep_constants: bool = False) -> None:
        """Write a snapshot, as the command `save` does."""
    def __enter__(self) -> Target: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Jvm:
    """Prints as `JDK 17.0.15+6 (product)`."""

    @property
    def release(self) -> str | None:
        """`17.0.15+6-Debian-1deb12u1`"""
    @property
    def version(self) -> int | None:
        """17"""
    @property
    def debug_level(self) -> str | None:
        """`product`, `fastdebug` or `slowdebug`"""
    @property
    def platform(self) -> str | None:
        """`linux-amd64`"""
    @property
    def pid(self) -> int | None:
        """The id of its process."""
    @property
    def flags(self) -> dict[str, str]:
        """The compiler's numeric and Boolean flags that differ from their defaults."""

@final
class Crash:
    """A failed check or a fatal signal."""

    @property
    def kind(self) -> Literal["check", "signal", "out_of_memory", "unknown"]:
        """A check is an assert, a guarantee or a `fatal`."""
    @property
    def message(self) -> str | None:
        """`assert(is_Loop()) failed`, or `SIGSEGV`."""
    @property
    def detail(self) -> str | None:
        """`invalid node class`"""
    @property
    def file(self) -> str | None:
        """The source file of the check, without its folder."""
    @property
    def line(self) -> int | None:
        """The line of the check."""
    @property
    def fault_address(self) -> int | None:
        """The address that the signal is about."""
    @property
    def pc(self) -> int | None:
        """Of the instruction that raised the signal."""
    @property
    def signal_code(self) -> int | None:
        """The signal's `si_code`."""
    @property
    def thread_id(self) -> int | None:
        """The system's id of the thread that failed."""
    @property
    def frames(self) -> list[Frame]:
        """From the failure outwards, without the error handler's."""
    @property
    def compilation(self) -> Compilation | None:
        """The C2 compilation that the failing thread was running."""

@final
class Thread:
    """A compiler thread."""

    @property
    def id(self) -> int | None:
        """The system's id, as in hs_err files and debuggers."""
    @property
    def compiler(self) -> Literal["C1", "C2", "other"]:
        """Which compiler it runs."""
    @property
    def crashed(self) -> bool:
        """Whether the fatal error happened in it."""
    @property
    def idle(self) -> bool | None:
        """Whether it has no task."""
    @property
    def compile_id(self) -> int | None:
        """Its task's number in compile logs."""
    @property
    def method(self) -> Method | None:
        """What it compiles."""
    @property
    def osr_bci(self) -> int | None:
        """Where an on-stack replacement enters the method."""
    @property
    def frames(self) -> list[Frame]:
        """The stack of a thread that runs C2 or has crashed, innermost first."""
    @property
    def compilation(self) -> Compilation | None:
        """C2's state, from the moment that its `Compile` exists."""

@final
class Frame:
    """A frame of a native stack."""

    @property
    def function(self) -> str | None:
        """`IdealLoopTree::iteration_split`"""
    @property
    def file(self) -> str | None:
        """The source file, without its folder."""
    @property
    def line(self) -> int | None:
        """The source line."""
    @property
    def module(self) -> str | None:
        """The library, without its folder."""
    @property
    def offset(self) -> int | None:
        """Of the program counter in that library."""
    @property
    def inlined(self) -> bool:
        """Whether it is inlined into the next frame."""
    @property
    def variables(self) -> dict[str, Node | Loop]:
        """The parameters and locals that hold a node or a loop."""
    @property
    def values(self) -> dict[str, int | bool | str | None]:
        """Those that hold a number, a null pointer, a block (by its name) or a type (by its text)."""
    @property
    def pc(self) -> int | None:
        """The program counter."""
    @property
    def registers(self) -> dict[str, int]:
        """Those that are known here. An inlined frame has none, and a snapshot keeps only those of `in_registers`."""
    @property
    def in_registers(self) -> dict[str, Node | Loop | str]:
        """The nodes, loops, blocks and types that registers point to."""
    @property
    def instruction(self) -> dict[str, Any] | None:
        """After a crash, in the innermost frame of libjvm: the failing instruction, as `explain --json` gives it."""

@final
class Compilation:
    """One run of C2 over one method, and the collection of its nodes: `len(c)`, `for node in c`, `c[591]`, `591 in c`.

    Loops, dominators and controls are those that C2 holds while it holds a loop tree, right or wrong, and otherwise
    recomputed ones. They are never mixed: `provenance` says which they are.
    """

    @property
    def thread(self) -> Thread:
        """The thread that runs it."""
    @property
    def method(self) -> Method | None:
        """What is compiled."""
    @property
    def phase(self) -> str | None:
        """As `break-phase` spells it: `parse`, `loop-opts`, `matching`."""
    @property
    def round(self) -> int | None:
        """The round of loop optimisation, counted from 1."""
    @property
    def bailout(self) -> str | None:
        """Why C2 gave up, if it has."""
    @property
    def live_nodes(self) -> int | None:
        """How many nodes C2 counts as live."""
    @property
    def unique(self) -> int | None:
        """The next index to be handed out."""
    @property
    def arena_bytes(self) -> int | None:
        """The size of its arenas."""
    @property
    def stress_seed(self) -> int | None:
        """The seed of the stress flags, if one is on."""
    @property
    def partial(self) -> bool:
        """Whether only some nodes are known, as in a pasted dump."""
    @property
    def nodes(self) -> list[Node]:
        """By index, all but those that are only mentioned. `Node.presence` tells which are live."""
    @property
    def root(self) -> Node | None:
        """`C->root()`"""
    @property
    def top(self) -> Node | None:
        """`C->top()`"""
    @property
    def provenance(self) -> _Provenance:
        """How its loops, dominators and controls are known."""
    @property
    def loops(self) -> list[Loop]:
        """In the order of `dump-loop`. The first is the whole method."""
    @property
    def blocks(self) -> list[Block]:
        """The schedule, which exists after matching."""
    @property
    def inlined(self) -> list[InlineSite]:
        """The inline tree in preorder. The first is the compiled method."""
    def node(self, reference: int | str) -> Node:
        """By index (`591`, `"N591"`, `"o591"`) or address (`0x7f…`, also as text)."""
    def loop(self, head: Node | int | str) -> Loop:
        """The loop with this head, or at this address."""
    def of_class(self, *names: str) -> list[Node]:
        """The nodes of these classes and their subclasses: `of_class("Loop")` has the CountedLoops too."""
    def find(self, pattern: str | re.Pattern[str]) -> list[Node]:
        """The nodes in whose line Python's `re.search` finds the pattern."""
    def recomputed(self) -> Compilation:
        """The same nodes, with loops, dominators and controls worked out from the edges."""
    def verify(self) -> Verdict:
        """What the command `verify` finds."""
    def diff(self, later: Compilation) -> Diff:
        """What changed from this to `later`. Raises `UnavailableError` if the two can't be matched."""
    def picture(self, format: Literal["igv", "dot", "html"], part: Loop | Sequence[Node] | None = None) -> str:
        """The document that `graph --format` writes: of the whole graph, a loop, or some nodes."""
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Node]: ...
    def __getitem__(self, reference: int | str, /) -> Node: ...
    def __contains__(self, node: Node | int | str, /) -> bool: ...

@final
class Node:
    """Prints as its line in HotSpot's dumps. Nodes can be hashed, and they sort by index."""

    @property
    def compilation(self) -> Compilation:
        """The compilation that it belongs to."""
    @property
    def idx(self) -> int:
        """`_idx`"""
    @property
    def name(self) -> str | None:
        """As HotSpot prints it: `CountedLoop`, `addI_rReg`."""
    @property
    def classes(self) -> list[str]:
        """Its C++ class and the bases, each without `Node`: `CountedLoop`, `Loop`, `Region`."""
    @property
    def address(self) -> int | None:
        """Where it lies in the JVM's memory."""
    @property
    def igv_idx(self) -> int | None:
        """A debug build's `_igv_idx`, which survives renumbering."""
    @property
    def presence(self) -> Literal["live", "detached", "dead", "foreign", "mentioned"]:
        """Root leads to a live node. Of a mentioned one a report gives only the index, so its edges are unavailable."""
    @property
    def old(self) -> bool:
        """Whether it is an ideal node that matching has left behind."""
    @property
    def is_cfg(self) -> bool | None:
        """`Node::is_CFG`"""
    @property
    def damage(self) -> str | None:
        """Why its edges are unavailable, if its memory is damaged."""
    @property
    def inputs(self) -> list[Node | BadPointer | None]:
        """The required inputs by position, with None for a null one."""
    @property
    def precedence(self) -> list[Node | BadPointer | None]:
        """The inputs after the required ones."""
    @property
    def outputs(self) -> list[Node | BadPointer | None]:
        """Its users, once for each edge."""
    @property
    def spec(self) -> str:
        """The class's own text, which HotSpot prints after the outputs."""
    @property
    def projection(self) -> int | None:
        """A projection's `_con`."""
    @property
    def role(self) -> Literal["normal", "pre", "main", "post"] | None:
        """Which part of a split loop a CountedLoop is."""
    @property
    def main_idx(self) -> int | None:
        """The index that a pre, main or post loop has noted for its main loop."""
    @property
    def strip_mined(self) -> bool | None:
        """Whether a CountedLoop is marked as strip mined."""
    @property
    def test(self) -> str | None:
        """A Bool's test: eq, ne, lt, le, gt, ge, of, nof or never."""
    @property
    def dependency(self) -> Literal["regular", "strong", "unconditional"] | None:
        """What keeps a cast in its place."""
    @property
    def alias_index(self) -> int | None:
        """The memory slice of a load, a store or a memory Phi."""
    @property
    def live_range(self) -> int | None:
        """In register allocation, its live range after any coalescing."""
    @property
    def register(self) -> str | None:
        """From the end of colouring on, its register's name, or `stack`."""
    @property
    def stub(self) -> str | None:
        """The routine of the VM that a call goes to: `uncommon_trap`."""
    @property
    def trap_reason(self) -> str | None:
        """The reason of an uncommon trap: `null_check`."""
    @property
    def jvms_offsets(self) -> list[dict[str, int]] | None:
        """For each of `jvms`: the inputs where `locals`, `stack`, `monitors` and `scalars` begin, `end`, and `sp`."""
    @property
    def unread(self) -> dict[str, str]:
        """The properties that are None or incomplete because they couldn't be read, each with the reason."""
    @property
    def target(self) -> Method | None:
        """The Java method that a call goes to."""
    @property
    def jvms_map(self) -> int | None:
        """The address of the node that its JVM state names as its map."""
    @property
    def type(self) -> Type | None:
        """`bottom_type()`"""
    @property
    def gvn_type(self) -> Type | None:
        """The type that the running (I)GVN or CCP holds for it."""
    @property
    def jvms(self) -> list[Position] | None:
        """A safepoint's or call's own JVM state, the innermost inlined method first."""
    @property
    def notes(self) -> list[Position] | None:
        """Where its node notes say that it comes from."""
    @property
    def ctrl(self) -> Node | None:
        """`get_ctrl`, or the node itself if it is control. Recomputed, it is the earliest that its inputs allow."""
    @property
    def idom(self) -> Node | None:
        """A control node's immediate dominator."""
    @property
    def dom_depth(self) -> int | None:
        """A control node's depth in the dominator tree; 1 for Root."""
    @property
    def dominators(self) -> list[Node]:
        """`ctrl`, its `idom`, and so on up to Root, as far as they are known."""
    @property
    def loop(self) -> Loop | None:
        """The innermost loop around its control."""
    @property
    def block(self) -> Block | None:
        """The block that it is scheduled in."""
    def fields(self) -> dict[str, str | None]:
        """Every C++ field, as `node --fields` shows them: `{"Node::_idx": "591", …}`. See `Target.read`."""
    def history(self) -> list[dict[str, Any]]:
        """In a recording, each step that made, changed or removed it, as `node --history --json` gives them."""
    def is_a(self, name: str) -> bool:
        """Whether it is of this class or a subclass. `Loop` and `LoopNode` mean the same."""
    def dominates(self, other: Node) -> bool:
        """Whether its control dominates the other's. Raises `UnavailableError` if that is not known."""
    def __lt__(self, other: Node, /) -> bool: ...
    def __le__(self, other: Node, /) -> bool: ...
    def __gt__(self, other: Node, /) -> bool: ...
    def __ge__(self, other: Node, /) -> bool: ...

@final
class BadPointer:
    """Stands where a `Node*` points to no node."""

    @property
    def address(self) -> int:
        """The pointer's value."""
    @property
    def readable(self) -> bool:
        """True if there is something else there, False if the target lacks that memory."""

@final
class Type:
    """A value of C2's type lattice. Prints as in HotSpot. A fact that its kind lacks, or that is withheld, is None."""

    @property
    def text(self) -> str:
        """`int:0..max`"""
    @property
    def kind(self) -> str:
        """top, bottom, control, abio, memory, int, long, float, double, pointer, narrow_pointer, vector, tuple or
        other."""
    @property
    def lo(self) -> int | None:
        """The lower bound of an int or a long."""
    @property
    def hi(self) -> int | None:
        """Its upper bound."""
    @property
    def widen(self) -> int | None:
        """How often C2 has widened the range."""
    @property
    def unsigned_lo(self) -> int | None:
        """From JDK 26 on, the lower bound as an unsigned number."""
    @property
    def unsigned_hi(self) -> int | None:
        """The upper bound as an unsigned number."""
    @property
    def zeros(self) -> int | None:
        """From JDK 26 on, the bits that are known to be 0."""
    @property
    def ones(self) -> int | None:
        """The bits that are known to be 1."""
    @property
    def bits(self) -> int | None:
        """The bits of a floating-point constant."""
    @property
    def points_to(self) -> str | None:
        """Of a pointer: anything, raw, object, instance, array, metadata or klass."""
    @property
    def nullness(self) -> str | None:
        """TopPTR, AnyNull, Constant, Null, NotNull or BotPTR."""
    @property
    def offset(self) -> int | str | None:
        """In bytes, or `top` or `any`."""
    @property
    def klass(self) -> str | None:
        """The Java class that a pointer leads to: `java.lang.String`."""
    @property
    def interfaces(self) -> list[str] | None:
        """The interfaces that it promises."""
    @property
    def exact(self) -> bool | None:
        """Whether no subclass will do."""
    @property
    def constant(self) -> int | None:
        """The address of a constant pointer's `ciObject` or `ciMetadata`, or a raw constant itself."""
    @property
    def instance_id(self) -> int | str | None:
        """The allocation that escape analysis has tied it to, or `top`."""
    @property
    def speculative(self) -> Type | None:
        """What the profile suggests."""
    @property
    def element(self) -> Type | None:
        """The type of an array's elements."""
    @property
    def length(self) -> Type | None:
        """The type of an array's length."""
    @property
    def wide(self) -> Type | None:
        """The pointer that a narrow one compresses."""
    @property
    def lanes(self) -> int | None:
        """How many elements a vector has."""
    @property
    def lane_type(self) -> str | None:
        """Their type, as in a signature: `I`, `J`, `F`."""
    @property
    def mask(self) -> bool | None:
        """Whether a vector is a mask."""
    @property
    def fields(self) -> list[Type] | None:
        """The parts of a tuple."""

@final
class Step:
    """One step of a recording. Prints as `step 41, PartialPeel of N62, in round 2`."""

    @property
    def number(self) -> int:
        """Counted from 1."""
    @property
    def name(self) -> str:
        """A phase as `c2-break-phase` names it, or a transformation in the words of `TraceLoopOpts`."""
    @property
    def is_phase(self) -> bool:
        """Or else it is a transformation."""
    @property
    def continued(self) -> bool:
        """Whether an earlier step holds the start of this work."""
    @property
    def end(self) -> Literal["done", "abandoned", "bailed out", "hung", "crashed"]:
        """Only the last step can have failed."""
    @property
    def loop_head(self) -> int | None:
        """The index of the loop's head when the step began."""
    @property
    def round(self) -> int | None:
        """Of loop optimisation."""
    @property
    def live_nodes(self) -> int:
        """After the step."""
    @property
    def added(self) -> int:
        """How many nodes it made."""
    @property
    def removed(self) -> int:
        """How many live nodes it removed."""
    @property
    def rewired(self) -> int:
        """How many nodes it gave other inputs."""
    @property
    def new_findings(self) -> list[tuple[str, str]]:
        """The check and the message of each error that no earlier step shows."""
    @property
    def refusals(self) -> list[tuple[str, int, str, str | None]]:
        """What C2 declined since the step before: the transformation, the loop's head, the function and the reason."""
    def compilation(self) -> Compilation:
        """The graph after the step. Each call reads it anew."""

@final
class Loop:
    """Prints as its line in `dump-loop`. Loops can be hashed."""

    @property
    def head(self) -> Node | BadPointer | None:
        """`_head`"""
    @property
    def tail(self) -> Node | BadPointer | None:
        """`_tail`"""
    @property
    def parent(self) -> Loop | None:
        """The loop around it."""
    @property
    def children(self) -> list[Loop]:
        """The loops directly inside it."""
    @property
    def nest(self) -> int:
        """`_nest`: 0 for the whole method."""
    @property
    def address(self) -> int | None:
        """Where its `IdealLoopTree` lies."""
    @property
    def counted(self) -> bool:
        """Whether its head is a CountedLoop."""
    @property
    def body(self) -> list[Node | BadPointer | None]:
        """`_body`, which C2 fills for innermost loops. Of a recomputed loop, its own control nodes."""
    @property
    def irreducible(self) -> bool:
        """Whether it can be entered elsewhere than at its head."""
    @property
    def role(self) -> Literal["normal", "pre", "main", "post"] | None:
        """Which part of a split loop it is, if it is counted."""
    @property
    def strip_mined(self) -> bool:
        """Whether it is the inner loop of a strip-mined pair."""
    @property
    def nodes(self) -> list[Node]:
        """The nodes whose control is known to lie in it or in a loop inside it."""
    @property
    def faults(self) -> list[str]:
        """What is wrong with its own fields and links."""
    def __contains__(self, node: Node, /) -> bool: ...

@final
class Block:
    """A basic block of the schedule. Blocks can be hashed."""

    @property
    def name(self) -> str:
        """`B12`"""
    @property
    def nodes(self) -> list[Node | BadPointer | None]:
        """In their order, the head first."""
    @property
    def predecessors(self) -> list[Block]:
        """The blocks that lead to it."""
    @property
    def successors(self) -> list[Block]:
        """The blocks that it leads to."""
    @property
    def idom(self) -> Block | None:
        """Its immediate dominator."""
    @property
    def dom_depth(self) -> int:
        """Its depth in the dominator tree."""
    @property
    def loop(self) -> int | None:
        """The id of its innermost `CFGLoop`; 0 is the whole method."""
    @property
    def loop_depth(self) -> int | None:
        """How deep that loop lies."""
    @property
    def damage(self) -> str | None:
        """Why its lists are unavailable, if its memory is damaged."""
    @property
    def frequency(self) -> float | None:
        """How often C2 expects it to run, for each call of the method."""

@final
class Method:
    """Prints as `java.util.Map$Entry::getKey`. Methods can be hashed."""

    @property
    def holder(self) -> str:
        """`java.util.Map$Entry`"""
    @property
    def name(self) -> str:
        """`getKey`"""
    @property
    def signature(self) -> str | None:
        """`()Ljava/lang/Object;`"""

@final
class Position:
    """A place in a Java method."""

    @property
    def method(self) -> Method:
        """The method."""
    @property
    def bci(self) -> int:
        """The index of the bytecode."""
    @property
    def line(self) -> int | None:
        """The source line."""

@final
class InlineSite:
    """One method of the inline tree."""

    @property
    def method(self) -> Method:
        """The method that was inlined."""
    @property
    def depth(self) -> int:
        """0 for the compiled method."""
    @property
    def caller_bci(self) -> int:
        """Of the call in the caller; -1 for the compiled method."""

@final
class Verdict:
    """Prints as the command `verify` does."""

    @property
    def errors(self) -> list[Finding]:
        """The invariants that are broken."""
    @property
    def notes(self) -> list[Finding]:
        """Those that C2 may have broken on purpose at this moment."""
    @property
    def passed(self) -> list[str]:
        """The checks that were made in full and found nothing."""
    @property
    def skipped(self) -> dict[str, str]:
        """The checks that couldn't be made in full, each with the reason."""

@final
class Finding:
    """Prints as `check: message`."""

    @property
    def check(self) -> str:
        """The check's stable name."""
    @property
    def message(self) -> str:
        """What was found."""
    @property
    def expected(self) -> str:
        """What should hold."""
    @property
    def likely_cause(self) -> bool:
        """Whether it is an error that would be a note, had C2 not crashed at its very nodes."""
    @property
    def in_flux(self) -> str | None:
        """For a note, why C2 may have broken the invariant on purpose."""
    @property
    def nodes(self) -> list[Node]:
        """The nodes concerned, the one at fault first."""
    @property
    def follow_ons(self) -> list[Finding]:
        """The findings that this one explains."""

@final
class Explanation:
    """Prints as the command `explain` does."""

    @property
    def data(self) -> dict[str, Any]:
        """The `result` of `explain --json`, which `c2scope schema` describes."""
    @property
    def nodes(self) -> list[Node]:
        """The nodes that it shows: those of the first error and of the failed condition, then those in hand."""

@final
class Diff:
    """Prints as the command `diff` does, and is false if nothing has changed."""

    @property
    def matched_by(self) -> Literal["igv_idx", "address", "index", "structure"]:
        """What the nodes were recognised by. The last two are inferences."""
    @property
    def added(self) -> list[Node]:
        """Nodes of the later graph."""
    @property
    def removed(self) -> list[Node]:
        """Nodes of the earlier graph."""
    @property
    def rewired(self) -> list[tuple[Node, Node]]:
        """Each node with other inputs, before and after."""
    @property
    def changed(self) -> list[tuple[Node, Node]]:
        """Each node with other inputs, type, text or presence, before and after."""
    @property
    def loops(self) -> list[tuple[Loop | None, Loop | None]]:
        """Each loop that is new, gone or different, before and after."""
    def __bool__(self) -> bool: ...
