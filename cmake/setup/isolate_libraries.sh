#!/usr/bin/env bash
# isolate_libraries.sh PACKAGE LIBDIR: gives the libraries that the Python package bundles, and their
# symbols, names that nothing else in a process has.
#
# A new file name is not enough. The loader merges GNU's unique symbols across all libraries, and
# prefers any symbol of a library that was opened with RTLD_GLOBAL. So another release of Arrow, or
# of the OpenSSL and RE2 inside it, would take the place of parts of this one.
set -euo pipefail

cd "$1"
core=$2/libserrate.so
modules=("$2"/serrate/*.so)
# A wheel holds no links, so each library takes the place of the link that has its short name.
for file in "$2"/serrate/deps/*; do
  [[ ! -L $file ]] || mv "$(readlink -f "$file")" "$file"
done
bundled=("$2"/serrate/deps/*)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C

# A symbol of the system's libraries has a version after its name, and so matches none of these.
symbols() { "$NM" --dynamic --with-symbol-versions "$@" | awk 'NF > 1 { print $NF }' | sort -u; }
symbols --defined-only "$core" "${bundled[@]}" | grep -v 7serrate >"$work/private"

new_files=()
for file in "${bundled[@]##*/}"; do
  new_files+=(--replace-needed "$file" "libserrate_${file#lib}")
done

for file in _core.*.so "$core" "${modules[@]}" "${bundled[@]}"; do
  "$STRIP" --strip-unneeded "$file"
  # Debuggers and profilers still demangle a name with this suffix.
  symbols "$file" | comm -12 - "$work/private" | sed 's/.*/& &.serrate/' >"$work/new-symbols"
  [[ ! -s $work/new-symbols ]] || "$PATCHELF" --rename-dynamic-symbols "$work/new-symbols" "$file"
  "$PATCHELF" "${new_files[@]}" "$file"
done

for file in "${bundled[@]}"; do
  name=libserrate_${file##*/lib}
  "$PATCHELF" --set-soname "$name" "$file"
  mv "$file" "${file%/*}/$name"
done

# shellcheck disable=SC2016
{
  "$PATCHELF" --set-rpath '$ORIGIN/serrate/deps' "$core"
  # Any other wheel's modules need the libraries of this machine's compiler and ROCm.
  if [[ -n $MANYLINUX ]]; then
    "$PATCHELF" --set-rpath "\$ORIGIN/$2" _core.*.so
    "$PATCHELF" --set-rpath '$ORIGIN/deps' "${modules[@]}"
    [[ ! -f $2/serrate/libserrate_hip.so ]] ||
      "$PATCHELF" --set-rpath /opt/rocm/lib "$2/serrate/deps/libserrate_hip_runtime.so"
  fi
}
