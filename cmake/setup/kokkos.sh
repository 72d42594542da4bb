# shellcheck shell=bash
# Finds the GPUs, and a Kokkos for each backend: the user's own, or else one built in .deps.

# The Kokkos team's source archive of pykokkos-base holds Kokkos 3.4.01.
kokkos_archive=pykokkos-base-0.0.7
kokkos_sha256=6339daced1e81a2748f381847d8717cd77d824407da3c263b9491b5630c642b0
kokkos_patches=("$setup"/kokkos-3.4-{compilers,cuda,hip}.patch)
kokkos_recipe=$kokkos_sha256$(cat "${kokkos_patches[@]}")
declare -A kokkos_cuda_names=(
  [70]=VOLTA70 [75]=TURING75 [80]=AMPERE80 [86]=AMPERE86 [89]=ADA89 [90]=HOPPER90)

fetch_kokkos() {
  say "fetching Kokkos 3.4.01 from PyPI into $deps/kokkos-source"
  local source=$deps/kokkos-source archive=$deps/$kokkos_archive.tar.gz patch
  quietly "$env/bin/python" -I "$setup/fetch_archive.py" pykokkos-base "$archive" "$kokkos_sha256"
  rm -rf "$source"
  mkdir "$source"
  quietly tar -xf "$archive" -C "$source" --strip-components=3 "$kokkos_archive/external/kokkos"
  for patch in "${kokkos_patches[@]}"; do quietly patch -d "$source" -p1 -i "$patch"; done
  rm "$archive"
}

build_kokkos() {
  local prefix=$deps/$1
  provide kokkos-source "$kokkos_recipe" fetch_kokkos
  say "building Kokkos into $prefix"
  rm -rf "$prefix.build"
  quietly cmake -S "$deps/kokkos-source" -B "$prefix.build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_CXX_STANDARD=17 -DCMAKE_POLICY_VERSION_MINIMUM=3.16 \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_CXX_VISIBILITY_PRESET=hidden \
    -DKokkos_ENABLE_SERIAL=ON "${@:2}"
  quietly cmake --build "$prefix.build" --target install
  rm -rf "$prefix.build"
}

# provide_kokkos NAME CMAKE_ARGUMENT...: sets `kokkos` to its prefix.
provide_kokkos() {
  locked "$deps" provide "$1" "$kokkos_recipe $*" build_kokkos "$@"
  kokkos=$deps/$1
}

# Prints the compute capability of the first NVIDIA GPU, such as 90.
detect_cuda() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    sed -n '1s/^\([0-9]*\)\.\([0-9]\)$/\1\2/p'
}

# Prints the architectures of the AMD GPUs, such as gfx908,gfx90a. The driver gives gfx90a as 90010.
detect_hip() {
  [[ -e /dev/kfd ]] || return 0
  { cat /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null || true; } |
    awk '$1 == "gfx_target_version" && $2 {
           printf "gfx%d%x%x\n", $2 / 10000, $2 / 100 % 100, $2 % 100 }' | sort -u | paste -sd,
}

# Each of these prints why a backend cannot be built for an architecture, or nothing.
cuda_obstacle() {
  if ! command -v nvcc >/dev/null; then
    echo "nvcc is not on PATH; install the CUDA Toolkit, 12 or later"
  elif ! nvcc --list-gpu-code | grep -x "sm_$1" >/dev/null; then
    echo "this nvcc cannot compile for sm_$1; put another CUDA Toolkit on PATH"
  elif ! nvcc -ccbin "${CUDAHOSTCXX:-$CXX}" -E -x cu /dev/null &>/dev/null; then
    echo "this nvcc refuses ${CUDAHOSTCXX:-$CXX}; set CUDAHOSTCXX to a g++ that it supports"
  elif [[ -z ${kokkos_cuda_names[$1]:-} ]]; then
    echo "Kokkos 3.4 does not know sm_$1; set SERRATE_KOKKOS_CUDA to a Kokkos that does"
  fi
}

hip_obstacle() {
  # Kokkos 3.4 assumes 64 lanes to a wavefront, and the later families have 32.
  if [[ $1 == *gfx1* ]]; then
    echo "Kokkos 3.4 does not know $1; set SERRATE_KOKKOS_HIP to a Kokkos that does"
  else
    cmake -DSERRATE_HIP_ARCHITECTURES="$1" -P "$setup/hip_obstacle.cmake" 2>&1
  fi
}

