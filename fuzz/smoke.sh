#!/usr/bin/env bash
# Builds the targets for both engines without optimization, runs each briefly, and takes a planted
# fault from each engine to a finding. It needs cargo-fuzz, cargo-afl, clang-22 and llvm-22.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
unset "${!MISFOLD_@}"

cargo build --locked --workspace --bins
misfold=$root/target/debug/misfold

export CARGO_PROFILE_DEV_DEBUG=false
cargo fuzz build -s none --dev --no-trace-compares --target-dir target/smoke-libfuzzer
AFL_OPT_LEVEL=0 RUSTFLAGS=-Ccodegen-units=16 cargo afl build --locked --manifest-path fuzz/Cargo.toml \
  --no-default-features --features afl --target-dir target/smoke-afl
libfuzzer_bin=$root/target/smoke-libfuzzer/$(rustc --print host-tuple)/debug
afl_bin=$root/target/smoke-afl/debug
targets=$(cargo fuzz list)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  tail -n 200 log
  echo "smoke.sh: $*" >&2
  exit 1
}

# Each takes a target and a number of inputs, fails if the engine stopped at one, and leaves that
# one below `found`.
libfuzzer() {
  rm -rf corpus found && mkdir corpus found
  "$libfuzzer_bin/$1" corpus "$root/fuzz/corpus/$1" -runs="$2" -seed=1 -timeout=60 \
    -artifact_prefix=found/ "${@:3}" >log 2>&1
}

afl() {
  rm -rf found
  AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 \
    AFL_FAST_CAL=1 AFL_DISABLE_TRIM=1 AFL_BENCH_UNTIL_CRASH=1 AFL_CRASHING_SEEDS_AS_NEW_CRASH=1 \
    AFL_DEBUG_CHILD=1 cargo afl fuzz -i "$root/fuzz/corpus/$1" -o found -s 1 -E "$2" -t 20000 -c - \
    "$afl_bin/$1" >log 2>&1 || fail "AFL++ cannot run $1"
  grep -q 'Persistent mode binary detected' log || fail "$1 is not persistent"
  ! compgen -G 'found/default/crashes/id*' >/dev/null
}

# A target that has started, and then stops without a panic, has found a bug in its optimizer.
blames_the_optimizer() {
  grep -q '^Fuzzing ' log && ! grep -q 'panicked at' log
}

for target in $targets; do
  for engine in libfuzzer afl; do
    case $engine/$target in
      afl/parse | afl/generate | afl/reduce) continue ;;
      */parse) run=(2000 -dict="$root/fuzz/parse.dict") ;;
      */reduce) run=(10) ;;
      *) run=(40) ;;
    esac
    echo "$engine: $target"
    if ! "$engine" "$target" "${run[@]}"; then
      { [ "$target" = llvm ] && blames_the_optimizer; } || fail "$target failed under $engine"
      echo "It has found a bug in LLVM, which is no failure of misfold's."
    fi
  done
done

# Takes the engine and the target. What it stops at has to become a small finding.
find_and_import() {
  rm -rf misfold-out
  ! "$1" "$2" 2000 || fail "$1 did not stop"
  blames_the_optimizer || fail "$2 panicked"
  "$misfold" triage import --target "$2" found >log || fail "the import failed"
  "$misfold" triage list --all >log
  grep -qE ' [0-9]+ hits?; [0-9] instructions?' log || fail "there is no reduced finding"
}

for engine in libfuzzer afl; do
  echo "$engine: a planted fault"
  MISFOLD_FAULTS=predicate-ignores-other-predecessors find_and_import "$engine" predicateinfo
done

stand_in() {
  clang-22 -shared -fPIC "$root/fuzz/stand-in.c" -Wl,--no-as-needed /usr/lib/*/libLLVM.so.22.* "$@"
}

echo "An instrumented LLVM guides both engines"
stand_in -o instrumented.so -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,stack-depth
MISFOLD_LLVM=./instrumented.so MISFOLD_PASSES=verify libfuzzer llvm 10 || fail "it did not run"
grep -q 'Loaded 2 modules' log || fail "libFuzzer does not see the library's counters"
stand_in -o guarded.so -fsanitize-coverage=trace-pc-guard
AFL_DEBUG=1 MISFOLD_LLVM=./guarded.so MISFOLD_PASSES=verify afl llvm 10 || fail "it did not run"
[ "$(grep -aoE '\([0-9]+ edges\)' log | sort -u | wc -l)" -ge 2 ] ||
  fail "AFL++ does not see the library's guards"

stand_in -o crashing.so
export MISFOLD_LLVM=$scratch/crashing.so MISFOLD_PASSES=adce
echo "A crash in LLVM stops the target until it is muted"
find_and_import libfuzzer llvm
"$misfold" triage mute "$(ls misfold-out/findings)"
for engine in libfuzzer afl; do
  "$engine" llvm 10 || fail "$engine stopped at a muted crash"
done
