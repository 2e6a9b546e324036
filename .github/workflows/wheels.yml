# Builds the abi3 wheels and the source package, and tries each wheel on the system that it is for.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "maturin[zig]>=1.9.4,<2"
      # zig links against an old glibc, so the wheel also loads on the systems that JVMs are kept running on.
      - if: runner.os == 'Linux'
        run: maturin build --release --locked --zig --compatibility manylinux2014 --target ${{ matrix.target }} --out dist
      - if: runner.os == 'macOS'
        run: maturin build --release --locked --target ${{ matrix.target }} --out dist
      - name: Try the wheel
        run: |
          pip install --no-index --find-links dist c2scope
          cd "$RUNNER_TEMP"
          c2scope demo
          c2scope explain ./*.c2s
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "maturin>=1.9.4,<2"
      - run: maturin sdist --out dist
      - name: Try the source package
        run: |
          pip install dist/*.tar.gz
          c2scope --version
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist
