"""Fills the table of known bugs by experiment. docs/known-bugs.md says how to run it."""
