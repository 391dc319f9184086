# A user's project. ROUTE says how it gets frameledger, and FROM says where from.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

if(ROUTE STREQUAL "find_package")
  find_package(frameledger 0.1 REQUIRED PATHS ${FROM} NO_DEFAULT_PATH)
elseif(ROUTE STREQUAL "add_subdirectory")
  add_subdirectory(${FROM} frameledger)
elseif(ROUTE STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(frameledger GIT_REPOSITORY ${FROM} GIT_TAG release)
  FetchContent_MakeAvailable(frameledger)
endif()

add_executable(host host.cpp)
target_link_libraries(host PRIVATE frameledger::frameledger)
frameledger_add_build_id(host)
install(TARGETS host)
enable_testing()
