"""What many tests share. Each recording is made once and then kept in the lab's cache."""

import os
from collections.abc import Iterator

import pytest

import lab
from helpers.damaged_core import DamagedCore

pytest.register_assert_rewrite("helpers.walks")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items) -> None:
    for item in items:
        if {"truth17", "known_crash", "debug_run", "mac"} & set(item.fixturenames) or "slowdebug17" in item.name:
            item.add_marker(pytest.mark.debug_vm)


def pytest_runtest_setup(item) -> None:
    may_wait = item.get_closest_marker("debug_vm") or item.get_closest_marker("long")
    os.environ[lab.jdks.NO_DEBUG_VM] = "" if may_wait else "1"


def pytest_report_header() -> str:
    if lab.kernel_writes_cores():
        return "cores of crashes: the kernel's"
    return "cores of crashes: gdb's, since core_pattern or `ulimit -Hc` keeps the kernel's from the tests"


@pytest.fixture(scope="session", params=lab.PRODUCT_VERSIONS, ids="product{}".format)
def product(request) -> lab.Jdk:
    """Each of the four product JDKs."""
    return lab.product(request.param)


@pytest.fixture(scope="session")
def nest(product) -> lab.Recording:
    """On each product JDK, a SIGSEGV in the loop optimiser: `.core` is the kernel's, `.gcore` gdb's."""
    return lab.record_nest(product)


@pytest.fixture(scope="session")
def nest17() -> lab.Recording:
    """The same on 17 alone, for what does not depend on the JDK."""
    return lab.record_nest(lab.product(17))


@pytest.fixture(scope="session")
def nest11() -> lab.Recording:
    """Its DWARF is the smallest, and the system is unlikely to have a copy."""
    return lab.record_nest(lab.product(11))


@pytest.fixture(scope="session")
def nest25() -> lab.Recording:
    """Its core is the smallest."""
    return lab.record_nest(lab.product(25))


@pytest.fixture(scope="session")
def truth17() -> lab.Recording:
    """The same stop on slowdebug 17, with what the VM's own printers said there."""
    return lab.record_nest(lab.debug(17))


@pytest.fixture(scope="session", params=lab.KNOWN_CRASHES)
def known_crash(request) -> lab.Recording:
    """Each of the three real asserts, on slowdebug 17."""
    return lab.known_crash(request.param)


@pytest.fixture
def cold(tmp_path) -> dict[str, str]:
    """An environment with an empty layout cache, in `tmp_path / "cache"`, and with no debuginfod server."""
    return {"XDG_CACHE_HOME": str(tmp_path / "cache"), "DEBUGINFOD_URLS": ""}


@pytest.fixture(scope="module")
def damaged_core_jdk() -> lab.Jdk:
    """A test file overrides this to get its `damaged_core` from other JDKs."""
    return lab.product(17)


@pytest.fixture(scope="module")
def shared_damaged_core(damaged_core_jdk, tmp_path_factory) -> Iterator[DamagedCore]:
    recording = lab.record_nest(damaged_core_jdk)
    core = recording.copy_core(tmp_path_factory.mktemp("damaged_core") / "core")
    yield DamagedCore(recording, core)
    core.path.unlink()


@pytest.fixture
def damaged_core(shared_damaged_core) -> Iterator[DamagedCore]:
    """A core of NEST to damage. Undoing the damage afterwards is much quicker than a copy for each test."""
    yield shared_damaged_core
    shared_damaged_core.undo_damage()
