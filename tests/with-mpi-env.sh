#!/usr/bin/env bash
# Runs a command with the settings that the tests give Open MPI and the sanitizers.
tests=$(dirname "$(readlink -f "$0")")
# shellcheck source=jobs/mpi-env.sh
source "$tests/../jobs/mpi-env.sh"
export OMP_WAIT_POLICY=passive # Tests start more threads than there are cores.
export ASAN_OPTIONS=allocator_may_return_null=1:detect_stack_use_after_return=0
export LSAN_OPTIONS=suppressions=$tests/leaks.supp:print_suppressions=0
export HALOGRAPH_SELF_CHECKS=1
exec "$@"
