# Tests on Linux and macOS, builds the packages, and for a version's tag publishes them.
# PyPI and npm must each list this workflow, and its environment `release`, as a trusted publisher.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked
      - run: scripts/package dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test -f "dist/style-cli-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: built
      - name: Gather the packages
        run: |
          mkdir dist wheels
          for folder in built/*; do
            (cd "$folder" && sha256sum --check SHA256SUMS)
            cp "$folder"/* dist
          done
          cp dist/*.whl wheels
          cd dist && sha256sum -- *.tar.gz *.whl *.tgz >SHA256SUMS
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Publish to npm, the platforms before the package that needs them
        run: |
          for package in dist/style-cli-{linux,darwin}-*.tgz "dist/style-cli-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish "./$package" --access public
          done
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
