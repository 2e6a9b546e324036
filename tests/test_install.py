"""A wheel built from a git URL works from a fresh environment, far from the checkout."""

import sys

import lab
from helpers import CHECKOUT
from lab.second_opinion import gdb_command, lldb_command


def test_installed_from_a_git_url(nest17, tmp_path):
    def run(*command: object, **env: str) -> str:
        done = lab.run(command, {"PYTHONPATH": "", **env}, cwd=tmp_path, timeout=1800)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    # The development profile shares its dependencies' builds with `cargo test`.
    run(sys.executable, "-m", "pip", "wheel", f"git+{CHECKOUT.as_uri()}", MATURIN_PEP517_ARGS="--profile dev")
    [wheel] = tmp_path.glob("c2scope-*-abi3-*.whl")
    venv = tmp_path / "an environment"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-index", wheel)

    c2scope, jdk = venv / "bin/c2scope", nest17.jdk
    in_gdb, in_lldb = (run(c2scope, "init", debugger).strip() for debugger in ("gdb", "lldb"))
    assert str(venv) in in_gdb and str(venv) in in_lldb
    lldb = [*lldb_command(), jdk.java, "--core", nest17.core]
    for answer in (
        run(c2scope, "dump-loop", *nest17.target),
        run(*gdb_command(jdk), "-ex", in_gdb, "-ex", "c2-dump-loop", jdk.java, nest17.core),
        run(*lldb, "-o", in_lldb, "-o", f"c2-dump-loop --debug-dir {jdk.debug_dir}"),
    ):
        assert lab.loop_shape(answer) == lab.loop_shape(nest17.walk["loops"])
