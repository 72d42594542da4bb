# shellcheck shell=bash
# Finds the GPUs, and a Kokkos for each backend: the user's own, or else one built in .deps.

source "$setup/rocm.sh"

# The Kokkos team's source archive of pykokkos-base holds Kokkos 3.4.01.
kokkos_archive=pykokkos-base-0.0.7
kokkos_sha256=6339daced1e81a2748f381847d8717cd77d824407da3c263b9491b5630c642b0
kokkos_source=kokkos-source
kokkos_patches=("$setup"/kokkos-3.4-{compilers,cuda,hip}.patch)
kokkos_recipe=$kokkos_sha256$(cat "${kokkos_patches[@]}")

fetch_kokkos() {
  say "fetching Kokkos 3.4.01 from PyPI into $deps/$kokkos_source"
  local source=$deps/$kokkos_source archive=$deps/$kokkos_archive.tar.gz patch
  quietly "$env/bin/python" -I "$setup/fetch_archive.py" pykokkos-base "$archive" "$kokkos_sha256"
  rm -rf "$source"
  mkdir "$source"
  quietly tar -xf "$archive" -C "$source" --strip-components=3 "$kokkos_archive/external/kokkos"
  for patch in "${kokkos_patches[@]}"; do quietly patch -d "$source" -p1 -i "$patch"; done
  rm "$archive"
}

