#!/usr/bin/env bash
# Sets up what a wheel's build needs, and prints the CMake arguments that find it, one on each line.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$root/cmake/setup/common.sh"
source "$root/cmake/setup/environment.sh"
source "$root/cmake/setup/kokkos.sh"

# pip's isolation of the build would hide from the environment's Python its own packages.
unset PYTHONPATH
use_compiler
use_environment
choose_backends
printf '%s\n' "-DCMAKE_PREFIX_PATH=$env" "${backend_arguments[@]}"
