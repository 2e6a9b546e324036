"""Drive a live JVM with its symbol table alone: reading libjvm's DWARF would cost more than the run."""

from pathlib import Path

import gdb


def prepare() -> None:
    for setting in (
        "set breakpoint pending on",
        "set print thread-events off",
        "set disable-randomization off",
        "handle all nostop noprint pass",
    ):
        gdb.execute(setting, to_string=True)


def frames(frame: gdb.Frame | None = None):
    frame = frame or gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def register(name: str, frame: gdb.Frame | None = None) -> int:
    return int((frame or gdb.newest_frame()).read_register(name)) & (2**64 - 1)


def word(address: int, size: int = 8) -> int:
    return int.from_bytes(gdb.selected_inferior().read_memory(address, size), "little")


class Compilations(gdb.Breakpoint):
    """Notes each thread's newest `Compile`, as it is constructed."""

    def __init__(self) -> None:
        super().__init__("Compile::Compile", internal=True)
        self.by_thread: dict[int, int] = {}

    def stop(self) -> bool:
        if ".cold" not in (gdb.newest_frame().name() or ""):
            self.by_thread[gdb.selected_thread().num] = register("rdi")
        return False

    def current(self) -> int | None:
        return self.by_thread.get(gdb.selected_thread().num)


class Receivers(gdb.Breakpoint):
    """Notes `this` on each entry to a method, to tell it later, when the register is long gone."""

    def __init__(self, method: str) -> None:
        super().__init__(method, internal=True)
        self.method = method
        self.by_caller_sp: dict[int, int] = {}

    def stop(self) -> bool:
        if ".cold" not in (gdb.newest_frame().name() or ""):
            self.by_caller_sp[register("rsp", gdb.newest_frame().older())] = register("rdi")
        return False

    def innermost(self) -> int | None:
        """`this` of the newest call of the method on the selected thread's stack."""
        for frame in frames():
            if (frame.name() or "").split("(")[0] == self.method:
                return self.by_caller_sp.get(register("rsp", frame.older()))
        return None


class Printers:
    """The printers of a debug VM. Each method returns what the VM wrote to its console."""

    def __init__(self, offsets: dict[str, int], console: Path) -> None:
        self.offsets = offsets
        self.console = console
        self.addresses: dict[str, int | None] = {}

    def address(self, symbol: str) -> int | None:
        if symbol not in self.addresses:
            try:
                self.addresses[symbol] = int(gdb.parse_and_eval(f"(unsigned long) &'{symbol}'"))
            except gdb.error:
                self.addresses[symbol] = None
        return self.addresses[symbol]

    def field(self, base: int, name: str, size: int = 8) -> int:
        return word(base + self.offsets[name], size)

    def value(self, function: str, *arguments: int) -> int:
        """Call a function whose arguments and result are integers or pointers."""
        signature = ", ".join(["unsigned long"] * len(arguments))
        callee = f"((unsigned long (*)({signature})) {self.address(function)})"
        gdb.execute("set scheduler-locking on")
        try:
            return int(gdb.parse_and_eval(f"{callee}({', '.join(map(str, arguments))})"))
        finally:
            gdb.execute("set scheduler-locking off")

    def text(self, function: str, *arguments: int) -> str:
        gdb.flush()
        with open(self.console, "r+b") as console:
            start = console.seek(0, 2)
            self.value(function, *arguments)
            text = console.read()
            console.truncate(start)
        return text.decode(errors="replace")

    def loops(self, phase: int) -> str:
        root = self.field(phase, "PhaseIdealLoop::_ltree_root")
        const = "" if self.address("IdealLoopTree::dump()") else " const"
        return self.text("IdealLoopTree::dump()" + const, root)

    def phase(self, phase: int) -> str:
        return self.text("PhaseIdealLoop::dump() const", phase)

    def nodes(self, compilation: int) -> str:
        return self.text("Node::dump(int) const", self.field(compilation, "Compile::_root"), 9999)

    def inline(self, compilation: int) -> str:
        tree = self.field(compilation, "Compile::_ilt")
        tty = word(self.address("tty"))
        return self.text("InlineTree::print_value_on(outputStream*) const", tree, tty)

    def blocks(self, compilation: int) -> str:
        return self.text("PhaseCFG::dump() const", self.field(compilation, "Compile::_cfg"))
