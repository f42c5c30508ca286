# A tag `vVERSION` makes a draft release. A manual run only builds. Nothing goes to a package registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - name: Check out links as links, and line ends as they are
        run: |
          git config --global core.symlinks true
          git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # On Linux both are built in a manylinux container, so that they run on glibc 2.28.
      - name: Build the command's wheel
        uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          working-directory: sdk/cli
          args: --release --out ../../dist
      - name: Build the package's wheel
        uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          rust-toolchain: "1.95"
          target: ${{ matrix.target }}
          manylinux: "2_28"
          working-directory: sdk/python
          args: --release --out ../../dist
      - name: Try both outside the checkout
        run: |
          python -m pip install --no-index dist/*.whl
          cd "$RUNNER_TEMP"
          skillrack new demo
          skillrack check demo
          python -c 'import skillrack; assert skillrack.load_skill("demo").name == "demo"'
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(skillrack --version)" = "skillrack ${GITHUB_REF_NAME#v}"
      - name: Pack the binary
        run: python .ci/archive.py dist/skillrack_cli-*.whl "$TARGET" archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*
            archives/*
          if-no-files-found: error

  npm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci --ignore-scripts && npm pack
        working-directory: sdk/typescript
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: sdk/typescript/*.tgz
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: [build, npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Draft the release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir files
          find artifacts -type f -exec mv --target-directory files {} +
          (cd files && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" files/* SHA256SUMS --draft --verify-tag --generate-notes
