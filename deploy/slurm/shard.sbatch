#!/usr/bin/env bash
#SBATCH --job-name=misfold
#SBATCH --requeue
#SBATCH --open-mode=append
# One shard of a campaign, in a folder of its own. submit.sh gives the arguments.
set -euo pipefail

folder=$1 shards=$2 seed=$3
shift 3
own=$folder/shards/$SLURM_ARRAY_JOB_ID/$SLURM_ARRAY_TASK_ID

# With the earlier findings at hand, the shard spends little time on finding them again.
if [[ -e $folder/format.json ]]; then
    "$MISFOLD" triage merge --out "$own" "$folder"
fi

# exec, so that the SIGTERM of a requeue reaches misfold, which then records where it stopped.
exec "$MISFOLD" fuzz --out "$own" --seed "$seed" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
