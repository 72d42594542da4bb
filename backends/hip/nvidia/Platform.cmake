# For tests: HIP's NVIDIA platform turns each HIP call into a CUDA call, so the backend's own
# runtime code and AMD's tile shapes can run on an NVIDIA GPU, over Kokkos::Cuda.

include("${SERRATE_ROOT}/cmake/KokkosWithNvcc.cmake")

find_path(HIP_INCLUDE_DIR hip/nvidia_detail/nvidia_hip_runtime_api.h REQUIRED
          HINTS "$ENV{ROCM_PATH}/include" /opt/rocm/include)

# A copy of HIP's headers, so that nothing else in their folder comes before CUDA's own.
set(headers "${PROJECT_BINARY_DIR}/include")
set(wrappers hip/nvidia_detail/nvidia_hip_runtime_api.h)
set(callers "${PROJECT_SOURCE_DIR}/api.cpp" "${SERRATE_ROOT}/backends/gpu/runtime.cpp")
set(script "${CMAKE_CURRENT_LIST_DIR}/trim_header.awk")
file(COPY "${HIP_INCLUDE_DIR}/hip" DESTINATION "${headers}"
     PATTERN nvidia_hip_runtime_api.h EXCLUDE)
execute_process(COMMAND awk -f "${script}" ${callers} "${HIP_INCLUDE_DIR}/${wrappers}"
                OUTPUT_FILE "${headers}/trimmed.h" COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE "${headers}/trimmed.h" "${headers}/${wrappers}" ONLY_IF_DIFFERENT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}" ${callers})

target_sources(serrate_hip PRIVATE nvidia/platform.cpp)
target_compile_definitions(serrate_hip PRIVATE __HIP_PLATFORM_NVIDIA__)
target_include_directories(serrate_hip SYSTEM PRIVATE "${headers}")
serrate_compile_with_nvcc(serrate_hip ${SERRATE_DEVICE_SOURCES})
