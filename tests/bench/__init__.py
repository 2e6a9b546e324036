"""`make bench`: whole processes timed side by side. docs/performance.md has the method and the figures."""
