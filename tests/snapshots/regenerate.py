"""Writes the demo's snapshot, and the kept files of the current version: `python tests/snapshots/regenerate.py`.

The files of a released version are a promise to users. Run this only for a version that has not been released.
"""

import json
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

import lab  # noqa: E402
import sharing  # noqa: E402


def main() -> None:
    demo = HERE.parent.parent / "src/commands/demo.c2s"
    crash, loops = lab.known_crash("bad-dominance"), lab.record(lab.debug(17), lab.NEST, skip=5)
    signal = lab.record(lab.product(17), lab.NEST, skip=5, crash=True)
    version = json.loads(lab.c2scope("save", crash, "-o", demo, "--json").stdout)["result"]["format_version"]
    folder = HERE / f"v{version}"
    folder.mkdir(exist_ok=True)
    shutil.copy(demo, folder / "assert.c2s")
    for name, target in {
        "loops": loops,
        "signal": signal,
        "blocks": sharing.scheduled(),
        "report": crash.hs_err,
    }.items():
        lab.c2scope("save", target, "-o", folder / f"{name}.c2s")
    (folder / "loops.txt").write_text(loops.truth("loops"))


if __name__ == "__main__":
    main()
