# shellcheck shell=bash
# The private environment in .deps/env: build tools, C++ libraries and Python.

use_environment() {
  locked "$deps" provide env "$(cat "$setup"/{conda-packages,requirements}.txt)" install_environment
  export PATH=$env/bin:$PATH PYTHONNOUSERSITE=1
}

# The CPU's vector maths, apart from the environment: the host module's search path names its
# folder, and must not lead to the environment's libstdc++ and OpenMP.
provide_sleef() {
  local package=sleef=3.9.0
  locked "$deps" provide sleef "$package" install_sleef "$package"
}

install_sleef() {
  say "installing $1 from conda-forge into $deps/sleef"
  rm -rf "$deps/sleef"
  install_conda_packages create "$deps/sleef" "$1"
  # These came as its dependencies, though libsleef itself needs only the C library.
  find "$deps/sleef/lib" -mindepth 1 -maxdepth 1 -name 'lib*' ! -name 'libsleef.so*' -delete
}

use_test_packages() {
  locked "$deps" provide test-packages "$(cat "$deps/stamps/env" "$setup"/{test,oldest}-requirements.txt)" \
    install_test_packages
}

install_test_packages() {
  say "installing the tests' packages from PyPI"
  quietly "$env/bin/python" -I -m pip install --constraint "$setup/requirements.txt" \
    --requirement "$setup/test-requirements.txt"
  # Inside the environment, so that they count as missing once it has been made anew.
  rm -rf "$env/test-packages"
  quietly "$env/bin/python" -I -m pip install --no-deps --target "$env/test-packages/oldest" \
    --requirement "$setup/oldest-requirements.txt"
  ln -sfn env/test-packages "$deps/test-packages"
}

install_environment() {
  # An environment is updated in place, unless its creation was cut short or it has been moved.
  local action=install location=$deps/stamps/env-location packages
  mapfile -t packages < <(grep -v '^#' "$setup/conda-packages.txt")
  if [[ ! -x $env/bin/python || -f $location && $(<"$location") != "$env" ]]; then
    action=create
    echo unfinished >"$location"
    rm -rf "$env"
  fi
  say "installing CMake, Arrow, Catch2, Python and others from conda-forge into $env"
  install_conda_packages "$action" "$env" "${packages[@]}"
  echo "$env" >"$location"
  say "installing NumPy, Awkward, pandas and pytest from PyPI"
  quietly "$env/bin/python" -I -m pip install --requirement "$setup/requirements.txt"
}

# install_conda_packages create|install PREFIX PACKAGE...
install_conda_packages() {
  local tool
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    quietly "$tool" "$1" --yes --prefix "$2" --override-channels --channel conda-forge "${@:3}"
    return
  done
  command -v python3 >/dev/null || die "set-up needs micromamba, mamba, conda or python3"
  local rattler=py-rattler==0.30.0
  provide rattler "$rattler" install_venv rattler python3 "$rattler"
  quietly "$deps/rattler/bin/python" "$setup/install_conda_packages.py" "${@:2}"
}

# install_venv NAME PYTHON PACKAGE...
install_venv() {
  say "installing ${*:3} from PyPI into $deps/$1"
  quietly "$2" -m venv --clear "$deps/$1"
  quietly "$deps/$1/bin/python" -m pip install "${@:3}"
}
