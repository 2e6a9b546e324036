"""A sample of `make conformance`: every kind of comparison with the VM's own printers, on slowdebug 17."""

import sys
from pathlib import Path

import pytest

import lab
from conformance.comparisons import COMPARISONS


@pytest.mark.debug_vm
def test_a_sample_of_stops_meets_the_bar(tmp_path):
    sample = ["--jdk", "slowdebug17", "--program", "heap", "arithmetic", "loops", "irreducible", "--every", "4"]
    done = lab.run(
        [sys.executable, "-m", "conformance", *sample, "--out", tmp_path], cwd=Path(__file__).parent, timeout=1800
    )
    assert done.returncode == 0, done.stdout + done.stderr + (tmp_path / "slowdebug17.txt").read_text()[:20_000]
    rows = {line.split()[0] for line in done.stdout.splitlines() if line}
    assert set(COMPARISONS) - rows == {"bfs"}, "JDK 17 has every printer but dump_bfs"
