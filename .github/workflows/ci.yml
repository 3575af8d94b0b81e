name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    name: Every check on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones the checkout
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  app:
    name: ${{ matrix.system }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: ubuntu-24.04
            python: "3.14"
            app: leapscope
            command: leapscope/leapscope
          - system: macos-latest
            python: "3.12"
            app: Leapscope.app
            command: Leapscope.app/Contents/MacOS/leapscope
          - system: macos-15-intel
            python: "3.13"
            app: Leapscope.app
            command: Leapscope.app/Contents/MacOS/leapscope
          - system: windows-latest
            python: "3.12"
            app: leapscope
            command: leapscope/leapscope-cli.exe
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: .ci/system-packages
      - run: python launch.py test
      - run: python launch.py build
      - run: dist/${{ matrix.command }} poster
      - name: Pack the app, keeping its links and permissions
        run: tar -czf leapscope.tar.gz -C dist ${{ matrix.app }}
      - uses: actions/upload-artifact@v4
        with:
          name: leapscope-${{ runner.os }}-${{ runner.arch }}
          path: leapscope.tar.gz
