# shellcheck shell=bash
# ./dev test

run_ctest() {
  ctest --test-dir "$1" --parallel 2 --output-on-failure --no-tests=error --timeout 900
}

run_tests() {
  build all
  use_test_packages
  use_python
  cd "$root" || exit
  check "C++ tests" run_ctest "$build_dir"
  check "Python tests" python -m pytest tests/python
  # The tests that are left out need what the old releases themselves lack.
  check "accelerate with the oldest libraries" \
    env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH="$deps/test-packages/oldest:$PYTHONPATH" \
    python -m pytest \
    tests/python/test_{accelerate,accelerate_physics,corrections,hist_objects}.py \
    -k "not (executors or numba or joined_unread or logical_operators or coffeas_reducer)"
  run_shared_checks
  conclude
}

# shared_check NAME SCRIPT ARGUMENT...: runs a checker of ../shared, which users do not have.
shared_check() {
  if [[ -f ../shared/$2 ]]; then
    check "$1" python -B "../shared/$2" "${@:3}"
  else
    say "skipped $1: there is no ../shared/$2"
  fi
}

run_shared_checks() {
  local backend backends on whole=(whole/run.py --events 100000 --runs 1)
  backends=$(python -c 'import serrate; print(*{d.split(":")[0]: 0 for d in serrate.devices()})') ||
    failed_checks+=("listing the devices")
  shared_check "the names and files of earlier releases" released/check.py
  for backend in $backends; do
    on=(--module serrate --backend "$backend")
    shared_check "ADL queries on $backend" adl/check.py "${on[@]}"
    shared_check "the wide model on $backend" wide/run.py "${on[@]}"
    shared_check "conformance on $backend" conformance/run.py "${on[@]}"
    shared_check "unchanged analyses on $backend" unchanged/run.py "${on[@]}"
    shared_check "unchanged analyses with only their events accelerated on $backend" \
      unchanged/run.py "${on[@]}" --events-only
    if [[ $backend == hip ]]; then
      say "skipped the whole analysis on hip: its hand-written loop has no HIP version"
      continue
    fi
    shared_check "the whole analysis on $backend" "${whole[@]}" "${on[@]}"
    shared_check "the whole analysis from files on $backend" "${whole[@]}" "${on[@]}" --files 2
  done
}

run_sanitized_tests() {
  local base=$build_dir sanitizers
  for sanitizers in address,undefined thread; do
    build_dir=$base-${sanitizers%,*}
    project_arguments=(-DCMAKE_BUILD_TYPE=Sanitize -DSERRATE_SANITIZE="$sanitizers"
      -DSERRATE_BUILD_TESTS=ON -DSERRATE_BUILD_EXAMPLES=OFF)
    SERRATE_BACKENDS=host build all
    # ThreadSanitizer would call the plain load in Kokkos 3.4's atomic minimum a race.
    [[ $sanitizers != thread ]] || export OMP_NUM_THREADS=1
    check "C++ tests with -fsanitize=$sanitizers" run_ctest "$build_dir"
  done
  conclude
}
