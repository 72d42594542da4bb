# shellcheck shell=bash
# ./dev wheel: a wheel for every Linux with glibc 2.28, built without a container.

manylinux=$deps/manylinux
# nvcc 13 and ROCm 6.3's Clang both accept this g++.
manylinux_compiler=(gxx=14.4.0 sysroot_linux-64=2.28)
# These have exactly the symbol versions that manylinux_2_28 allows.
manylinux_runtime=(libstdcxx-ng=7.5.0 libgcc-ng=7.5.0)
manylinux_auditor=auditwheel==6.8.2
# The files of the compiler's libstdc++.a that add to that runtime, and share no state with it.
manylinux_newer=(assert_fail eh_ptr floating_from_chars floating_to_chars fs_dir fs_ops fs_path
  futex lt4-string-inst lt5-sstream-inst memory_resource sstream-inst string-inst wstring-inst)

# As in manylinux's own images, code is linked with the old shared libstdc++, and statically with only
# what that lacks. A whole static one would put a second runtime beside that of Arrow and Python.
install_manylinux() {
  say "installing a g++ for glibc 2.28 from conda-forge into $manylinux"
  rm -rf "$manylinux"
  mkdir -p "$manylinux"/{licenses/gcc,link,objects}
  install_conda_packages create "$manylinux/compiler" "${manylinux_compiler[@]}"
  install_conda_packages create "$manylinux/runtime" "${manylinux_runtime[@]}"
  awk -v RS='\037' '/Node: Copying,/' "$manylinux/compiler/share/info/libgomp.info" |
    tail -n +4 >"$manylinux/licenses/gcc/COPYING"
  cp "$manylinux"/compiler/share/licenses/gcc/* "$manylinux/licenses/gcc"
  install_venv manylinux/auditor "$env/bin/python" "$manylinux_auditor"

  local tools=$manylinux/compiler/bin
  cd "$manylinux/objects" || exit
  quietly "$tools/gcc-ar" x "$("$tools/g++" -print-file-name=libstdc++.a)" "${manylinux_newer[@]/%/.o}"
  quietly "$tools/g++" -std=c++20 -O2 -fPIC -c "$setup/newer_libstdcxx.cpp"
  quietly "$tools/gcc-ar" rcs ../link/libstdc++_newer.a ./*.o
  cd ../link || exit
  cp ../runtime/lib/{libstdc++.so.6,libgcc_s.so.1,libgcc_s.so} .
  echo 'GROUP(libstdc++.so.6 libstdc++_newer.a)' >libstdc++.so
  rm -r ../objects
}

use_manylinux() {
  use_environment
  locked "$deps" provide manylinux "${manylinux_compiler[*]} ${manylinux_runtime[*]} $manylinux_auditor
    ${manylinux_newer[*]} $(<"$setup/newer_libstdcxx.cpp")" install_manylinux
  export {CXX,CUDAHOSTCXX,HIPHOSTCXX}"=$manylinux/compiler/bin/g++"
}

install_python() {
  say "installing Python $1 from conda-forge into $deps/python-$1"
  rm -rf "$deps/python-$1"
  install_conda_packages create "$deps/python-$1" "python=$1" pip
}

# Prints the version of the user's Python, if serrate supports it.
usual_python() {
  python3 -c 'import sys; v = sys.version_info[:2]; v >= (3, 10) and print(*v, sep=".")' 2>/dev/null
}

# build_wheels [PYTHON_VERSION...]: prints the path of each wheel.
build_wheels() {
  local version versions=("$@")
  (($# > 0)) || versions=("$(usual_python | grep . || echo 3.12)")
  for version in "${versions[@]}"; do
    [[ $version =~ ^3\.[1-9][0-9]$ ]] ||
      die "'$version' is no version of Python from 3.10 on; try ./dev wheel 3.12"
  done
  [[ $(uname -m) == x86_64 ]] || die "./dev wheel needs an x86-64 machine; here, use pip wheel ."
  use_manylinux
  export SERRATE_BACKENDS=${SERRATE_BACKENDS:-host,cuda,hip} SERRATE_DEPS_DIR=$deps
  export SERRATE_HIP_ARCHITECTURES=${SERRATE_HIP_ARCHITECTURES:-gfx90a,gfx942}
  [[ -n ${SERRATE_CUDA_ARCHITECTURE:-} ]] ||
    export SERRATE_CUDA_ARCHITECTURES=${SERRATE_CUDA_ARCHITECTURES:-80,90,100,120}
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(usable_cores)}
  # Debian's ROCm keeps its headers among those of the system's glibc.
  [[ -n ${ROCM_PATH:-} || $SERRATE_BACKENDS != *hip* ]] || provide_rocm
  # pip would show what set-up has to say only at the end, among all else.
  bash "$setup/wheel.sh" >/dev/null
  for version in "${versions[@]}"; do
    locked "$deps" provide "python-$version" "$version" install_python "$version"
    locked "$build_dir-wheel" build_wheel "$version"
  done
}

build_wheel() {
  local folder=$build_dir-wheel wheel
  say "building a wheel for Python $1 in $folder; the first time takes long"
  rm -rf "${folder:?}"/*
  # With the CMake and the nanobind of ./dev build, ccache finds the objects of earlier builds.
  CMAKE_EXECUTABLE=$env/bin/cmake SKBUILD_BUILD_DIR=$folder \
    quietly "$deps/python-$1/bin/python" -I -m pip wheel --no-deps --wheel-dir "$folder/plain" "$root" \
    -Ccmake.define.{SERRATE_MANYLINUX="$manylinux",CMAKE_CXX_COMPILER_LAUNCHER=ccache} \
    -Ccmake.define.nanobind_ROOT="$("$env/bin/python" -m nanobind --cmake_dir)"
  # It refuses any symbol that is too new, and adds the compiler's OpenMP library.
  PATH=$deps/wheel-parts/bin:$PATH AUDITWHEEL_LD_LIBRARY_PATH=$manylinux/compiler/lib \
    quietly "$manylinux/auditor/bin/auditwheel" repair --plat manylinux_2_28_x86_64 --only-plat \
    --wheel-dir "$folder/audited" "$folder"/plain/*.whl
  wheel=$(basename "$folder"/audited/*.whl)
  mkdir -p "$root/dist"
  mv "$folder/audited/$wheel" "$root/dist"
  echo "$root/dist/$wheel"
}
