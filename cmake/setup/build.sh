# shellcheck shell=bash
# Configures and builds the project in `build_dir`.

project_arguments=(
  -DCMAKE_BUILD_TYPE=Release -DSERRATE_BUILD_{PYTHON,TESTS,BENCHMARKS,EXAMPLES}"=ON")

# build TARGET...
build() {
  export CXX=${CXX:-g++}
  command -v "$CXX" >/dev/null || die "$CXX is missing; install g++ 12 or later"
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(usable_cores)}
  use_environment
  choose_backends
  locked "$build_dir" configure_and_build "$@"
}

usable_cores() { env -u OMP_NUM_THREADS nproc; }

configure_and_build() {
  # The environment's libraries need its libstdc++, which is newer than the system's.
  local arguments=(
    -G Ninja "${project_arguments[@]}" "${backend_arguments[@]}"
    -DCMAKE_PREFIX_PATH="$env" -DPython_EXECUTABLE="$env/bin/python"
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS="-L'$env/lib' -Wl,-rpath,'$env/lib'")
  local stamp=$build_dir/.arguments
  if [[ ! -f $stamp || $(<"$stamp") != "${arguments[*]}" ]]; then
    say "building in $build_dir; the first time takes some minutes"
    rm -f "$stamp"
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$build_dir/CMakeCache.txt" ||
      rm -f "$build_dir/CMakeCache.txt"
    quietly cmake -S "$root" -B "$build_dir" "${arguments[@]}"
    echo "${arguments[*]}" >"$stamp"
  fi
  quietly cmake --build "$build_dir" --target "$@"
}

use_python() { export PYTHONPATH=$build_dir/python${PYTHONPATH:+:$PYTHONPATH}; }
