# Vulkan set-up with no instrumentation in it. Tests and benchmarks use it too, to get a real
# device: link frameledger_example_common and include "common/device.hpp".
add_library(frameledger_example_common STATIC commands.cpp device.cpp pipelines.cpp resources.cpp)
target_compile_features(frameledger_example_common PUBLIC cxx_std_20)
target_include_directories(frameledger_example_common PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(frameledger_example_common
  PUBLIC frameledger_volk PRIVATE frameledger_warnings)
