#!/usr/bin/env bash
# Builds halograph and runs its tests, then those for memory faults again under the sanitizers.
# Arguments go to CMake.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=jobs/packages.sh
source "$root/jobs/packages.sh"

pkg-config --exists cmocka 2>/dev/null || install_packages pkg-config libcmocka-dev
need_commands git:git file:file pgrep:procps
# Debian's C library lacks the symbol by which tests/leaks.supp excuses Open MPI's strings.
[[ ! -f /etc/debian_version ]] || dpkg -s libc6-dbg &>/dev/null || install_packages libc6-dbg
# Only root can start the tests' own Slurm; for others those tests skip.
((EUID != 0)) || need_commands slurmctld:slurmctld slurmd:slurmd sbatch:slurm-client \
    munged:munge ip:iproute2
need_python "$build/venv" "$root/tests/requirements.txt" \
    h5py igraph matplotlib networkx PIL pytest scipy vtkmodules xdist
options=(-DHALOGRAPH_TESTS=ON -DPython3_EXECUTABLE="$PYTHON" "$@")

BUILD_DIR=$build "$root/jobs/build.sh" "${options[@]}"
ctest --test-dir "$build" --output-on-failure --no-tests=error

BUILD_DIR=$build/sanitized "$root/jobs/build.sh" "${options[@]}" -DHALOGRAPH_SANITIZE=ON \
    -DCMAKE_BUILD_TYPE=Debug
ctest --test-dir "$build/sanitized" --output-on-failure --no-tests=error
