"""Code that runs in gdb's Python. It is the tests' second opinion, so it never uses c2scope."""
