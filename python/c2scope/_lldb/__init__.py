"""c2scope inside lldb."""

from c2scope._lldb.commands import register

__all__ = ["register"]
