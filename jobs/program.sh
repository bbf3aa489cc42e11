# shellcheck shell=bash disable=SC2034
# Finds the program that belongs to these scripts. Source it.
# It sets `halograph` to the program, unless $HALOGRAPH names another. It sets `build` to the build
# folder of a checkout, and to nothing in an installation or a bundle, which have bin/ beside jobs/.
halograph=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")/bin/halograph
build=''
if [[ ! -e $halograph ]]; then
    build=${BUILD_DIR:-${halograph%/bin/halograph}/build}
    halograph=$build/halograph
fi
halograph=${HALOGRAPH:-$halograph}
