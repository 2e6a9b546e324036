"""c2scope inside gdb."""

from c2scope._gdb.commands import register

__all__ = ["register"]
