name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  binary:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --release --locked
      - name: Check that it builds the committed site, byte for byte
        run: target/release/speedmatrix build --check --strict
      - name: Pack
        run: |
          cp "target/release/speedmatrix${{ matrix.suffix }}" .
          cp "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/notosans-*/fonts/LICENSE_OFL.txt FONT-LICENSE
          tar -czf "speedmatrix-${{ matrix.target }}.tar.gz" "speedmatrix${{ matrix.suffix }}" README.md LICENSE FONT-LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: speedmatrix-*.tar.gz

  release:
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum speedmatrix-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes speedmatrix-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
