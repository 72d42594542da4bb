# shellcheck shell=bash
# Paths, messages, locks and stamps for ./dev, which sets `root`.

setup=$root/cmake/setup
deps=$(realpath -m "${SERRATE_DEPS_DIR:-$root/.deps}")
env=$deps/env
build_dir=$(realpath -m "${SERRATE_BUILD_DIR:-$root/build/dev}")

say() { echo "dev: $*" >&2; }
die() { say "$*"; exit 1; }

# Runs a program, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  echo "$output" >&2
  die "failed: $*"
}

# locked DIRECTORY COMMAND...: runs a command in a subshell while no other ./dev works there.
locked() (
  mkdir -p "$1"
  exec 9>"$1/.lock"
  flock --nonblock 9 || { say "waiting for another ./dev to finish in $1"; flock 9; }
  "${@:2}"
)

# provide NAME RECIPE COMMAND...: runs the command that makes .deps/NAME, unless it has already run
# to its end with this recipe. The location is part of the recipe, since none of them can move.
provide() {
  local stamp=$deps/stamps/$1 wanted
  wanted=$(sha256sum <<<"$deps $2")
  [[ -d $deps/$1 && -f $stamp && $(<"$stamp") == "$wanted" ]] && return
  mkdir -p "$deps/stamps"
  rm -f "$stamp"
  "${@:3}"
  echo "$wanted" >"$stamp"
}

# use_compiler: makes $CXX a full path, before the environment's programs come first on PATH.
use_compiler() {
  local named=${CXX:-g++}
  CXX=$(command -v "$named") || die "$named is missing; install g++ 12 or later"
  CXX=$(realpath --no-symlinks "$CXX")
  export CXX
}

# tag_of COMPILER...: prints a short name that differs for any other compilers or versions.
tag_of() {
  local compiler
  for compiler; do
    realpath "$(command -v "$compiler")"
    # The first word is the name that it was called by, such as c++.
    "$compiler" --version | sed '1s/^[^ ]* //'
  done | sha256sum | cut -c 1-8
}

# Runs a check to its end even if earlier ones failed; `conclude` then gives the verdict.
failed_checks=()
check() {
  echo "== $1"
  "${@:2}" || failed_checks+=("$1")
}

conclude() {
  ((${#failed_checks[@]} == 0)) && return
  printf 'dev: failed: %s\n' "${failed_checks[@]}" >&2
  exit 1
}
