# Sets `hip_compiler` and `hip_flags` to a Clang that compiles HIP, or else `hip_problem`.
# It is Clang itself and not hipcc, which would compile every file for the GPU.

set(SERRATE_ROCM_PATH "$ENV{ROCM_PATH}" CACHE PATH "ROCm; by default, /opt/rocm or else Debian's")
set(hip_host_compilers $ENV{HIPHOSTCXX} $ENV{CXX} g++)
list(GET hip_host_compilers 0 hip_host_compiler)
set(SERRATE_HIP_HOST_COMPILER "${hip_host_compiler}" CACHE STRING
    "The compiler whose standard library HIP code uses")

set(hip_compiler "")
set(hip_flags "")
set(hip_problem "no HIP compiler was found; install ROCm, and set ROCM_PATH unless it is /opt/rocm")

set(rocm "${SERRATE_ROCM_PATH}")
if(NOT rocm)
  set(rocm /opt/rocm)
endif()

if(EXISTS "${rocm}/llvm/bin/clang++")
  set(hip_compiler "${rocm}/llvm/bin/clang++")
  # Clang by itself would prefer the headers of another HIP in /usr/include.
  set(hip_flags "--rocm-path=${rocm}" "-isystem${rocm}/include")
  # A compiler such as conda's also has a C library of its own.
  execute_process(COMMAND "${SERRATE_HIP_HOST_COMPILER}" -print-sysroot
                  OUTPUT_VARIABLE hip_sysroot OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(hip_sysroot)
    file(REAL_PATH "${hip_sysroot}" hip_sysroot)
    list(APPEND hip_flags "--sysroot=${hip_sysroot}")
  endif()
elseif(EXISTS /usr/include/hip/hip_version.h)
  # Debian spreads ROCm over /usr, where Clang finds neither its version nor its device libraries.
  # Clang 15 and earlier cannot compile this C++20.
  file(GLOB compilers /usr/lib/llvm-1[6-9]/bin/clang++ /usr/lib/llvm-[2-9][0-9]/bin/clang++)
  file(GLOB bitcode /usr/lib/*-linux-gnu/amdgcn/bitcode)
  list(POP_FRONT compilers hip_compiler)
  file(STRINGS /usr/include/hip/hip_version.h hip_version
       REGEX "^#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
  list(TRANSFORM hip_version REPLACE "[^0-9]" "")
  list(JOIN hip_version . hip_version)
  set(hip_flags --rocm-path=/usr --hip-version=${hip_version})
  if(bitcode)
    list(APPEND hip_flags --hip-device-lib-path=${bitcode})
  endif()
  set(hip_problem "HIP is installed without Clang 16 or later; docs/building.md lists the packages")
endif()

# Clang would take the standard library of the system's GCC, which on RHEL 8 has no C++20. Every
# compiler finds this file in the folder of the GCC whose library it uses.
execute_process(COMMAND "${SERRATE_HIP_HOST_COMPILER}" -print-file-name=crtbegin.o
                OUTPUT_VARIABLE hip_gcc OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(IS_ABSOLUTE "${hip_gcc}")
  cmake_path(GET hip_gcc PARENT_PATH hip_gcc)
  file(REAL_PATH "${hip_gcc}" hip_gcc)
  list(APPEND hip_flags "--gcc-install-dir=${hip_gcc}")
else()
  set(hip_compiler "")
  set(hip_problem "${SERRATE_HIP_HOST_COMPILER} has no libstdc++; set HIPHOSTCXX to g++ 12 or later")
endif()
