cmake_minimum_required(VERSION 3.22)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_SOURCE_DIR}/tools/cmake/default-flags.cmake)
endif()
project(frameledger VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Frame profiler for CPU phases and GPU passes")

option(FRAMELEDGER_BUILD_TOOL "Build the frameledger command" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELEDGER_BUILD_RUN "Give that command run, mark and versus, on Linux" ON)
option(FRAMELEDGER_BUILD_LAYER "Build the Vulkan layer" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELEDGER_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(FRAMELEDGER_D3D12 "Build the D3D12 example, and its tests" OFF)
option(FRAMELEDGER_WEBGPU "Build the WebGPU example, and its tests" OFF)
option(FRAMELEDGER_INSTALL "Install the headers and whatever is built" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT TARGET fmt::fmt)  # A host may bring its own.
  find_package(fmt REQUIRED)
endif()

add_library(frameledger INTERFACE)
add_library(frameledger::frameledger ALIAS frameledger)
target_compile_features(frameledger INTERFACE cxx_std_20)
target_link_libraries(frameledger INTERFACE fmt::fmt)
target_include_directories(frameledger INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
include(tools/cmake/frameledger-build-id.cmake)

# The C interface. Its one source is compiled by the target that links this.
add_library(frameledger_c INTERFACE)
add_library(frameledger::c ALIAS frameledger_c)
set_target_properties(frameledger_c PROPERTIES EXPORT_NAME c)
target_link_libraries(frameledger_c INTERFACE frameledger)
target_sources(frameledger_c INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/frameledger/frameledger.cpp>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/frameledger/frameledger.cpp>)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  option(BUILD_TESTING "Build the tests" ON)
  set(FRAMELEDGER_BUILD_TESTS ${BUILD_TESTING})
endif()

# Link this privately to everything that ships.
add_library(frameledger_warnings INTERFACE)
option(FRAMELEDGER_WERROR "Treat warnings in the source as errors" OFF)
if(NOT MSVC)
  target_compile_options(frameledger_warnings INTERFACE -Wall -Wextra -Wconversion -Wshadow
    -Wno-missing-field-initializers $<$<BOOL:${FRAMELEDGER_WERROR}>:-Werror>)
endif()

if(FRAMELEDGER_BUILD_LAYER OR FRAMELEDGER_BUILD_EXAMPLES OR FRAMELEDGER_BUILD_TESTS)
  enable_language(C)
  include(tools/cmake/vulkan.cmake)
endif()

if(FRAMELEDGER_BUILD_TOOL)
  add_subdirectory(tools/analysis)
  if(FRAMELEDGER_BUILD_RUN AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(tools/run)
  endif()
  add_subdirectory(tools/cli)
endif()

if(FRAMELEDGER_BUILD_LAYER AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(tools/layer)
endif()

if(FRAMELEDGER_BUILD_EXAMPLES OR FRAMELEDGER_BUILD_TESTS)
  add_subdirectory(examples/common)
endif()

if(FRAMELEDGER_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FRAMELEDGER_D3D12)
  add_subdirectory(examples/d3d12)
endif()
if(FRAMELEDGER_WEBGPU)
  add_subdirectory(examples/webgpu)
endif()

if(FRAMELEDGER_INSTALL)
  include(tools/cmake/install.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(tools/cmake/packages.cmake)
  endif()
endif()

if(FRAMELEDGER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
