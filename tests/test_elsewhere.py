"""A core or process whose files are not where it says: moved, replaced, zipped, shared, or on a server."""

import http.server
import os
import re
import shutil
import struct
import subprocess
import threading
import zipfile
import zlib
from pathlib import Path

import pytest

import lab
from helpers.marks import long
from helpers.walks import assert_tree_from_dwarf
from lab import debuggers, elf

# The core then lacks libjvm's constants, and the names of the JDK's methods.
LEAN = ("-XX:-DumpPrivateMappingsInCore", "-XX:-DumpSharedMappingsInCore", "-XX:ArchiveRelocationMode=0")


def moved(recording: lab.Recording, to: Path, source: Path | None = None) -> tuple[Path, Path]:
    """A copy of the core whose notes name a JDK that isn't there, and the path of that JDK."""
    old = bytes(recording.jdk.root)
    new = b"/" + b"x" * (len(old) - 1)
    lab.sparse_copy(source or recording.core, to)
    with open(to, "r+b") as file:
        for offset in (0, to.stat().st_size - (1 << 20)):
            file.seek(offset)
            notes = file.read(1 << 20)
            file.seek(offset)
            file.write(notes.replace(old, new))
    return to, Path(new.decode(), recording.jdk.home.relative_to(recording.jdk.root))


