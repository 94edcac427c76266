#!/usr/bin/env bash
#SBATCH --job-name=misfold-merge
#SBATCH --requeue
#SBATCH --open-mode=append
# Merges the shards of one job array, and writes the report. It is safe to run again at any point.
set -euo pipefail
shopt -s nullglob

folder=$1 array=$2
own=$folder/shards/$array

shards=()
for mark in "$own"/*/format.json; do
    shards+=("$(dirname "$mark")")
done
if ((${#shards[@]} > 0)); then
    "$MISFOLD" triage merge --out "$folder" "${shards[@]}"
    rm -rf "$own"
elif ((${SLURM_RESTART_COUNT:-0} == 0)); then
    echo "error: no shard got as far as making its folder; see $folder/logs" >&2
    exit 2
fi

"$MISFOLD" triage report --out "$folder"
"$MISFOLD" triage list --out "$folder"
