# Installs the headers, with a CMake package and a pkg-config file. Both find the headers relative
# to themselves, so an installed tree can be moved. The tool, layer and examples install themselves.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/frameledger)
install(TARGETS frameledger frameledger_c EXPORT frameledger-targets)
install(EXPORT frameledger-targets NAMESPACE frameledger:: DESTINATION ${package_dir})
# Before 1.0, a new minor version may change the interface.
write_basic_package_version_file(frameledger-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/frameledger-config.cmake
  ${CMAKE_CURRENT_LIST_DIR}/frameledger-build-id.cmake
  ${CMAKE_CURRENT_LIST_DIR}/frameledger-hash-inputs.cmake
  ${PROJECT_BINARY_DIR}/frameledger-config-version.cmake
  DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig OUTPUT_VARIABLE pkg_config_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE prefix_to_include)
configure_file(${CMAKE_CURRENT_LIST_DIR}/frameledger.pc.in frameledger.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/frameledger.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
