"""Get the JDKs of `make test` ready, and drop old recordings."""

from concurrent.futures import ThreadPoolExecutor

from . import cache, jdks

cache.prune()
with ThreadPoolExecutor(2) as pool:
    for jdk in pool.map(jdks.named, ["slowdebug17", *(f"product{version}" for version in jdks.PRODUCT_VERSIONS)]):
        print(f"{jdk} is ready")
