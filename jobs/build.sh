#!/usr/bin/env bash
# Builds build/halograph, or in $BUILD_DIR. Arguments go to CMake.
# Debian packages are installed only if CMake cannot find what it needs.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=jobs/packages.sh
source "$root/jobs/packages.sh"

packages=(build-essential cmake pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev
    zlib1g-dev libjansson-dev libinih-dev libpng-dev)
[[ " ${*^^} " =~ HALOGRAPH_SCOTCH(:[A-Z]+)?=(OFF|NO|FALSE|0)\  ]] || packages+=(libptscotch-dev)

configure() {
    cmake -S "$root" -B "$build" "$@" >"$build/configure.log" 2>&1
}

lacks_debian_packages() {
    command -v dpkg >/dev/null && ! dpkg -s "${packages[@]}" >/dev/null 2>&1
}

# Debian's Scotch is linked with Debian's MPI, so it is of no use beside a site's own.
could_have_debian_scotch() {
    grep -q '^-- halograph: without Scotch.*SCOTCH_ROOT' "$build/configure.log" &&
        grep -q '^MPI_mpi_LIBRARY:FILEPATH=/usr/lib/[^/]*-linux-' "$build/CMakeCache.txt" &&
        command -v dpkg >/dev/null && ! dpkg -s libptscotch-dev >/dev/null 2>&1
}

give_up() {
    cat "$build/configure.log" >&2
    exit 1
}

mkdir -p "$build"
if ! configure "$@"; then
    { lacks_debian_packages && install_packages "${packages[@]}"; } || give_up
    rm -f "$build/CMakeCache.txt" # It would remember what was missing, or a serial HDF5.
    configure "$@" || give_up
elif could_have_debian_scotch && install_packages libptscotch-dev; then
    configure "$@" || give_up
fi
grep -- '^-- halograph:' "$build/configure.log"
cmake --build "$build" --parallel "$(nproc)" | grep -vE '^\[' || ((PIPESTATUS[0] == 0))
echo "Built $build/halograph"
