"""lldb, as `c2scope record` runs it."""

import lldb

from c2scope import _record
from c2scope._lldb.breakpoints import run
from c2scope._lldb.host import LldbHost

SETTINGS = (
    "target.process.stop-on-exec false",
    "target.preload-symbols false",
    "target.load-script-from-symbol-file false",
    "symbols.enable-external-lookup false",
    "plugin.jit-loader.gdb.enable off",
)
# lldb itself needs these.
OWN_SIGNALS = ("SIGTRAP", "SIGSTOP")


def serve(debugger: lldb.SBDebugger) -> None:
    debugger.SetAsync(False)
    for setting in SETTINGS:
        run(debugger, f"settings set {setting}")
    # From lldb 15 on, this keeps it from reading the DWARF.
    debugger.SetInternalVariable("symbols.load-on-demand", "true", debugger.GetInstanceName())
    target = debugger.CreateTarget("")

    def attach(pid: int) -> None:
        error = lldb.SBError()
        signals = target.AttachToProcessWithID(debugger.GetListener(), pid, error).GetUnixSignals()
        if error.Fail():
            raise RuntimeError(error.GetCString())
        for number in map(signals.GetSignalAtIndex, range(signals.GetNumSignals())):
            name = signals.GetSignalAsCString(number)
            if name not in OWN_SIGNALS:
                signals.SetShouldNotify(number, False)
                signals.SetShouldStop(number, name == _record.PAUSE)
                signals.SetShouldSuppress(number, name == _record.PAUSE)

    def resume() -> bool:
        error = target.GetProcess().Continue()
        if error.Fail() and target.GetProcess().is_alive:
            raise RuntimeError(error.GetCString())
        return bool(target.GetProcess().is_alive)

    _record.serve(lambda: LldbHost.of_target(target, debugger), attach, resume, lambda: target.GetProcess().Kill())
