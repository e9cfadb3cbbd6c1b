# This workflow passes actionlint, but it has never run: machiyomi has been tested only on Linux.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.task }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        task: [wheel, test]
        include:
          - os: ubuntu-latest
            task: lint
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # That of constraints.txt.
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install majiang-ai, without which the tests of its adapter skip
        if: matrix.task == 'test'
        working-directory: benchmarks/majiang
        run: npm install --no-audit --no-fund
      - run: python tasks.py ${{ matrix.task }}
