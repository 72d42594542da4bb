#!/usr/bin/env bash
# Sets up what a wheel's build needs, and prints the CMake arguments that find it, one on each line.
set -euo pipefail

root=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$root/cmake/setup/common.sh"
source "$root/cmake/setup/environment.sh"
source "$root/cmake/setup/kokkos.sh"

# conda-forge's Arrow needs a hundred other libraries and a new libstdc++. The same release in
# pyarrow's wheel needs only what manylinux_2_28 promises.
arrow_version=$(sed -n 's/^libparquet=//p' "$setup/conda-packages.txt")
python_packages=("pyarrow==$arrow_version" patchelf==0.19.1.0)
mapfile -t licensed < <(grep -E '^(dlpack|fmt|nanobind|simdjson|spdlog)=' "$setup/conda-packages.txt")

# copy_conda_licenses PREFIX PACKAGE FOLDER: they are not installed, but stay in conda's cache.
copy_conda_licenses() {
  local cached
  cached=$("$env/bin/python" -I -c 'import json, sys; print(json.load(sys.stdin)[sys.argv[1]])' \
    extracted_package_dir <"$(compgen -G "$1/conda-meta/$2-[0-9]*.json")")
  cp -rT "$cached/info/licenses" "$3"
}

install_wheel_parts() {
  local parts=$deps/wheel-parts name
  say "fetching the wheel's Arrow from PyPI into $parts"
  rm -rf "$parts"
  mkdir -p "$parts"/{bin,lib,licenses}
  quietly "$env/bin/python" -I -m pip install --no-deps --no-compile --only-binary :all: \
    --target "$parts/pypi" "${python_packages[@]}"
  mv "$parts/pypi/bin/patchelf" "$parts/bin"
  mv "$parts"/pypi/pyarrow/lib{arrow,arrow_acero,arrow_compute,arrow_dataset,parquet}.so.* "$parts/lib"
  mv "$parts"/pypi/pyarrow-*.dist-info/licenses "$parts/licenses/arrow"

  # Installed once more, since the cache that holds their licences may have been emptied.
  install_conda_packages create "$parts/conda" "${licensed[@]}"
  for name in "${licensed[@]%=*}"; do
    copy_conda_licenses "$parts/conda" "$name" "$parts/licenses/$name"
  done
  rm -rf "$parts"/{conda,pypi}
}

# pip's isolation of the build would hide from the environment's Python its own packages.
unset PYTHONPATH
use_compiler
use_environment
choose_backends
locked "$deps" provide wheel-parts "${python_packages[*]} ${licensed[*]}" install_wheel_parts
printf '%s\n' "-DCMAKE_PREFIX_PATH=$env" "-DSERRATE_WHEEL_PARTS=$deps/wheel-parts" \
  "-DSERRATE_KOKKOS_LICENSE=$deps/kokkos-source/LICENSE" "${backend_arguments[@]}"
