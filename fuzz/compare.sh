#!/usr/bin/env bash
# How soon libFuzzer, AFL++ and a plain campaign find each planted fault: the table of
# docs/engines.md. Each hunt is also a line on stderr.
#
#     fuzz/compare.sh [MOST_CASES [SEED]...]
#
# MISFOLD, LIBFUZZER_BIN and AFL_BIN can name builds to use in place of new ones.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD most=${1:-2000}
shift || true
seeds=("${@:-1}")
unset "${!MISFOLD_@}"

if [ -z "${MISFOLD:-}" ]; then
  cargo build --release --locked
  MISFOLD=$root/target/release/misfold
fi
if [ -z "${LIBFUZZER_BIN:-}" ]; then
  cargo fuzz build -s none --no-trace-compares
  LIBFUZZER_BIN=$root/fuzz/target/$(rustc --print host-tuple)/release
fi
if [ -z "${AFL_BIN:-}" ]; then
  cargo afl build --release --manifest-path fuzz/Cargo.toml --no-default-features --features afl
  AFL_BIN=$root/fuzz/target/release
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$MISFOLD" faults >planted

# Each hunts for $fault in $target, and prints the cases that it ran and whether one failed.
libfuzzer() {
  mkdir corpus
  MISFOLD_FAULTS=$fault "$LIBFUZZER_BIN/$target" corpus "$root/fuzz/corpus/$target" -seed="$seed" \
    -runs="$most" -entropic=0 -print_final_stats=1 >log 2>&1 || true
  awk '/^misfold: / { found = 1 } /number_of_executed_units/ { print $2, found + 0 }' log
}

# The time of a persistent process counts only once it has ended, so none lasts long.
afl() {
  MISFOLD_FAULTS=$fault AFL_NO_UI=1 AFL_NO_AFFINITY=1 AFL_SKIP_CPUFREQ=1 AFL_FUZZER_LOOPCOUNT=250 \
    AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1 AFL_BENCH_UNTIL_CRASH=1 AFL_DISABLE_TRIM=1 \
    AFL_FAST_CAL=1 AFL_CRASHING_SEEDS_AS_NEW_CRASH=1 cargo afl fuzz -i "$root/fuzz/corpus/$target" \
    -o out -s "$seed" -E "$most" -t 5000 -c - -z "$AFL_BIN/$target" >log 2>&1
  awk '/^execs_done/ { cases = $3 } /^saved_crashes/ { print cases, ($3 > 0) }' out/default/fuzzer_stats
}

campaign() {
  mapfile -t passes < <(awk -v part="${fault%%-*}-" \
    'index($1, part) == 1 && !seen[$2]++ { print "--passes=" $2 }' ../planted)
  "$MISFOLD" fuzz --builtin --fault "$fault" "${passes[@]}" --seed "$seed" --cases "$most" --jobs 1 \
    --max-findings 1 --no-reduce --json 2>log |
    awk -F '[:,]' '/^  "failed"/ { found = $2 > 0 } /^  "generated"/ { cases = $2 + 0 } END { print cases, found }'
}

TIMEFORMAT='%U %S'
while read -r fault _ <&3; do
  target=${fault%%-*}
  target=${target/predicate/predicateinfo}
  for seed in "${seeds[@]}"; do
    for engine in libfuzzer afl campaign; do
      rm -rf hunt && mkdir hunt
      (cd hunt && { time "$engine" >result; } 2>cpu) || { cat hunt/log >&2 && exit 1; }
      echo "$engine $target $fault $(cat hunt/result) $(cat hunt/cpu)" | tee -a hunts >&2
    done
  done
done 3<planted

# The median of a column over some hunts. One that found nothing ranks last.
median() {
  awk "{ print (\$5 ? $1 : \"inf\") }" | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }' |
    sed 's/inf/not found/'
}

echo "| Faults in | Engine | Found | Median cases | Median CPU s | Cases a CPU second |"
echo "|---|---|--:|--:|--:|--:|"
for target in $(cut -d ' ' -f 2 hunts | uniq) all; do
  for engine in libfuzzer afl campaign; do
    grep "^$engine ${target/#all/.*} " hunts >some
    read -r found hunts rate < <(awk '{ found += $5; cases += $4; cpu += $6 + $7 }
      END { print found, NR, int(cases / cpu) }' some)
    # shellcheck disable=SC2016 # These are awk's fields.
    echo "| $target | $engine | $found of $hunts | $(median '$4' <some) | $(median '$6 + $7' <some) | $rate |"
  done
done
