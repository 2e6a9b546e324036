"""Stops of a healthy JDK 11 at which the graph or the stack alone would mislead `verify`."""

import lab
from conformance import programs
from helpers.debugging import PASS_SIGNALS, PENDING


def run_until_an_error(javac, function, folder):
    """The manual's own conditional breakpoint. Returns how often it was tried."""
    jdk = lab.product(11)
    counted = f"break {function} if ++$tried && $c2_verify() > 0"
    commands = [PASS_SIGNALS, PENDING, "set $tried = 0", counted, "run", "c2-verify", "print $tried"]
    *_, ran, verdict, tried = lab.gdb(["--args", *javac.command(jdk)], *commands, jdk=jdk, cwd=folder)
    assert "exited normally" in ran, verdict
    return int(tried.split()[-1])


def test_the_last_rounds_tree_is_not_taken_for_the_next_ones(tmp_path):
    javac = programs.javac("-XX:CompileThreshold=300", *lab.compile_only("com.sun.tools.javac.util.List::*"))
    javac = javac.with_args("2", *javac.args[1:])
    assert run_until_an_error(javac, "PhaseIdealLoop::build_and_optimize", tmp_path) > 20


def test_shenandoahs_barriers_may_stand_on_a_counted_loops_back_edge(tmp_path):
    flags = ("-XX:CompileThreshold=300", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC")
    methods = ("java.lang.invoke.*::*", "java.lang.String*::*")
    javac = programs.javac(*flags, *lab.compile_only(*methods))
    assert run_until_an_error(javac.with_args("2", *javac.args[1:]), "Compile::final_graph_reshaping", tmp_path) > 20
