"""Parameters that `make test` leaves to `make conformance`."""

from collections.abc import Collection, Iterable

import pytest

import lab


def long(*values: object) -> list:
    return [pytest.param(value, marks=pytest.mark.long) for value in values]


def long_except(quick: Collection, values: Iterable) -> list:
    return [*quick, *long(*(value for value in values if value not in quick))]


# For what hardly depends on the JDK, but should be seen to work on each.
each_product_version = pytest.mark.parametrize("version", long_except([17], lab.PRODUCT_VERSIONS))
each_debug_version = pytest.mark.parametrize("version", long_except([17], lab.DEBUG_VERSIONS))
