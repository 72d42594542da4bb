# shellcheck shell=bash
# Configures and builds the project in `build_dir`.

project_arguments=(
  -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-Release}" -DSERRATE_BUILD_{PYTHON,TESTS,BENCHMARKS,EXAMPLES}"=ON")

# build TARGET...
build() {
  use_compiler
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(usable_cores)}
  use_environment
  choose_backends
  locked "$build_dir" configure_and_build "$@"
}

usable_cores() { env -u OMP_NUM_THREADS nproc; }

# CMake keeps its first compiler, and does not notice when one is upgraded in place.
forget_other_compilers() {
  local stamp=$build_dir/.compilers wanted
  wanted="$CXX $(tag_of "$CXX" ${CUDAHOSTCXX:+"$CUDAHOSTCXX"})"
  [[ -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  if [[ -f $build_dir/.arguments || -f $stamp ]]; then
    rm -f "$build_dir/.arguments"
    find "$build_dir" \( -name CMakeFiles -o -name CMakeCache.txt -o -name '*-configure' \) -prune \
      -exec rm -rf {} +
  fi
  echo "$wanted" >"$stamp"
}

configure_and_build() {
  # The environment's libraries need its libstdc++, which is newer than the system's. A linker
  # with a sysroot looks for them only in its rpath-link.
  local arguments=(
    -G Ninja "${project_arguments[@]}" "${backend_arguments[@]}"
    -DCMAKE_PREFIX_PATH="$env" -DPython_EXECUTABLE="$env/bin/python"
    -DCMAKE_CXX_COMPILER="$CXX" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
    -DSERRATE_UNITY_BUILD="${SERRATE_UNITY_BUILD:-ON}"
    -DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS="-L'$env/lib' -Wl,-rpath,'$env/lib',-rpath-link,'$env/lib'")
  local stamp=$build_dir/.arguments
  forget_other_compilers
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
