#!/usr/bin/env bash
# Strong and weak scaling of each solver under mpirun, as CSV and plots. --help has the options.
set -euo pipefail
jobs=$(dirname "$(readlink -f "$0")")
# shellcheck source=jobs/program.sh
source "$jobs/program.sh"
# shellcheck source=jobs/packages.sh
source "$jobs/packages.sh"
[[ -z $build || -x $halograph ]] || "$jobs/build.sh"
writable=${build:-${XDG_CACHE_HOME:-$HOME/.cache}/halograph} # An installation may be read-only.
need_python "$writable/plot-venv" "$jobs/plot-requirements.txt" matplotlib
PYTHONPATH=$jobs exec "$PYTHON" -B -m benchmarks.scaling --halograph "$halograph" \
    --launcher "mpirun --oversubscribe --bind-to none -np" "$@"
