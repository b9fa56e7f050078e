#!/usr/bin/env bash
#SBATCH --job-name=noisekiln
#SBATCH --output=noisekiln-%A_%a.log
#SBATCH --requeue
#
# Runs a batch file as an array, each task one shard. Submit it again to finish what failed.
#
#     sbatch --array=1-16 --cpus-per-task=8 batch.sbatch rocks.toml [options of `noisekiln batch`]
#
# Set NOISEKILN to the command's path, if the nodes do not have it on theirs.
set -euo pipefail

: "${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}"
if ((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1 != SLURM_ARRAY_TASK_COUNT)); then
    echo "the array must have no gaps; shards that are done cost little to run again" >&2
    exit 2
fi
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT
exec "${NOISEKILN:-noisekiln}" batch "$@" --shard "$shard" --threads "${SLURM_CPUS_PER_TASK:-$(nproc)}"
