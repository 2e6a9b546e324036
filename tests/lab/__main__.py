"""Get the named JDKs ready, by default those of `make test`, and drop old recordings."""

import sys
from concurrent.futures import ThreadPoolExecutor

from . import cache, jdks

cache.prune()
with ThreadPoolExecutor(2) as pool:
    for jdk in pool.map(jdks.named, sys.argv[1:] or [f"product{version}" for version in jdks.PRODUCT_VERSIONS]):
        print(f"{jdk} is ready")
