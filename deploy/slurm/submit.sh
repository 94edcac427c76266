#!/usr/bin/env bash
# Submits a campaign as a Slurm job array, and a job that merges its shards and writes the report.
# Prints the ids of the two jobs.
#
#   submit.sh FOLDER SHARDS [ARGUMENTS OF `misfold fuzz`]...
#
# FOLDER and misfold must be at the same paths on every node. Set MISFOLD if misfold is not on PATH,
# CPUS for more than one core a shard, and SEED to choose the seed. sbatch takes its other settings
# from SBATCH_PARTITION and the like.
set -euo pipefail

if (($# < 2)) || ! [[ $2 =~ ^[1-9][0-9]*$ ]] || (($2 < 2)); then
    echo "usage: $0 FOLDER SHARDS [ARGUMENTS OF \`misfold fuzz\`]...   (2 shards or more)" >&2
    exit 2
fi
here=$(dirname "$(realpath "$0")")
folder=$(realpath --canonicalize-missing "$1")
shards=$2
shift 2

if ! MISFOLD=$(command -v "${MISFOLD:-misfold}"); then
    echo "error: misfold is not on PATH; set MISFOLD to its path" >&2
    exit 2
fi
MISFOLD=$(realpath "$MISFOLD")
export MISFOLD

# The seed is fixed here, so that all shards share it and a requeued one goes on where it stopped.
seed=${SEED:-$(date +%s)}
mkdir -p "$folder/logs"
logs=${folder//%/%%}/logs

array=$(sbatch --parsable --array="0-$((shards - 1))" --output="$logs/%A-%a.log" \
    --cpus-per-task="${CPUS:-1}" "$here/shard.sbatch" "$folder" "$shards" "$seed" "$@")
array=${array%%;*}

# afterany: what a shard found is wanted even if the shard then failed or ran out of time.
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$logs/$array-merge.log" \
    "$here/merge.sbatch" "$folder" "$array")
echo "$array ${merge%%;*}"
