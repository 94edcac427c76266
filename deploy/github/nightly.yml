# A nightly misfold campaign. Copy this file to .github/workflows/.
#
# The shards start from the findings of earlier nights, which the cache carries. The last job merges
# them, publishes the report, and fails only if there is a new finding.
name: Nightly fuzzing

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      mute:
        description: The id of a finding to mute
      why:
        description: Why it is muted

permissions:
  contents: read

# Two runs at once would each save a cache that lacks the other's findings.
concurrency: misfold-nightly

env:
  # Where misfold's source is: the repository variable MISFOLD_GIT, or else this repository.
  MISFOLD_GIT: ${{ vars.MISFOLD_GIT }}
  LLVM: "19"
  TIME: 2h

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Build misfold
        run: |
          rustup update stable
          if [ -n "$MISFOLD_GIT" ]; then from=(--git "$MISFOLD_GIT" misfold); else from=(--path .); fi
          cargo +stable install --locked --root tool "${from[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: misfold
          path: tool/bin/misfold
          retention-days: 1

  fuzz:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: misfold
      - name: Install LLVM
        run: sudo apt-get update && sudo apt-get install -y "llvm-$LLVM"
      - uses: actions/cache/restore@v4
        with:
          path: findings
          key: misfold-findings-${{ github.run_id }}
          restore-keys: misfold-findings-
      - name: Fuzz
        env:
          SHARD: ${{ strategy.job-index }}/${{ strategy.job-total }}
        run: |
          chmod +x misfold
          ./misfold fuzz --llvm "$LLVM" --time "$TIME" --seed "$GITHUB_RUN_ID" --shard "$SHARD" --out findings
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: findings
          overwrite: true
          retention-days: 7

  report:
    needs: [build, fuzz]
    # What a shard found is wanted even if another shard broke.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Install LLVM
        run: sudo apt-get update && sudo apt-get install -y "llvm-$LLVM"
      - uses: actions/cache/restore@v4
        with:
          path: findings
          key: misfold-findings-${{ github.run_id }}
          restore-keys: misfold-findings-
      - name: Merge the shards
        run: |
          install artifacts/misfold/misfold misfold
          ./misfold triage merge --out findings artifacts/shard-*
      - name: See what is fixed
        # 1 says that a finding still fails, and 3 that there is none.
        run: ./misfold triage replay --llvm "$LLVM" --out findings || [ $? -ne 2 ]
      - name: Mute a finding
        if: inputs.mute
        # A mistyped id must not cost the night's findings.
        continue-on-error: true
        env:
          ID: ${{ inputs.mute }}
          WHY: ${{ inputs.why }}
        run: ./misfold triage mute --out findings --why="$WHY" -- "$ID"
      - uses: actions/cache/save@v4
        with:
          path: findings
          key: misfold-findings-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Report
        run: |
          status=0
          ./misfold triage report --out findings --fail-on-new || status=$?
          cat findings/report.md >> "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: findings
          path: findings
          overwrite: true
