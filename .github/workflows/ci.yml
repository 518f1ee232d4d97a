# The checks, and the packages on the machines that they are for. The logic belongs in the scripts,
# which also run without GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { machine: ubuntu-24.04, script: .ci/run }
          - { machine: ubuntu-24.04-arm, script: scripts/test }
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: .ci/in-debian ${{ matrix.script }}

  build:
    strategy:
      fail-fast: false
      matrix:
        platform: [linux, arm, windows]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: .ci/in-debian scripts/release build ${{ matrix.platform }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist-${{ matrix.platform }}
          path: build/dist
          if-no-files-found: error
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: matrix.platform == 'windows'
        with:
          name: windows-tests
          path: build/win64/bin
          if-no-files-found: error
          retention-days: 7

  # In a container with Docker's usual restrictions, a memory limit, no compiler and none of our libraries.
  linux-wheel:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
        python: ["3.10", "3.11", "3.12", "3.14"]
    runs-on: ${{ matrix.machine }}
    container:
      image: python:${{ matrix.python }}-slim
      options: --memory 1g
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: dist-*
          merge-multiple: true
          path: build/dist
      - run: python scripts/try_package.py build/dist

  windows-wheel:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        python: ["3.10", "3.11", "3.12", "3.14"]
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist-windows
          path: build/dist
      - run: python scripts/try_package.py build/dist --windows-tests

  # Wine enforces no sandbox, so only here can it be seen to hold.
  windows-zip-and-sandbox:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        machine: [windows-2022, windows-2025]
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist-windows
          path: build/dist
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: windows-tests
          path: build/win64/bin
      - run: build/win64/bin/windows_os_tests.exe
      - run: python scripts/try_package.py build/dist/spool-windows.zip
