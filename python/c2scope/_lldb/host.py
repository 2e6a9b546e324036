"""Lends lldb's view of the target to the core. The methods are those of `c2scope._host.Host`."""

from __future__ import annotations

import lldb

from c2scope._lldb import breakpoints

# On macOS a fault reaches the debugger as a Mach exception first, and never becomes a signal if that takes it.
MACH_EXCEPTIONS = (
    "settings set platform.plugin.darwin.ignored-exceptions EXC_BAD_ACCESS|EXC_BAD_INSTRUCTION|EXC_ARITHMETIC"
)


def is_libjvm(module: lldb.SBModule) -> bool:
    return str(module.GetFileSpec().GetFilename()).startswith("libjvm.")


class LldbHost:
    def __init__(self, context: lldb.SBExecutionContext, debugger: lldb.SBDebugger, at_event: bool = False) -> None:
        self.debugger = debugger
        self.target = context.GetTarget()
        self.process = context.GetProcess()
        self.thread = context.GetThread()
        self.frame = context.GetFrame()
        self._at_event = at_event

    @classmethod
    def selected(cls) -> LldbHost:
        if not lldb.debugger:
            raise RuntimeError("lldb selects nothing for a callback; pass its `frame`")
        return cls.of_target(lldb.debugger.GetSelectedTarget(), lldb.debugger)

    @classmethod
    def of_target(cls, target: lldb.SBTarget, debugger: lldb.SBDebugger) -> LldbHost:
        frame = target.GetProcess().GetSelectedThread().GetSelectedFrame()
        return cls(lldb.SBExecutionContext(frame if frame.IsValid() else target), debugger)

    @classmethod
    def at_event(cls, frame: lldb.SBFrame) -> LldbHost:
        context = lldb.SBExecutionContext(frame)
        return cls(context, context.GetTarget().GetDebugger(), at_event=True)

    def describe(self) -> tuple[str, list[str] | None, int, int, bool] | None:
        if not self.process.IsValid() or not self.process.is_alive:
            return None
        if not self.frame.IsValid() and self.process.is_running:
            raise RuntimeError("the target is running; stop it with `process interrupt`")
        core = self._core_files() if "core" in self.process.GetPluginName() else None
        epoch = hash((self.process.GetUniqueID(), self.target.GetNumModules()))
        return self.target.GetTriple(), core, self.process.GetProcessID(), epoch, False

    def _core_files(self) -> list[str]:
        if hasattr(self.process, "GetCoreFile"):
            return [self.process.GetCoreFile().fullpath or ""]
        # Before lldb 19 a core shows only among all modules, in lines such as `[  3] /tmp/core`.
        own = {module.GetFileSpec().fullpath for module in self.target.module_iter()}
        lines = breakpoints.run(self.debugger, "image list --global --fullpath").splitlines()
        return [path for line in lines if (path := line.partition("] ")[2].rstrip()) and path not in own]

    def check_interrupt(self) -> None:
        if self.debugger.GetCommandInterpreter().WasInterrupted():
            raise KeyboardInterrupt

    def read(self, address: int, length: int) -> bytes | None:
        error = lldb.SBError()
        data: bytes | None = self.process.ReadMemory(address, length, error)
        return data if error.Success() else None

    def mappings(self) -> list[tuple[int, int, int, str]]:
        mappings = []
        for module in self.target.module_iter():
            start = module.GetObjectFileHeaderAddress().GetLoadAddress(self.target)
            parts = [(each.GetLoadAddress(self.target), each.GetByteSize()) for each in module.section_iter()]
            ends = [address + size for address, size in parts if address != lldb.LLDB_INVALID_ADDRESS]
            if start != lldb.LLDB_INVALID_ADDRESS and ends:
                mappings.append((start, max(ends), 0, module.GetFileSpec().fullpath or ""))
        return mappings

    def threads(self) -> list[int]:
        return [each.GetThreadID() for each in self.process]

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        frame = self.process.GetThreadByID(thread).GetFrameAtIndex(0)
        if not frame.IsValid():
            raise RuntimeError(f"lldb knows no thread {thread}")
        values = [frame.FindRegister(name) for name in ["pc", *names]]
        pc, *others = [value.GetValueAsUnsigned() if value.IsValid() else None for value in values]
        return frame.GetPC() if pc is None else pc, others

    def selection(self) -> tuple[int, int]:
        return self.thread.GetThreadID(), self.frame.GetSP()

    def is_at_event(self) -> bool:
        return self._at_event

    def _setting(self, name: str) -> list[str]:
        return list(self.debugger.GetInternalVariableValue(name, self.debugger.GetInstanceName()))

    def file_settings(self) -> tuple[list[str], str | None, list[str], bool]:
        lines = self._setting("target.debug-file-search-paths")  # such as `[0]: /usr/lib/debug`
        folders = [folder for line in lines if (folder := line.partition("]: ")[2])]
        libraries = [each for each in self.target.module_iter() if is_libjvm(each)]
        files = [spec.fullpath for each in libraries for spec in (each.GetFileSpec(), each.GetSymbolFileSpec())]
        downloads = self._setting("symbols.enable-external-lookup") == ["true"]
        return folders, None, [name for name in files if name], not downloads

    def evaluate(self, expression: str) -> tuple[int, str | None] | None:
        value = self.frame.GetValueForVariablePath(expression, lldb.eNoDynamicValues)
        if value.IsValid() and value.GetError().Fail() and expression.isidentifier():
            return None
        if value.GetError().Fail():
            options = lldb.SBExpressionOptions()
            options.SetAllowJIT(False)  # no code may run in the target
            options.SetLanguage(lldb.eLanguageTypeC_plus_plus)
            options.SetAutoApplyFixIts(False)
            options.SetSuppressPersistentResult(True)
            value = self.frame.EvaluateExpression(expression, options)
        if value.GetType().IsPointerType() and value.GetType().GetPointeeType().IsReferenceType():  # `&reference`
            value = value.Dereference()
        if value.GetType().IsReferenceType():
            value = value.Dereference()
        if value.GetError().Fail():
            raise RuntimeError(value.GetError().GetCString().strip())
        declared = value.GetType().GetCanonicalType()
        if declared.IsAggregateType():
            if value.GetLoadAddress() == lldb.LLDB_INVALID_ADDRESS:
                raise RuntimeError("the object is not in memory")
            return value.GetLoadAddress(), declared.GetUnqualifiedType().GetName()
        pointee = declared.GetPointeeType().GetUnqualifiedType().GetName() if declared.IsPointerType() else None
        return value.GetValueAsUnsigned(), pointee

    def pointer(self, address: int, class_name: str) -> lldb.SBValue:
        found = (each.FindFirstType(f"::{class_name}") for each in self.target.module_iter() if is_libjvm(each))
        pointee = next(filter(None, found), self.target.GetBasicType(lldb.eBasicTypeVoid))
        data = lldb.SBData.CreateDataFromUInt64Array(self.target.GetByteOrder(), 8, [address])
        return self.target.CreateValueFromData(class_name, data, pointee.GetPointerType())

    def set_breakpoint(self, token: int, place: str | int, size: int, listed: bool) -> int:
        if not self.target.IsValid():
            raise RuntimeError("lldb has no target; name java with `target create`")
        return breakpoints.make(self.target, token, place, size, listed)

    clear_breakpoint = staticmethod(breakpoints.retire)

    def breakpoint_states(self) -> tuple[dict[int, bool], int]:
        return breakpoints.states(self.target)

    def pass_signals(self, names: list[str]) -> str | None:
        try:
            breakpoints.run(self.debugger, f"process handle --notify false --pass true --stop false {' '.join(names)}")
        except RuntimeError:  # lldb 14 wants a process, which takes its settings from the platform
            signals = self.target.GetPlatform().GetUnixSignals()
            for number in map(signals.GetSignalNumberFromName, names):
                signals.SetShouldNotify(number, False)
                signals.SetShouldSuppress(number, False)
                signals.SetShouldStop(number, False)
        if "apple" not in (self.target.GetTriple() or ""):
            return None
        were_ignored = "EXC_BAD_ACCESS" in "".join(self._setting(MACH_EXCEPTIONS.split()[2]))
        try:
            breakpoints.run(self.debugger, MACH_EXCEPTIONS)
        except RuntimeError:
            return "This lldb can't pass Mach exceptions on, so the JVM will stop at its own faults; lldb 15 can."
        if self.process.is_alive and not were_ignored:
            return (
                f"Mach exceptions are passed on only from the next launch or attach. Before one, do: {MACH_EXCEPTIONS}"
            )
        return None
