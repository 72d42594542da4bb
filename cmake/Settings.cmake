# Compiler settings for the main project and for each backend's.

file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/VERSION" SERRATE_VERSION)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# A switch that lacks a new dtype, opcode or primitive must stop the build.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Werror=switch>")

# Every aarch64 has a fused multiply-add, which a compiler would use where x86-64 rounds twice.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
endif()

# Most of the time for one small file goes into its headers and their templates.
option(SERRATE_UNITY_BUILD "Compile the files of each folder as one" ON)
function(serrate_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SERRATE_UNITY_BUILD}
                        UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# In a Python process, whichever library comes first loads the system's libstdc++ for all. A compiler
# from elsewhere, such as conda's or a cluster's module, needs its own, so a wheel has that linked in.
if(SKBUILD)
  set(SERRATE_FOR_WHEEL ON)
endif()
if(SERRATE_MANYLINUX)
  # ./dev wheel links against the oldest libstdc++ instead; see setup/manylinux.sh.
  add_link_options("-L${SERRATE_MANYLINUX}/link" LINKER:--exclude-libs,libstdc++_newer.a)
  # auditwheel would not notice a symbol that neither has. Python's module has to leave some open.
  add_link_options($<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,serrate_core>>:LINKER:--no-undefined>)
elseif(SERRATE_FOR_WHEEL)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so
                  OUTPUT_VARIABLE standard_library OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH "${standard_library}" standard_library)
  if(NOT standard_library MATCHES "^(/usr)?/lib(64)?/")
    add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
  endif()
endif()

# The build type Sanitize compiles quickly, keeps assertions, and gives reports with line numbers.
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1")
set(SERRATE_SANITIZE "" CACHE STRING "Sanitizers for CPU code: address,undefined or thread")
if(SERRATE_SANITIZE)
  add_compile_options(-fsanitize=${SERRATE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SERRATE_SANITIZE})
endif()
