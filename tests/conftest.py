"""What many tests share. Each recording is made once and then kept in the lab's cache."""

from collections.abc import Iterator

import pytest

import lab
from helpers.surgery import Patient

pytest.register_assert_rewrite("helpers.walks")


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
def patient_jdk() -> lab.Jdk:
    """A test file overrides this to get its `patient` from other JDKs."""
    return lab.product(17)


@pytest.fixture(scope="module")
def shared_patient(patient_jdk, tmp_path_factory) -> Iterator[Patient]:
    recording = lab.record_nest(patient_jdk)
    core = recording.copy_core(tmp_path_factory.mktemp("patient") / "core")
    yield Patient(recording, core)
    core.path.unlink()


@pytest.fixture
def patient(shared_patient) -> Iterator[Patient]:
    """A core of NEST to damage. Undoing the damage afterwards is much quicker than a copy for each test."""
    yield shared_patient
    shared_patient.heal()
