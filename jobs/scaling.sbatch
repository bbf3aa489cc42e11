#!/usr/bin/env bash
# Scaling studies up to the job's size: sbatch --ntasks=64 jobs/scaling.sbatch --scale 24
#SBATCH --ntasks=4 --gpus-per-task=1 --cpus-per-task=4 --time=1:00:00
set -euo pipefail
# Slurm runs a copy of this file, but knows where it came from, unless --chdir has misled it.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
jobs=$(dirname "${script%%.sbatch*}")/
[[ $jobs == /* && -f $jobs/slurm.sh ]] || jobs=$SLURM_SUBMIT_DIR/${jobs#"$PWD"/}
# shellcheck source=jobs/slurm.sh
source "$jobs/slurm.sh"
run_study benchmarks.scaling --backend cuda "$@"
