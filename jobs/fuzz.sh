#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under the sanitizers: jobs/fuzz.sh [SECONDS [PARSER...]]
# Each one's corpus and findings stay in build/fuzz/PARSER.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
build=${BUILD_DIR:-$root/build}
seconds=${1:-600}
parsers=("${@:2}")
((${#parsers[@]})) ||
    parsers=(edges lists tables dimacs metis market maps records weights gmsh recipes settings
        formulas heat names lookups)
# shellcheck source=jobs/packages.sh
source "$root/jobs/packages.sh"

need_commands clang:clang
compgen -G '/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer*' >/dev/null ||
    install_packages libclang-rt-dev
compgen -G '/usr/lib/llvm-*/lib/clang/*/include/omp.h' >/dev/null || install_packages libomp-dev
need_python "$build/venv" "$root/tests/requirements.txt" numpy pytest
BUILD_DIR=$build/fuzz "$root/jobs/build.sh" -DCMAKE_C_COMPILER=clang -DHALOGRAPH_CUDA=OFF \
    -DHALOGRAPH_FUZZ=ON -DHALOGRAPH_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug

# Every try writes a file, which is several times faster in memory.
scratch=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
status=0
for parser in "${parsers[@]}"; do
    kept=$build/fuzz/$parser
    mkdir -p "$kept/corpus"
    HALOGRAPH_BUILD=$build/fuzz "$PYTHON" -B "$root/tests/samples.py" "$parser" "$kept/corpus"
    if HALOGRAPH_PARSER=$parser "$root/tests/with-mpi-env.sh" "$build/fuzz/tests/fuzz-parsers" \
        -max_total_time="$seconds" -max_len=2048 -timeout=20 -close_fd_mask=2 \
        -artifact_prefix="$kept/" "$kept/corpus" >"$kept/log" 2>&1; then
        echo "$parser: $(grep '^Done' "$kept/log")"
    else
        echo "$parser: FAILED; see $kept/log"
        status=1
    fi
done
exit "$status"
