"""Reads the node graph and loop tree of HotSpot's C2 compiler from cores, live JVMs and crash reports."""
