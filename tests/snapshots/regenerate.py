"""Writes the demo's snapshot, and the kept files of the current version: `python tests/snapshots/regenerate.py`.

The files of a released version are a promise to users. Run this only for a version that has not been released.
"""

import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

import lab  # noqa: E402
from corpus import recordings  # noqa: E402
from helpers import CHECKOUT, targets  # noqa: E402


def main() -> None:
    demo = CHECKOUT / "src/commands/demo.c2s"
    crash, loops = lab.known_crash("bad-dominance"), lab.record_nest(lab.debug(17))
    signal = lab.record_nest(lab.product(17))
    version = lab.result("save", crash, "-o", demo, "--keep-constants")["format_version"]
    folder = HERE / f"v{version}"
    folder.mkdir(exist_ok=True)
    shutil.copy(demo, folder / "assert.c2s")
    for name, target in {
        "loops": loops,
        "signal": signal,
        "blocks": targets.scheduled(),
        "report": crash.hs_err,
    }.items():
        lab.c2scope("save", target, "-o", folder / f"{name}.c2s")
    with tempfile.TemporaryDirectory() as scratch:
        recording = recordings.record("conda21.0.0", "TestPartialPeelingAtSingleInputRegion", Path(scratch))
        shutil.copy(recording, folder / "recording.c2s")
    (folder / "loops.txt").write_text(loops.truth("loops"))


if __name__ == "__main__":
    main()
