# Fuzzes a pull request to LLVM against its base. Copy this file to .github/workflows/, and set the
# repository variable MISFOLD_GIT to where misfold's source is.
#
# It fails on a regression, and puts the reduced test in the job's summary.
name: Fuzz the patch

on:
  pull_request:
    paths: ["llvm/**"]

permissions:
  contents: read

concurrency:
  group: misfold-${{ github.ref }}
  cancel-in-progress: true

env:
  CCACHE_DIR: ${{ github.workspace }}/.ccache
  CCACHE_MAXSIZE: 2G

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    steps:
      # HEAD is the pull request merged into its base, so HEAD^ is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: .ccache
          key: misfold-ccache-${{ github.sha }}
          restore-keys: misfold-ccache-
      - name: Install the tools
        env:
          MISFOLD_GIT: ${{ vars.MISFOLD_GIT }}
        run: |
          sudo apt-get update && sudo apt-get install -y ccache clang lld ninja-build
          rustup update stable
          cargo +stable install --locked --git "$MISFOLD_GIT" misfold
      - name: Build the base, and then the patch
        run: |
          patched=$(git rev-parse HEAD)
          git diff HEAD^ HEAD > patch.diff
          git checkout -q HEAD^
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
            -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DLLVM_USE_LINKER=lld \
            -DLLVM_CCACHE_BUILD=ON -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_BUILD_LLVM_DYLIB=ON \
            -DLLVM_TARGETS_TO_BUILD='X86;AArch64'
          ninja -C build LLVM
          mkdir -p base/lib && cp -a build/lib/libLLVM*.so* base/lib
          git checkout -q "$patched"
          ninja -C build LLVM
      - name: Fuzz for two minutes
        run: misfold fuzz --llvm build --baseline base --diff patch.diff --time 2m --fail-on-new | tee fuzz.txt
        # This shell fails the step if any part of a pipe does.
        shell: bash
      - name: Write the summary
        if: ${{ !cancelled() && hashFiles('fuzz.txt') != '' }}
        run: |
          shopt -s nullglob
          for file in fuzz.txt misfold-out/findings/*/test.ll; do
            # Indented, whatever the file holds stays text.
            printf '### %s\n\n' "$file"
            sed 's/^/    /' "$file"
            echo
          done >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: misfold-out
