"""The API's functions and classes, which the package hands out on first use."""

import sys

from c2scope._core import export_api

export_api(sys.modules[__name__])
