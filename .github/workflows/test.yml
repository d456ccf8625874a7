# This workflow passes actionlint, but it has not been run.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  everything:
    name: Lint and all tests, on Linux
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
      - run: make check-platforms

  laptop:
    name: As a user, on ${{ matrix.os }} with Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
        python: ["3.11", "3.14"]
    env:
      # Windows users' folders often have a space in their names.
      ENVIRONMENT: ${{ github.workspace }}/../with space
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Make an environment
        run: |
          python -m venv "$ENVIRONMENT"
          echo "$ENVIRONMENT/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}" >>"$GITHUB_PATH"
      - name: Install, and run the demo without R
        env:
          PANCFS_NO_R: "1"
        run: |
          python -m pip install --only-binary :all: .
          pancfs doctor
          pancfs demo -o "$RUNNER_TEMP/without R"
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: "4.5"
          use-public-rspm: true
      - name: Add R, and run the demo with LASSO
        run: |
          Rscript -e 'install.packages("glmnet")'
          python -m pip install ".[r]" pytest hypothesis
          python -c 'from pancfs import r; r.require("glmnet", "survival")'
          pancfs demo -o "$RUNNER_TEMP/with R"
      - name: Run the tests that need no POSIX signals or Bioconductor
        run: python -m pytest tests/test_install.py tests/nn tests/wavelets tests/selectors/test_lasso.py
