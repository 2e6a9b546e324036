"""Cores that are compressed, also cut short or altered, and archives that hold one."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import lab

COMPRESSORS = {"zstd": "-1", "lz4": "-1", "xz": "-0", "gzip": "-1"}


def compressed(recording: lab.Recording, program: str) -> Path:
    def make(folder: Path) -> None:
        with open(recording.core, "rb") as core, open(folder / "packed", "wb") as packed:
            subprocess.run([lab.tool(program), COMPRESSORS[program], "-c"], stdin=core, stdout=packed, check=True)

    return lab.cached(f"compressed/{program}", recording.folder, make) / "packed"


@pytest.mark.parametrize("program", COMPRESSORS)
def test_a_compressed_core_leaves_no_copy(nest25, program, tmp_path):
    done = lab.c2scope("dump-loop", compressed(nest25, program), *nest25.jdk.options, env={"TMPDIR": str(tmp_path)})
    assert lab.loop_shape(done.stdout) == lab.loop_shape(nest25.walk["loops"])
    assert "truncated" not in done.stdout and not list(tmp_path.iterdir())


def test_the_copy_has_no_name_while_it_is_made(nest25, tmp_path):
    command = [lab.tool("c2scope"), "dump-loop", "-", *nest25.jdk.options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    packed = compressed(nest25, "zstd").read_bytes()
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as reader:
        reader.stdin.write(packed[: len(packed) // 2])
        [copy] = [link for link in Path(f"/proc/{reader.pid}/fd").iterdir() if tmp_path in link.readlink().parents]
        assert copy.stat().st_nlink == 0 and not list(tmp_path.iterdir())
        text = reader.communicate(packed[len(packed) // 2 :])[0].decode()
    assert lab.loop_shape(text) == lab.loop_shape(nest25.walk["loops"])


@pytest.mark.parametrize("program", COMPRESSORS)
def test_a_compressed_core_that_is_cut_or_altered(nest25, program, tmp_path):
    packed = bytearray(compressed(nest25, program).read_bytes())
    (tmp_path / "cut").write_bytes(packed[: len(packed) // 10])
    assert "truncated" in lab.refusal("threads", tmp_path / "cut", *nest25.jdk.options)
    packed[len(packed) // 10] ^= 0x55
    (tmp_path / "altered").write_bytes(packed)
    assert "damaged" in lab.refusal("threads", tmp_path / "altered", *nest25.jdk.options)


def test_an_archive_is_called_one(tmp_path):
    (tmp_path / "inside").mkdir()
    for form, name in (("gztar", "tar archive"), ("zip", "zip archive"), ("bztar", "bzip2")):
        archive = shutil.make_archive(str(tmp_path / "core"), form, tmp_path, "inside")
        assert name in lab.refusal("threads", archive)
