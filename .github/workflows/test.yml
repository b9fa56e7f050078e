name: test

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # These machines have no GPU. Windows has a software adapter, and macOS a virtual one.
  others:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked
      - run: cargo run --locked -- verify --backend gpu

  binaries:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [linux, others]
    strategy:
      matrix:
        system: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --locked --release
      - uses: actions/upload-artifact@v4
        with:
          name: noisekiln-${{ runner.os }}-${{ runner.arch }}
          path: |
            target/release/noisekiln
            target/release/noisekiln.exe
