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
          # A Linux binary needs the C library that it was built with or a later one, so an old system builds it.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, image: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, image: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.image }}
    env:
      RUSTUP_TOOLCHAIN: stable
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - name: Install rustup in the container
        if: matrix.image
        run: |
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - run: rustup toolchain install stable --profile minimal
      - name: Build the binary and its wheel
        run: |
          cargo fetch --locked
          cp "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/notosans-*/fonts/LICENSE_OFL.txt FONT-LICENSE
          pipx run --spec 'maturin>=1.9,<2' maturin build --profile dist --out dist
      # A logarithm's last digit depends on the platform, and can move a point of a chart by a pixel.
      - name: Check that the wheel builds the committed site's files and figures
        run: |
          pipx run --spec ./dist/*.whl speedmatrix build --strict --out built
          diff -r --exclude='*.html' --exclude='*.svg' --exclude='*.png' --exclude=.speedmatrix-files site built
          diff <(grep -v '^#' site/.speedmatrix-files) <(grep -v '^#' built/.speedmatrix-files)
      - name: Pack
        run: |
          cp "target/dist/speedmatrix${{ matrix.suffix }}" .
          tar -czf "dist/speedmatrix-${{ matrix.target }}.tar.gz" "speedmatrix${{ matrix.suffix }}" README.md LICENSE FONT-LICENSE
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist/

  release:
    needs: binary
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: sha256sum speedmatrix-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes speedmatrix-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
