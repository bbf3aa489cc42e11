#!/usr/bin/env bash
# The first thing to run on a new site: doctor, and each solver through NCCL against the CPU.
#SBATCH --nodes=2 --ntasks=4 --gpus-per-task=1 --cpus-per-task=4 --time=0:20:00
set -euo pipefail
# Slurm runs a copy of this file, but knows where it came from, unless --chdir has misled it.
script=$(squeue --noheader --jobs "$SLURM_JOB_ID" --format %o)
jobs=$(dirname "${script%%.sbatch*}")/
[[ $jobs == /* && -f $jobs/slurm.sh ]] || jobs=$SLURM_SUBMIT_DIR/${jobs#"$PWD"/}
# shellcheck source=jobs/slurm.sh
source "$jobs/slurm.sh"
run_study gpu_check.cluster "$@"
