include(CMakeFindDependencyMacro)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/frameledger-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/frameledger-build-id.cmake)
