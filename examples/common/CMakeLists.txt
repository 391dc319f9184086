# Vulkan set-up with no instrumentation in it. Tests and benchmarks use it too, to get a real
# device: link frameledger_example_common and include "common/device.hpp".
add_library(frameledger_example_common STATIC commands.cpp device.cpp pipelines.cpp resources.cpp)
target_compile_features(frameledger_example_common PUBLIC cxx_std_20)
target_include_directories(frameledger_example_common PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(frameledger_example_common
  PUBLIC frameledger_volk PRIVATE frameledger_warnings)

if(FRAMELEDGER_BUILD_EXAMPLES)
  # The command line and the instrumentation that the examples share.
  find_package(CLI11 REQUIRED)
  find_package(Threads REQUIRED)
  add_library(frameledger_example_options STATIC game.cpp options.cpp)
  target_include_directories(frameledger_example_options PUBLIC ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(frameledger_example_options
    PUBLIC frameledger Threads::Threads PRIVATE CLI11::CLI11 frameledger_warnings)
  add_library(frameledger_example_host STATIC profiling.cpp)
  target_link_libraries(frameledger_example_host
    PUBLIC frameledger_example_options frameledger_example_common PRIVATE frameledger_warnings)
  if(NOT MSVC)
    # It runs once, and optimising CLI11 would be a large part of the demo's build.
    set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
endif()
