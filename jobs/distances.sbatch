#!/usr/bin/env bash
# A rank on each GPU: sbatch --ntasks=8 jobs/distances.sbatch roads.h5 --pairs trips.csv --output d.h5
#SBATCH --ntasks=1 --gpus-per-task=1 --cpus-per-task=4 --time=1:00:00
#SBATCH --signal=USR1@120 --requeue --open-mode=append
set -euo pipefail
# Slurm runs a copy of this file, but knows where it came from, unless --chdir has misled it.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
jobs=$(dirname "${script%%.sbatch*}")/
[[ $jobs == /* && -f $jobs/slurm.sh ]] || jobs=$SLURM_SUBMIT_DIR/${jobs#"$PWD"/}
# shellcheck source=jobs/slurm.sh
source "$jobs/slurm.sh"
run_job cuda distances "$@"
