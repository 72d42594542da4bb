# Sets `hip_compiler` and `hip_flags` to a Clang that compiles HIP, or else `hip_problem`.
# It is Clang itself and not hipcc, which would compile every file for the GPU.

set(hip_compiler "")
set(hip_flags "")
set(hip_problem "no HIP compiler was found; install ROCm, and set ROCM_PATH unless it is /opt/rocm")

set(rocm "$ENV{ROCM_PATH}")
if(NOT rocm)
  set(rocm /opt/rocm)
endif()

if(EXISTS "${rocm}/llvm/bin/clang++")
  set(hip_compiler "${rocm}/llvm/bin/clang++")
  set(hip_flags "--rocm-path=${rocm}")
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
