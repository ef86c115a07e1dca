# Builds and tries each installer. A tag also attaches them to a draft release.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A Linux bundle runs on the system that built it and on later ones, so this is an old one.
          - { system: ubuntu-22.04, program: dist/tunewell/tunewell, installer: dist/*.deb }
          - { system: macos-latest, program: dist/Tunewell.app/Contents/MacOS/tunewell, installer: dist/*.dmg }
          - { system: windows-latest, program: dist/tunewell/tunewell-cli.exe, installer: dist/*-setup.exe }
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && xargs sudo apt-get install -y < packaging/linux/build-packages.txt
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - run: pip install uv
      - run: python packaging/bundle.py
      - run: python packaging/smoke_test.py ${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: ${{ matrix.installer }}
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: installers
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" installers/* --draft --repo "$GITHUB_REPOSITORY" --title "Tunewell $GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
