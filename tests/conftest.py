"""The recordings that many tests share. Each is made once and then kept in the lab's cache."""

import pytest

import lab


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
    return lab.record(product, lab.NEST, skip=5, crash=True)


@pytest.fixture(scope="session")
def nest17() -> lab.Recording:
    """The same on 17 alone, for what does not depend on the JDK."""
    return lab.record(lab.product(17), lab.NEST, skip=5, crash=True)


@pytest.fixture(scope="session")
def truth17() -> lab.Recording:
    """The same stop on slowdebug 17, with what the VM's own printers said there."""
    return lab.record(lab.debug(17), lab.NEST, skip=5)


@pytest.fixture(scope="session", params=lab.KNOWN_CRASHES)
def known_crash(request) -> lab.Recording:
    """Each of the three real asserts, on slowdebug 17."""
    return lab.known_crash(request.param)
