"""Mach-O cores without a Mac.

clang compiles some of HotSpot's sources for macOS, and lld and dsymutil make a real libjvm.dylib and dSYM of them. The
memory of a real crash on Linux is then moved over to that library and written out as a Mac's kernel would.
"""

from .build import ARCHITECTURES, DWARF_FILE, MacCore, constructed, library
