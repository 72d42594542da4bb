# shellcheck shell=bash
# ./dev lint and ./dev format

lint_packages=(clang-format==21.1.8 clang-tidy==23.1.7 ruff==0.17.8 mypy==2.5.0)

use_lint_tools() {
  use_environment
  locked "$deps" provide lint "${lint_packages[*]}" \
    install_venv lint "$env/bin/python" "${lint_packages[@]}"
  tools=$deps/lint/bin
  cd "$root" || exit
  mapfile -t cpp_files < <(
    find backends bench core examples kernels python tests user_kernels -name '*.[ch]pp' | sort)
}

run_format() {
  use_lint_tools
  "$tools/clang-format" -i "${cpp_files[@]}"
  "$tools/ruff" check --quiet --select I --fix
  "$tools/ruff" format --quiet
}

# forbid PATTERN DIRECTORY: fails, and shows the lines, if the directory's code has the pattern.
forbid() {
  local status=0
  grep -rnE --include='*.[ch]pp' "$1" "$2" || status=$?
  ((status == 1))
}

run_lint() {
  use_lint_tools
  local include='^\s*#\s*include\s*[<"]' vendor='(cuda|hip/|nvtx|roc|cub/|thrust/)'
  check "core/ includes no Kokkos or vendor header" \
    forbid "$include(Kokkos|kernels/|backends/|$vendor)" core
  check "the folders of core/src include only those before them" \
    python "$setup/check_include_order.py" core/src
  check "kernels/ calls no vendor API" \
    forbid "$include(backends/|$vendor)|\b(cuda|cu|hip|nvtx|roctx)[A-Z]\w*|<<<" kernels
  # These take scratch from Kokkos, which 3.4 for HIP shares among all streams without a lock.
  check "kernels/ uses no device-wide scratch" forbid 'parallel_(reduce|scan)|scratch_size\(1' kernels
  check "clang-format" "$tools/clang-format" --dry-run --Werror "${cpp_files[@]}"
  check "ruff check" "$tools/ruff" check
  check "ruff format" "$tools/ruff" format --check
  check "mypy" "$tools/mypy" --python-executable "$env/bin/python"
  build serrate_configure_modules
  check "clang-tidy" python "$setup/run_clang_tidy.py" "$tools/clang-tidy" "$build_dir"
  conclude
}
