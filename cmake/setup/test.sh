# shellcheck shell=bash
# ./dev test

conformance_groups=elementwise,reduce,slice,structure,missing,combinatorics,sort,errors,chains,strings

run_ctest() { ctest --test-dir "$1" --output-on-failure --no-tests=error --timeout 600; }

run_tests() {
  build all
  use_test_packages
  use_python
  cd "$root" || exit
  check "C++ tests" run_ctest "$build_dir"
  check "Python tests" python -m pytest tests/python
  if [[ -d ../shared ]]; then
    local backend backends
    backends=$(python -c 'import serrate; print(*{d.split(":")[0]: 0 for d in serrate.devices()})')
    for backend in $backends; do
      check "ADL queries on $backend" \
        python ../shared/adl/check.py --module serrate --backend "$backend"
      check "the wide model on $backend" \
        python -B ../shared/wide/run.py --module serrate --backend "$backend"
      check "conformance on $backend" python ../shared/conformance/run.py --module serrate \
        --backend "$backend" --groups "$conformance_groups"
    done
  fi
  conclude
}

run_sanitized_tests() {
  local base=$build_dir sanitizers
  for sanitizers in address,undefined thread; do
    build_dir=$base-${sanitizers%,*}
    project_arguments=(-DCMAKE_BUILD_TYPE=Sanitize -DSERRATE_SANITIZE="$sanitizers"
      -DSERRATE_BUILD_TESTS=ON -DSERRATE_BUILD_EXAMPLES=OFF)
    SERRATE_BACKENDS=host build all
    # ThreadSanitizer cannot see libgomp's barriers, and would call every parallel loop a race.
    [[ $sanitizers != thread ]] || export OMP_NUM_THREADS=1
    check "C++ tests with -fsanitize=$sanitizers" run_ctest "$build_dir"
  done
  conclude
}
