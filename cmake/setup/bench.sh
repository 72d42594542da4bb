# shellcheck shell=bash
# ./dev bench and ./dev compare

benchmark_packages=(polars==2.2.0 matplotlib==3.11.2)

install_benchmark_tools() {
  say "installing ${benchmark_packages[*]} from PyPI into $env"
  quietly "$env/bin/python" -I -m pip install "${benchmark_packages[@]}"
  mkdir -p "$deps/bench"
}

use_benchmark_tools() {
  use_environment
  locked "$deps" provide bench "${benchmark_packages[*]} $(<"$deps/stamps/env")" \
    install_benchmark_tools
}

run_benchmarks() {
  build serrate_benchmarks serrate_python serrate_modules
  use_benchmark_tools
  use_python
  python "$root/bench/suite.py" --build "$build_dir" --output serrate-bench.json
}
