#!/usr/bin/env bash
# Checks the CUDA back end on a real GPU: answers, timings, compute-sanitizer and the oracle tests.
# Usage: jobs/gpu-check.sh [STAGE...] [--output FOLDER]; --help has the rest.
# It uses the bundle that it lies in, else the plain build if that can start, else build/bundle.
set -euo pipefail
jobs=$(dirname "$(readlink -f "$0")")
build=${BUILD_DIR:-$jobs/../build}
program=$build/halograph
bundle=$jobs/..
[[ -f $bundle/env.sh ]] || timeout 20 "$program" --version >/dev/null 2>&1 || bundle=$build/bundle
if [[ -f $bundle/env.sh ]]; then
    # shellcheck source=jobs/bundle-env.sh
    source "$bundle/env.sh"
    program=$bundle/bin/halograph
fi
# shellcheck source=jobs/mpi-env.sh
source "$jobs/mpi-env.sh"
PYTHONPATH=$jobs exec "${PYTHON:-python3}" -B -m gpu_check --halograph "$program" "$@"
