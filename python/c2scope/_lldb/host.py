"""Lends lldb's view of the target to the core. The methods are those of `c2scope._host.Host`."""

from __future__ import annotations

import lldb


class LldbError(Exception):
    pass


class LldbHost:
    def __init__(self, debugger: lldb.SBDebugger, context: lldb.SBExecutionContext) -> None:
        self.debugger = debugger
        self.target = context.GetTarget()
        self.process = context.GetProcess()
        self.thread = context.GetThread()
        self.frame = context.GetFrame()

    def describe(self) -> tuple[str, bool, int]:
        if not self.process.IsValid() or not self.process.is_alive:
            raise LldbError("lldb has no process and no core open")
        if self.process.is_running:
            raise LldbError("the target is running; stop it with `process interrupt`")
        return self.target.GetTriple(), "core" in self.process.GetPluginName(), self.process.GetProcessID()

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
        return sorted(mappings)

    def registers(self, thread: int, names: list[str]) -> tuple[int, list[int | None]]:
        frame = self.process.GetThreadByID(thread).GetFrameAtIndex(0)
        if not frame.IsValid():
            raise LldbError(f"lldb knows no thread {thread}")
        values = [frame.FindRegister(name) for name in ["pc", *names]]
        pc, *others = [value.GetValueAsUnsigned() if value.IsValid() else None for value in values]
        return frame.GetPC() if pc is None else pc, others

    def selection(self) -> tuple[int, int]:
        return self.thread.GetThreadID(), self.frame.GetSP()

    def file_settings(self) -> tuple[list[str], str | None, list[str]]:
        paths = self.debugger.GetSetting("target.debug-file-search-paths")
        folders = [paths.GetItemAtIndex(at).GetStringValue(4096) for at in range(paths.GetSize())]
        libraries = [each for each in self.target.module_iter() if "libjvm" in (each.GetFileSpec().basename or "")]
        files = [spec.fullpath for each in libraries for spec in (each.GetFileSpec(), each.GetSymbolFileSpec())]
        return folders, None, [name for name in files if name]

    def evaluate(self, expression: str) -> int:
        value = self.frame.GetValueForVariablePath(expression)
        if value.GetError().Fail():
            options = lldb.SBExpressionOptions()
            options.SetAllowJIT(False)  # no code may run in the target
            value = self.frame.EvaluateExpression(expression, options)
        if value.GetType().IsReferenceType():
            value = value.Dereference()
        if value.GetType().IsAggregateType():
            value = value.AddressOf()
        if value.GetError().Fail():
            raise LldbError(value.GetError().GetCString().strip())
        return int(value.GetValueAsUnsigned())
