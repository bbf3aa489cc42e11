#!/usr/bin/env bash
# Builds build/halograph, or in $BUILD_DIR. Arguments go to CMake.
# Debian packages are installed only if CMake cannot find what it needs.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
# shellcheck source=jobs/packages.sh
source "$root/jobs/packages.sh"

packages=(build-essential cmake pkg-config openmpi-bin libopenmpi-dev libhdf5-openmpi-dev
    zlib1g-dev libjansson-dev libinih-dev libpng-dev libptscotch-dev)

configure() {
    cmake -S "$root" -B "$build" "$@" >"$build/configure.log" 2>&1
}

lacks_debian_packages() {
    command -v dpkg >/dev/null && ! dpkg -s "${packages[@]}" >/dev/null 2>&1
}

mkdir -p "$build"
if ! configure "$@"; then
    # The cache would remember what was missing, or a serial HDF5.
    if ! { lacks_debian_packages && install_packages "${packages[@]}" &&
        rm -f "$build/CMakeCache.txt" && configure "$@"; }; then
        cat "$build/configure.log" >&2
        exit 1
    fi
fi
grep -- '^-- halograph:' "$build/configure.log"
cmake --build "$build" --parallel "$(nproc)" | grep -vE '^\[' || ((PIPESTATUS[0] == 0))
echo "Built $build/halograph"
