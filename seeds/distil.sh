#!/usr/bin/env bash
# Writes seeds/rewrites.txt anew, from campaigns with feedback that start from nothing.
#
#     seeds/distil.sh LLVM [SECONDS_FOR_EACH_PART]
#
# MISFOLD can name a build to use in place of a new one.
set -euo pipefail
cd "$(dirname "$0")/.."
llvm=$1 seconds=${2:-10}

# Each pass, its parts of the time, and the bytes from which a rewrite costs more than it is worth.
# Other passes need so much code that the generator serves them better.
passes=(
  instcombine:24:700 instsimplify:3:700 vector-combine:2:700 slp-vectorizer:6:1300 simplifycfg:2:700
  aggressive-instcombine:1:700 reassociate:1:700 correlated-propagation:1:700 gvn:1:700 indvars:2:700
  constraint-elimination:1:700 memcpyopt:1:700 dse:1:700 separate-const-offset-from-gep:1:700
)

if [ -z "${MISFOLD:-}" ]; then
  cargo build --release --locked
  MISFOLD=$PWD/target/release/misfold
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for entry in "${passes[@]}"; do
  IFS=: read -r pass parts most_bytes <<<"$entry"
  out=$scratch/$pass
  "$MISFOLD" fuzz --llvm "$llvm" --passes "$pass" --time "$((parts * seconds))s" --seed 1 \
    --feedback on --no-rewrites --no-reduce --out "$out" >&2
  # A layout follows from its triple.
  find "$out/corpus" -name '*.ll' -size "-${most_bytes}c" -print0 | sort -z | xargs -0 cat |
    awk '/^; RUN:/ { print (seen++ ? ";" : $0); next } NF && !/^(target datalayout|source_filename)/'
done >"$scratch/rewrites.txt"
mv "$scratch/rewrites.txt" seeds/rewrites.txt
