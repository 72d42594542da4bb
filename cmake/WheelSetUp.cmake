# For a build by pip: provides the C++ libraries and a Kokkos for each backend, as ./dev does.

option(SERRATE_SET_UP "Fetch and build the dependencies, instead of finding installed ones" ON)
if(NOT SERRATE_SET_UP)
  return()
endif()

execute_process(COMMAND "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}"
                        bash "${CMAKE_CURRENT_LIST_DIR}/setup/wheel.sh"
                OUTPUT_VARIABLE settings OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" settings "${settings}")
foreach(setting IN LISTS settings)
  if(setting MATCHES "^-D([A-Z_]+)=(.*)$")
    set(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endif()
endforeach()
