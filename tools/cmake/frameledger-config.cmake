include(CMakeFindDependencyMacro)
if(NOT TARGET fmt::fmt)  # A host may bring its own.
  find_dependency(fmt)
endif()
if(NOT CMAKE_CXX_COMPILER_LOADED)
  # CMake would leave frameledger.cpp out in silence, and the link would then fail.
  message(WARNING "frameledger needs C++ enabled, also in a C project: project(NAME C CXX)")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/frameledger-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/frameledger-build-id.cmake)
