#!/usr/bin/env bash
# Builds halograph in build/, or in $BUILD_DIR, and runs its tests. Arguments go to CMake.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=jobs/packages.sh
source "$root/jobs/packages.sh"

pkg-config --exists cmocka 2>/dev/null || install_packages pkg-config libcmocka-dev
need_commands git:git file:file pgrep:procps groff:groff-base tclsh:tcl javac:default-jdk-headless
[[ -f /usr/share/java/jna.jar || ! -f /etc/debian_version ]] || install_packages libjna-java
# Debian's C library lacks the symbol by which tests/leaks.supp excuses Open MPI's strings.
[[ ! -f /etc/debian_version ]] || dpkg -s libc6-dbg &>/dev/null || install_packages libc6-dbg
# Only root can start the tests' own Slurm; for others those tests skip.
((EUID != 0)) || need_commands slurmctld:slurmctld slurmd:slurmd sbatch:slurm-client \
    munged:munge ip:iproute2
need_python "$build/venv" "$root/tests/requirements.txt" \
    cffi h5py igraph matplotlib mpi4py networkx pandas PIL pip pytest scikit_build_core scipy \
    skfem vtkmodules xdist

BUILD_DIR=$build "$root/jobs/build.sh" -DHALOGRAPH_TESTS=ON -DPython3_EXECUTABLE="$PYTHON" "$@"
ctest --test-dir "$build" --output-on-failure --no-tests=error