build_kokkos() {
  local prefix=$deps/$1
  provide "$kokkos_source" "$kokkos_recipe" fetch_kokkos
  say "building Kokkos into $prefix"
  rm -rf "$prefix.build"
  quietly cmake -S "$deps/$kokkos_source" -B "$prefix.build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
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

# Prints the words of its input in order, each once, with commas between them.
as_list() { tr -s ',; \t' '\n' | sed '/^$/d' | LC_ALL=C sort -u -k1,1n -k1,1 | paste -sd,; }

nvcc_architectures() { nvcc --list-gpu-code 2>/dev/null | sed 's/^sm_//' || true; }

# Prints the compute capabilities of the NVIDIA GPUs, such as 80,90. One that nvcc does not know,
# such as an old card for the display, counts only if there is no other.
detect_cuda() {
  local present
  present=$({ nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p')
  { grep -xFf <(nvcc_architectures) <<<"$present" || echo "$present"; } | as_list
}

# Prints the architectures of the AMD GPUs, such as gfx908,gfx90a. The driver gives gfx90a as 90010.
detect_hip() {
  [[ -e /dev/kfd ]] || return 0
  { cat /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null || true; } |
    awk '$1 == "gfx_target_version" && $2 {
           printf "gfx%d%x%x\n", $2 / 10000, $2 / 100 % 100, $2 % 100 }' | as_list
}

# Each of these sets `obstacle` to why a backend cannot be built for some architectures, if so.
prepare_cuda() {
  local unknown
  unknown=$({ grep -vxFf <(nvcc_architectures) <<<"${1//,/$'\n'}" || true; } | as_list)
  if ! command -v nvcc >/dev/null; then
    obstacle="nvcc is not on PATH; install the CUDA Toolkit, 12 or later"
  elif [[ -n $unknown ]]; then
    obstacle="this nvcc knows the architectures $(nvcc_architectures | as_list), and not $unknown;"
    obstacle+=" name some of those, or put another CUDA Toolkit on PATH"
  elif ((${1%%,*} < 70)); then
    obstacle="serrate needs sm_70 or later, and not sm_${1%%,*}"
  elif ! nvcc -ccbin "${CUDAHOSTCXX:-$CXX}" -E -x cu /dev/null &>/dev/null; then
    obstacle="this nvcc refuses ${CUDAHOSTCXX:-$CXX}; set CUDAHOSTCXX to a g++ that it supports"
  fi
}

prepare_hip() {
  # Kokkos 3.4 assumes 64 lanes to a wavefront, and the later families have 32.
  if [[ $1 == *gfx1* ]]; then
    obstacle="Kokkos 3.4 does not know $1; set SERRATE_KOKKOS_HIP to a Kokkos that does"
  elif [[ ! $1, =~ ^(gfx9[0-9a-f]{2},)+$ ]]; then
    obstacle="'$1' is no list of architectures such as gfx90a,gfx942"
  else
    choose_rocm "$1"
    obstacle=$(rocm_obstacle "$1")
  fi
}

# Prints where a compiler has libdl. CMake does not always find it in a compiler's own sysroot.
folder_of_libdl() { dirname "$("$1" -print-file-name=libdl.a)"; }

# Each compiler has a Kokkos of its own, since it holds that compiler's flags and OpenMP library.
provide_host_kokkos() {
  CMAKE_LIBRARY_PATH=$(folder_of_libdl "$CXX") \
    provide_kokkos "kokkos-host-$(tag_of "$CXX")" -DKokkos_ENABLE_OPENMP=ON
}

# As one file, a GPU's Kokkos has its headers read once for each architecture.
provide_gpu_kokkos() {
  local kokkos_source=kokkos-source-gpu kokkos_recipe
  local kokkos_patches=("${kokkos_patches[@]}" "$setup"/kokkos-3.4-{cuda-architectures,cuda-cache,unity}.patch)
  kokkos_recipe=$kokkos_sha256$(cat "${kokkos_patches[@]}")
  provide_kokkos "$@" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

provide_cuda_kokkos() {
  local host=${CUDAHOSTCXX:-$CXX}
  CMAKE_LIBRARY_PATH=$(folder_of_libdl "$host") NVCC_WRAPPER_DEFAULT_COMPILER=$host \
    provide_gpu_kokkos "kokkos-cuda-sm${1//,/-}-$(tag_of nvcc "$host")" \
    -DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON -DKokkos_CUDA_ARCHITECTURES="$1" \
    -DCMAKE_CXX_COMPILER="$deps/kokkos-source-gpu/bin/nvcc_wrapper"
}

# Kokkos 3.4 insists on one architecture that it knows, and takes the others as compiler flags.
provide_hip_kokkos() {
  local host=${HIPHOSTCXX:-$CXX} clang
  clang=$(cmake -P "$setup/hip_compiler.cmake" 2>&1)
  CMAKE_LIBRARY_PATH=$(folder_of_libdl "$host") CXXFLAGS="--offload-arch=${1//,/ --offload-arch=}" \
    provide_gpu_kokkos "kokkos-hip-${1//,/-}-$(tag_of "$clang" "$host")" \
    -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_VEGA908=ON --toolchain "$root/cmake/HipToolchain.cmake"
}

# choose_gpu KIND NAMED_ARCHITECTURES DEFAULT_ARCHITECTURES: sets `architectures`, to nothing if the
# backend is not to be built. An obstacle is fatal only for a backend that was asked for.
choose_gpu() {
  local kind=$1 asked=${SERRATE_BACKENDS:-}$2 obstacle=
  architectures=
  [[ ,${SERRATE_BACKENDS:-$kind}, == *,$kind,* ]] || return 0
  architectures=${2:-$("detect_$kind")}
  [[ -n $architectures$asked ]] || return 0
  architectures=${architectures:-$3}
  "prepare_$kind" "$architectures"
  [[ -n $obstacle ]] || return 0
  [[ -z $asked ]] || die "cannot build the $kind backend: $obstacle"
  say "leaving out the $kind backend: $obstacle"
  architectures=
}

# add_gpu KIND NAMED_ARCHITECTURES DEFAULT_ARCHITECTURES
add_gpu() {
  local own=SERRATE_KOKKOS_${1^^} architectures=$2 kokkos=
  if [[ -n ${!own:-} ]]; then
    # That Kokkos has its architectures, and asks for the backend whether or not a GPU is here.
    [[ ,${SERRATE_BACKENDS:-$1}, != *,$1,* ]] || kokkos=$(realpath "${!own}")
  else
    choose_gpu "$@"
    [[ -z $architectures ]] || "provide_$1_kokkos" "$architectures"
  fi
  backend_arguments+=("-D$own=$kokkos" "-DSERRATE_${1^^}_ARCHITECTURES=$architectures")
}

add_cuda() {
  local plural singular
  plural=$(as_list <<<"${SERRATE_CUDA_ARCHITECTURES:-}")
  singular=$(as_list <<<"${SERRATE_CUDA_ARCHITECTURE:-}")
  [[ ${plural:-$singular} == "${singular:-$plural}" ]] ||
    die "SERRATE_CUDA_ARCHITECTURES is $plural and SERRATE_CUDA_ARCHITECTURE is $singular; set one"
  add_gpu cuda "${plural:-$singular}" 90
  backend_arguments+=(-DSERRATE_CUDA_ARCHITECTURE=)
}

add_hip() {
  local usual=gfx908,gfx90a,gfx942
  # A machine's own ROCm 5 is kept, since its nodes could not load a module for a later one.
  if [[ ${SERRATE_BACKENDS:-} == *hip* && -z ${SERRATE_HIP_ARCHITECTURES:-} &&
    -n $(rocm_obstacle "$usual") && -z $(rocm_obstacle "${usual%,*}") ]]; then
    usual=${usual%,*}
  fi
  add_gpu hip "$(as_list <<<"${SERRATE_HIP_ARCHITECTURES:-}")" "$usual"
  backend_arguments+=("-DSERRATE_ROCM_PATH=${ROCM_PATH:-}" "-DSERRATE_HIP_HOST_COMPILER=${HIPHOSTCXX:-}")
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
  provide_sleef
  backend_arguments=("-DSERRATE_KOKKOS_HOST=$(realpath "$kokkos")" "-DSERRATE_SLEEF=$deps/sleef")
  add_cuda
  if [[ ${SERRATE_HIP_ON_NVIDIA:-} == 1 && ${SERRATE_BACKENDS:-hip} == *hip* ]]; then
    backend_arguments+=(-DSERRATE_HIP_ON_NVIDIA=ON)
  else
    backend_arguments+=(-DSERRATE_HIP_ON_NVIDIA=OFF)
    add_hip
  fi
}
