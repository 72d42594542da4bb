# Installs either a CMake package or the compiled part of a wheel. Both can be moved.

set(private_folder "${CMAKE_INSTALL_LIBDIR}/serrate/deps")
get_target_property(arrow_library Arrow::arrow_shared LOCATION)
cmake_path(GET arrow_library PARENT_PATH arrow_folder)

# Installs the libraries of `folder` that serrate needs and that match `pattern`.
function(serrate_bundle folder pattern)
  string(REGEX REPLACE "[][+.*()^$?|\\]" "\\\\\\0" prefix "${folder}")
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION "${private_folder}"
          PRE_INCLUDE_REGEXES "${pattern}" PRE_EXCLUDE_REGEXES "."
          POST_INCLUDE_REGEXES "^${prefix}/" POST_EXCLUDE_REGEXES "." DIRECTORIES "${folder}")
endfunction()

if(SKBUILD)
  include("${CMAKE_CURRENT_LIST_DIR}/InstallWheel.cmake")
  return()
endif()

# An Arrow with a libstdc++ of its own is in a private environment, such as that of ./dev.
set(is_private OFF)
if(EXISTS "${arrow_folder}/libstdc++.so.6" AND EXISTS "${arrow_folder}/../conda-meta")
  set(is_private ON)
endif()
option(SERRATE_INSTALL_DEPENDENCIES "Install the libraries of Arrow's environment too" ${is_private})

set(programs)
if(TARGET serrate-info)
  set(programs serrate-info)
  set_target_properties(serrate-info PROPERTIES INSTALL_RPATH
                        "$ORIGIN/../${CMAKE_INSTALL_LIBDIR};$ORIGIN/../${private_folder}")
endif()
if(SERRATE_INSTALL_DEPENDENCIES)
  install(TARGETS serrate EXPORT serrate RUNTIME_DEPENDENCY_SET needed)
  # INSTALL_RPATH would leave the path that the linker's flags have given, into the environment.
  # The new path is written over the old one, so that must be at least as long.
  set_property(TARGET serrate APPEND PROPERTY BUILD_RPATH "$ORIGIN/serrate/deps")
  set(library "${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:serrate>")
  install(CODE "file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${library}\"
                     NEW_RPATH \"\$ORIGIN/serrate/deps\")")
  serrate_bundle("${arrow_folder}" ".")
else()
  set_target_properties(serrate ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS serrate EXPORT serrate)
endif()
if(programs)
  install(TARGETS ${programs})
endif()
if(SERRATE_INSTALL_DEPENDENCIES AND is_private)
  # A program loads one libstdc++, which has to be the newer.
  target_link_libraries(serrate INTERFACE
                        "$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${private_folder}/libstdc++.so.6>")
endif()

include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/serrate")
write_basic_package_version_file(serrateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/serrateConfigVersion.cmake" DESTINATION "${package_folder}")
install(EXPORT serrate NAMESPACE serrate:: FILE serrateConfig.cmake DESTINATION "${package_folder}")
install(DIRECTORY core/include/ TYPE INCLUDE)
