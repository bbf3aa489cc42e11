#!/usr/bin/env bash
# Checks the CUDA back end on a real GPU: answers, timings, compute-sanitizer and the oracle tests.
# Usage: jobs/gpu-check.sh [STAGE...] [--output FOLDER]; --help has the rest.
# It uses the bundle or the installation that it lies in. In a checkout it uses the plain build if
# that can start, and else build/bundle.
set -euo pipefail
jobs=$(dirname "$(readlink -f "$0")")
# shellcheck source=jobs/program.sh
source "$jobs/program.sh"
bundle=$jobs/..
if [[ -n $build ]] && ! timeout 20 "$halograph" --version >/dev/null 2>&1; then
    bundle=$build/bundle
fi
if [[ -f $bundle/env.sh ]]; then
    # shellcheck source=jobs/bundle-env.sh
    source "$bundle/env.sh"
    halograph=$bundle/bin/halograph
fi
# shellcheck source=jobs/mpi-env.sh
source "$jobs/mpi-env.sh"
PYTHONPATH=$jobs exec "${PYTHON:-python3}" -B -m gpu_check --halograph "$halograph" "$@"