# Prints where a compiler has libdl. CMake does not always find it in a compiler's own sysroot.
folder_of_libdl() { dirname "$("$1" -print-file-name=libdl.a)"; }

# Each compiler has a Kokkos of its own, since it holds that compiler's flags and OpenMP library.
provide_host_kokkos() {
  CMAKE_LIBRARY_PATH=$(folder_of_libdl "$CXX") \
    provide_kokkos "kokkos-host-$(tag_of "$CXX")" -DKokkos_ENABLE_OPENMP=ON
}

provide_cuda_kokkos() {
  local host=${CUDAHOSTCXX:-$CXX}
  CMAKE_LIBRARY_PATH=$(folder_of_libdl "$host") \
    NVCC_WRAPPER_DEFAULT_COMPILER=$host provide_kokkos "kokkos-cuda-$1-$(tag_of nvcc "$host")" \
    -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON \
    "-DKokkos_ARCH_${kokkos_cuda_names[$1]}=ON" \
    -DCMAKE_CXX_COMPILER="$deps/kokkos-source/bin/nvcc_wrapper"
}

# Kokkos 3.4 insists on one architecture that it knows, and takes the others as compiler flags.
provide_hip_kokkos() {
  CXXFLAGS="--offload-arch=${1//,/ --offload-arch=}" provide_kokkos "kokkos-hip-${1//,/-}" \
    -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_VEGA908=ON --toolchain "$root/cmake/HipToolchain.cmake"
}

# choose_gpu KIND NAMED_ARCHITECTURE DEFAULT_ARCHITECTURE: sets `architecture`, to nothing if the
# backend is not to be built. An obstacle is fatal only for a backend that was asked for.
choose_gpu() {
  local kind=$1 asked=${SERRATE_BACKENDS:-}$2 obstacle
  architecture=
  [[ ,${SERRATE_BACKENDS:-$kind}, == *,$kind,* ]] || return 0
  architecture=${2:-$("detect_$kind")}
  [[ -n $architecture$asked ]] || return 0
  architecture=${architecture:-$3}
  obstacle=$("${kind}_obstacle" "$architecture")
  [[ -n $obstacle ]] || return 0
  [[ -z $asked ]] || die "cannot build the $kind backend: $obstacle"
  say "leaving out the $kind backend: $obstacle"
  architecture=
}

# add_gpu KIND ARCHITECTURE_VARIABLE DEFAULT_ARCHITECTURE
add_gpu() {
  local own=SERRATE_KOKKOS_${1^^} named=${!2:-} architecture kokkos=
  if [[ -n ${!own:-} ]]; then
    # That Kokkos has its architecture, and asks for the backend whether or not a GPU is here.
    [[ ,${SERRATE_BACKENDS:-$1}, != *,$1,* ]] || kokkos=$(realpath "${!own}")
    architecture=$named
  else
    choose_gpu "$1" "$named" "$3"
    [[ -z $architecture ]] || "provide_$1_kokkos" "$architecture"
  fi
  backend_arguments+=("-D$own=$kokkos" "-D$2=$architecture")
}

# Sets `backend_arguments` to the CMake arguments that select the backends.
choose_backends() {
  [[ ${SERRATE_BACKENDS:-host} =~ ^(host|cuda|hip)(,(host|cuda|hip))*$ ]] ||
    die "SERRATE_BACKENDS is '$SERRATE_BACKENDS'; it takes a list such as host,cuda,hip"
  local own
  for own in SERRATE_KOKKOS_{HOST,CUDA,HIP}; do
    [[ -d ${!own:-.} ]] || die "$own is '${!own}', which is no directory"
  done
  command -v nvcc >/dev/null || PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
  local kokkos=${SERRATE_KOKKOS_HOST:-}
  [[ -n $kokkos ]] || provide_host_kokkos
  backend_arguments=("-DSERRATE_KOKKOS_HOST=$(realpath "$kokkos")")
  add_gpu cuda SERRATE_CUDA_ARCHITECTURE 90
  if [[ ${SERRATE_HIP_ON_NVIDIA:-} == 1 && ${SERRATE_BACKENDS:-hip} == *hip* ]]; then
    backend_arguments+=(-DSERRATE_HIP_ON_NVIDIA=ON)
  else
    backend_arguments+=(-DSERRATE_HIP_ON_NVIDIA=OFF)
    add_gpu hip SERRATE_HIP_ARCHITECTURES gfx908,gfx90a
  fi
}
