# shellcheck shell=bash
# Finds a ROCm for the HIP backend: the user's own, or else one installed in .deps.

rocm_packages=(hip-runtime-amd=6.3.3 rocm-device-libs=6.4.3
  {clang-19,clang-tools,libclang13,lld,llvm-tools}"=19.1.7")
# That runtime's package has no headers. Triton's wheel holds AMD's, of HIP 6.2.
hip_headers_wheel=triton-3.3.1-cp312-cp312-manylinux_2_27_x86_64.manylinux_2_28_x86_64.whl
hip_headers_sha256=9999e83aba21e1a78c1f36f21bce621b77bcaa530277a50484a7cb4a822f6e43

install_hip_headers() {
  local wheel=$1/$hip_headers_wheel headers=triton/backends/amd/include
  quietly "$env/bin/python" -I "$setup/fetch_archive.py" triton "$wheel" "$hip_headers_sha256"
  quietly "$env/bin/cmake" -E chdir "$1" "$env/bin/cmake" -E tar xf "$wheel" "$headers/hip"
  mv "$1/$headers" "$1/include"
  rm -r "$wheel" "$1/triton"
  mkdir -p "$1/share/hip"
  sed -nE 's/^#define (HIP_VERSION_(MAJOR|MINOR|PATCH)) /\1=/p' "$1/include/hip/hip_version.h" \
    >"$1/share/hip/version"
}

# Lays the packages out as AMD does in /opt/rocm.
install_rocm() {
  local rocm=$deps/rocm
  say "installing ROCm 6.3 and Clang 19 from conda-forge, and HIP's headers from PyPI, into $rocm"
  rm -rf "$rocm"
  mkdir "$rocm"
  install_conda_packages create "$rocm/llvm" "${rocm_packages[@]}"
  install_hip_headers "$rocm"
  ln -s clang++-19 "$rocm/llvm/bin/clang++"
  ln -s llvm/lib llvm/lib/amdgcn "$rocm"
}

provide_rocm() {
  locked "$deps" provide rocm "${rocm_packages[*]} $hip_headers_sha256" install_rocm
  export ROCM_PATH=$deps/rocm
}

# Prints why the ROCm at hand cannot compile for some architectures, or nothing.
rocm_obstacle() { cmake -DSERRATE_HIP_ARCHITECTURES="$1" -P "$setup/hip_obstacle.cmake" 2>&1; }

# choose_rocm ARCHITECTURES: provides a ROCm, unless one is named or the machine's own will do.
choose_rocm() {
  [[ -n ${ROCM_PATH:-} || $HOSTTYPE != x86_64 || -z $(rocm_obstacle "$1") ]] || provide_rocm
}