def link(path: Path, to: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(to)


@pytest.fixture(scope="module")
def lean() -> lab.Recording:
    """C2 is compiling a method of the JDK, whose name lies in the CDS archive."""
    workload = lab.java("Idle", "-Xcomp", "-Xshare:on", *LEAN, *lab.compile_only("java.lang.String*::*"))
    return lab.record(lab.product(17), workload, at="Compile::Optimize", crash=True)


def method(crash: lab.Recording) -> str:
    return re.search(r"(?m)^C2:.* java\.lang\.(\S+::\S+)", crash.hs_err.read_text())[1]


@pytest.mark.parametrize("kind", ["core", "gcore"])
def test_read_only_pages_come_from_a_sysroot(lean, kind, tmp_path):
    core, home = moved(lean, tmp_path / "core", getattr(lean, kind))
    bare = lab.c2scope("threads", core, *lean.jdk.options).stdout
    assert method(lean) not in bare and "lacks pages of classes.jsa" in bare
    link(tmp_path / "root" / home.relative_to("/"), lean.jdk.home)
    for root in (tmp_path / "root", lean.jdk.home):
        text = lab.c2scope("threads", core, "--sysroot", root, *lean.jdk.options).stdout
        assert method(lean) in text and "JDK 17" in text and "lacks pages of classes" not in text


def test_a_replaced_jdk_lends_no_pages(lean, tmp_path):
    core, home = moved(lean, tmp_path / "core")
    server = tmp_path / "root" / home.relative_to("/") / "lib/server"
    link(server / "libjvm.so", lab.product(21).libjvm)
    link(server / "classes.jsa", lean.jdk.libjvm.with_name("classes_nocoops.jsa"))
    text = lab.c2scope("threads", core, "--sysroot", tmp_path / "root", *lean.jdk.options).stdout
    assert "lacks pages of classes.jsa" in text and "lacks pages of libjvm.so" in text and method(lean) not in text


def test_a_debug_file_is_no_library(nest17):
    assert "not a library" in lab.refusal("threads", nest17, "--libjvm", nest17.jdk.debug_file)


def test_a_deleted_jdk_needs_only_its_debug_file(nest17, tmp_path):
    assert_tree_from_dwarf(nest17, moved(nest17, tmp_path / "core")[0], *nest17.jdk.options)


@pytest.mark.parametrize("name", ["libjvm.diz", *long("libjvm.debuginfo")])
def test_the_jdks_own_debug_files(nest11, name, tmp_path, cold):
    libjvm = shutil.copy(nest11.jdk.libjvm, tmp_path)
    if name.endswith(".diz"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
            archive.write(nest11.jdk.debug_file, "libjvm.debuginfo")
    else:
        link(tmp_path / name, nest11.jdk.debug_file)
    assert_tree_from_dwarf(nest11, nest11.core, "--libjvm", libjvm, env=cold)


@pytest.mark.long
@pytest.mark.parametrize("form", [[], ["--dwarf-5"]], ids=["gnu", "dwarf5"])
def test_dwarf_that_dwz_has_shared(nest11, form, tmp_path, cold):
    def make(folder: Path) -> None:
        inflate = [lab.tool("objcopy"), "--decompress-debug-sections", nest11.jdk.debug_file, folder / "libjvm.debug"]
        subprocess.run(inflate, check=True)
        shutil.copy(folder / "libjvm.debug", folder / "twin")
        (folder / ".dwz").mkdir()
        options = ["-l", "none", "-L", "none", "-m", ".dwz/jdk", "-M", "/usr/lib/debug/.dwz/jdk", *form]
        subprocess.run([lab.tool("dwz"), *options, "libjvm.debug", "twin"], cwd=folder, check=True)
        (folder / "twin").unlink()

    folder = lab.cached("dwz/product11", (nest11.jdk.identity, form), make)
    alone = shutil.copy(folder / "libjvm.debug", tmp_path)
    assert "dwz's shared file" in lab.refusal("graph", nest11.core, "--debug-file", alone, env=cold)
    options = ["--debug-file", alone, "--debug-dir", folder]
    assert_tree_from_dwarf(nest11, nest11.core, *options, env=cold)
    for command in ("graph", "explain"):
        assert lab.c2scope(command, nest11.core, *options, env=cold).stdout == lab.c2scope(command, nest11).stdout


@pytest.fixture
def server(tmp_path):
    """A debuginfod server on loopback: `files` by path, and the paths that were `asked` for."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            served.token = self.headers["X-Token"]
            served.may_answer.wait()
            if self.path not in served.files:
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(served.files[self.path].read_bytes())

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.asked, served.may_answer = {}, [], threading.Event()
        served.may_answer.set()
        served.env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{served.server_port}/", "no_proxy": "127.0.0.1"}
        served.env["DEBUGINFOD_CACHE_PATH"] = str(tmp_path / "debuginfod")
        threading.Thread(target=served.serve_forever, daemon=True).start()
        yield served
        served.may_answer.set()
        served.shutdown()


def test_a_download_from_debuginfod_is_checked_and_kept(nest11, server, tmp_path, cold):
    core, _ = moved(nest11, tmp_path / "core")
    path = f"/buildid/{nest11.jdk.build_id}/debuginfo"
    kept = tmp_path / "debuginfod" / nest11.jdk.build_id / "debuginfo"
    assert "debuginfod" not in lab.refusal("threads", core, env=cold) and not server.asked
    server.files[path] = nest11.jdk.java
    assert "another build" in lab.refusal("threads", core, env=cold | server.env)
    kept.unlink()
    server.files[path] = nest11.jdk.debug_file
    assert_tree_from_dwarf(nest11, core, env=cold | server.env)
    assert kept.stat().st_size == server.files[path].stat().st_size and server.asked == [path, path]


def test_elfutils_settings_hold(nest11, server, tmp_path, cold):
    """A URL without a scheme, a file of headers, and a limit on the time."""
    (tmp_path / "headers").write_text("X-Token: letmein\n")
    env = cold | server.env | {"DEBUGINFOD_URLS": f"127.0.0.1:{server.server_port}", "DEBUGINFOD_MAXTIME": "1"}
    server.may_answer.clear()
    env["DEBUGINFOD_HEADERS_FILE"] = str(tmp_path / "headers")
    done = lab.c2scope("threads", nest11.core, env=env, timeout=60)
    assert "no DWARF" in done.stdout and server.token == "letmein"


@pytest.mark.parametrize("elfutils", [None, *long("0.194")])
def test_an_unsigned_file_is_neither_used_nor_kept_under_ima_enforcing(nest11, server, elfutils, tmp_path, cold):
    server.files[f"/buildid/{nest11.jdk.build_id}/debuginfo"] = nest11.jdk.debug_file
    env = cold | server.env | {"DEBUGINFOD_URLS": f"ima:enforcing {server.env['DEBUGINFOD_URLS']}"}
    if elfutils:
        env["PATH"] = f"{debuggers.from_conda('elfutils', elfutils, 'debuginfod-find').parent}:{os.environ['PATH']}"
    assert "no DWARF" in lab.c2scope("threads", nest11.core, env=env).stdout
    assert not [file for file in tmp_path.glob("debuginfod/*/debuginfo") if file.stat().st_size]


def test_the_mappings_of_a_core_in_any_order(nest17, tmp_path):
    core = lab.sparse_copy(nest17.core, tmp_path / "core")
    notes = next(segment for segment in elf.segments(core) if segment.kind == elf.PT_NOTE)
    with open(core, "r+b") as file:
        file.seek(notes.offset)
        data = file.read(notes.size)
        start = data.index(struct.pack("<I", elf.NT_FILE) + b"CORE") + 12
        [count] = struct.unpack_from("<Q", data, start)
        entries = [data[start + 16 + 24 * at :][:24] for at in range(count)]
        names = data[start + 16 + 24 * count :].split(b"\0")[:count]
        file.seek(notes.offset + start + 16)
        file.write(b"".join(reversed(entries)) + b"\0".join(reversed(names)))
    assert_tree_from_dwarf(nest17, core, *nest17.jdk.options)
    frames = lab.result("explain", core, *nest17.jdk.options)["crash"]["frames"]
    in_report = re.findall(r"(?m)^V +\[libjvm.so\+(\w+)\]", nest17.hs_err.read_text(errors="replace"))
    assert len(in_report) > 5 and set(in_report) <= {frame["offset"] for frame in frames}


def test_without_a_build_id_the_bytes_decide(nest11, tmp_path, cold):
    """The note's type is cleared in the core and in a copy of the library."""
    core, library = nest11.copy_core(tmp_path / "core"), bytearray(nest11.jdk.libjvm.read_bytes())
    note_type = library.index(b"GNU\0" + bytes.fromhex(nest11.jdk.build_id)) - 4
    library[note_type] = 0
    # Debian's debug link is to the file as it was before packaging.
    checksum = library.rindex(b"libjvm.debuginfo") + 20
    library[checksum : checksum + 4] = zlib.crc32(nest11.jdk.debug_file.read_bytes()).to_bytes(4, "little")
    core.write(nest11.libjvm_address + note_type, 0, size=1)
    (tmp_path / "libjvm.so").write_bytes(library)
    options = [core.path, "--libjvm", tmp_path / "libjvm.so", "--debug-file"]
    assert "another build" in lab.refusal("threads", *options, lab.product(17).debug_file)
    assert_tree_from_dwarf(nest11, *options, nest11.jdk.debug_file, env=cold)
    library[len(library) // 3] ^= 1
    (tmp_path / "libjvm.so").write_bytes(library)
    assert "another build" in lab.refusal("threads", *options, nest11.jdk.debug_file, env=cold)


def test_a_jvm_in_another_mount_and_pid_namespace(tmp_path):
    """Its JDK is mounted on a folder that is empty for us."""
    jdk, inside = lab.product(17), tmp_path / "jdk"
    inside.mkdir()
    workload = lab.wide(150)
    start = ["sh", "-c", 'mount --bind "$0" "$1" && shift && exec "$@"', jdk.home, inside, inside / "bin/java"]
    unshare = [lab.tool("unshare"), "--map-root-user", "--mount", "--pid", "--kill-child"]
    command = [*unshare, *start, *workload.command(jdk)[1:]]
    with lab.started(command, env={"PATH": "/usr/bin:/bin", "LD_LIBRARY_PATH": f"{inside}/lib"}) as outer:
        children = Path(f"/proc/{outer.pid}/task/{outer.pid}/children")
        lab.wait_until(children.read_text, "the namespace's first process")
        target = ["--pid", int(children.read_text()), *jdk.options]

        def is_in_a_phase() -> bool:
            assert outer.poll() is None
            return "Wide::kernel, " in lab.c2scope("node", *target, 0, status=None).stdout

        lab.wait_until(is_in_a_phase, "the compilation")
        assert str(inside) in Path(f"/proc/{target[1]}/maps").read_text() and not list(inside.iterdir())
