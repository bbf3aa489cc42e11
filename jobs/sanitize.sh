#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, in build/sanitized. Arguments go to CMake.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}

[[ ! -x $build/venv/bin/python ]] || export PYTHON=${PYTHON:-$build/venv/bin/python}
# -g1 gives the sanitizers their line numbers, and compiles faster than -g.
BUILD_DIR=$build/sanitized exec "$root/jobs/test.sh" -DHALOGRAPH_SANITIZE=ON \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-g1 -DCMAKE_CXX_FLAGS_DEBUG=-g1 "$@"
