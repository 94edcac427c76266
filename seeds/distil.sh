#!/usr/bin/env bash
# Writes seeds/rewrites.txt anew, from campaigns with feedback that start from nothing.
#
#     seeds/distil.sh LLVM [SECONDS_FOR_EACH_PART]
#
# MISFOLD can name a build to use in place of a new one.
set -euo pipefail
cd "$(dirname "$0")/.."
llvm=$1 seconds=${2:-10}

# Each pass, and its parts of the time. These are the ones that work on little code at a time.
passes=(
  instcombine:24 instsimplify:3 vector-combine:2 simplifycfg:2 aggressive-instcombine:1 reassociate:1
  correlated-propagation:1 constraint-elimination:1 gvn:1 indvars:2 memcpyopt:1 dse:1
  separate-const-offset-from-gep:1
)
# A longer one costs more room and more time than it is worth.
most_bytes=700

if [ -z "${MISFOLD:-}" ]; then
  cargo build --release --locked
  MISFOLD=$PWD/target/release/misfold
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for entry in "${passes[@]}"; do
  out=$scratch/${entry%:*}
  "$MISFOLD" fuzz --llvm "$llvm" --passes "${entry%:*}" --time "$((${entry#*:} * seconds))s" --seed 1 \
    --feedback on --no-rewrites --no-reduce --out "$out" >&2
  # A layout follows from its triple.
  find "$out/corpus" -name '*.ll' -size "-${most_bytes}c" -print0 | sort -z | xargs -0 cat |
    awk '/^; RUN:/ { print (seen++ ? ";" : $0); next } NF && !/^(target datalayout|source_filename)/'
done >"$scratch/rewrites.txt"
mv "$scratch/rewrites.txt" seeds/rewrites.txt
