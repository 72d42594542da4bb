# Installs the compiled part of the Python package, and the libraries and licences that go with it.

set_target_properties(serrate_core PROPERTIES INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
install(TARGETS serrate_core DESTINATION .)

if(NOT SERRATE_WHEEL_PARTS)
  # Without set-up, the package uses the libraries where they are installed.
  set_target_properties(serrate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS serrate)
  return()
endif()

# The code is compiled as for ./dev, whose objects it can share, and linked with the wheel's Arrow.
foreach(target Arrow::arrow_shared ArrowAcero::arrow_acero_shared ArrowCompute::arrow_compute_shared
               ArrowDataset::arrow_dataset_shared Parquet::parquet_shared)
  get_target_property(soname ${target} IMPORTED_SONAME_RELEASE)
  set(library "${SERRATE_WHEEL_PARTS}/lib/${soname}")
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_RELEASE "${library}")
  install(PROGRAMS "${library}" DESTINATION "${private_folder}")
endforeach()
install(TARGETS serrate RUNTIME_DEPENDENCY_SET needed)
serrate_bundle("${arrow_folder}" "^lib(simdjson|fmt)\\.")

if(SERRATE_MANYLINUX AND SERRATE_KOKKOS_HIP)
  install(PROGRAMS "${SERRATE_MODULE_DIR}/libhip_runtime.so" DESTINATION "${private_folder}")
endif()

install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_COMMAND}\" -E env
                \"NM=${CMAKE_NM}\" \"STRIP=${CMAKE_STRIP}\"
                \"PATCHELF=${SERRATE_WHEEL_PARTS}/bin/patchelf\" \"MANYLINUX=${SERRATE_MANYLINUX}\"
                bash \"${CMAKE_CURRENT_LIST_DIR}/setup/isolate_libraries.sh\"
                \"\${CMAKE_INSTALL_PREFIX}\" \"${CMAKE_INSTALL_LIBDIR}\")")

set(licenses "${SKBUILD_METADATA_DIR}/licenses")
install(DIRECTORY "${SERRATE_WHEEL_PARTS}/licenses/" DESTINATION "${licenses}")
install(FILES "${CMAKE_CURRENT_LIST_DIR}/BUNDLED.md" DESTINATION "${licenses}")
# Someone who brings a Kokkos for every backend has not fetched its source.
install(FILES "${SERRATE_KOKKOS_LICENSE}" DESTINATION "${licenses}/kokkos" OPTIONAL)
if(SERRATE_MANYLINUX)
  install(DIRECTORY "${SERRATE_MANYLINUX}/licenses/" DESTINATION "${licenses}")
endif()
