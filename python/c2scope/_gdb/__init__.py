"""c2scope inside gdb."""

from c2scope._gdb import commands, functions, printers, tracking


def register() -> None:
    commands.register()
    functions.register()
    printers.register()
    tracking.register()
