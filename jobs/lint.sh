#!/usr/bin/env bash
# Runs the linters and type checks. Needs the packages that jobs/test.sh installs.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
build=${BUILD_DIR:-$PWD/build}
# shellcheck source=jobs/packages.sh
source jobs/packages.sh
need_commands git:git clang-format:clang-format clang-tidy:clang-tidy shellcheck:shellcheck \
    checkstyle:checkstyle
compgen -G '/usr/lib/llvm-*/lib/clang/*/include/omp.h' >/dev/null || install_packages libomp-dev
need_python "$build/lint-venv" jobs/lint-requirements.txt matplotlib mypy numpy ruff

files() {
    git ls-files -z --cached --others --exclude-standard "$@"
}

files '*.c' '*.h' '*.cu' '*.cuh' '*.cpp' | xargs -0 clang-format --dry-run --Werror
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources
files '*.java' | xargs -0 checkstyle -c .checkstyle.xml
"$PYTHON" -m ruff check --quiet .
"$PYTHON" -m ruff format --quiet --diff .
"$PYTHON" -m mypy --no-error-summary jobs/benchmarks jobs/gpu_check src/python

# A sanitized build has one command for each file: the .cu files as the emulation compiles them,
# since clang-tidy 14 cannot parse CUDA 13, and cuda/absent.c.
commands=$build/lint
cmake -S . -B "$commands" -DHALOGRAPH_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug >/dev/null
quick=()
[[ -n ${HALOGRAPH_ALL_TESTS:-} ]] || quick=('--checks=-clang-analyzer-*,-performance-unnecessary-value-param')
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$commands/compile_commands.json" | sort -u |
    xargs -d '\n' -n 4 -P "$(nproc)" clang-tidy -p "$commands" --quiet "${quick[@]}" 2>&1 |
    { grep -v 'warnings\? generated' || true; }
echo "The linters found nothing."
