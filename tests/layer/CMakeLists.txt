if(NOT TARGET frameledger_layer OR NOT TARGET frameledger_run)
  return()
endif()

add_library(null_driver_icd MODULE null_driver.cpp)
target_link_libraries(null_driver_icd PRIVATE frameledger_vulkan_headers)
target_compile_definitions(null_driver_icd PRIVATE VK_NO_PROTOTYPES)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/null-driver.json CONTENT [=[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "$<TARGET_FILE:null_driver_icd>", "api_version": "1.3.0"}
}]=])

add_executable(null-program null_program.cpp gpu_scenarios.cpp pass_scenarios.cpp
  submit_scenarios.cpp)
target_link_libraries(null-program PRIVATE frameledger frameledger_volk Threads::Threads)
target_compile_options(null-program PRIVATE -O0)
target_link_options(null-program PRIVATE LINKER:--build-id=0xfeed0123 LINKER:--export-dynamic)

add_executable(clashing-program clashing_program.cpp)
target_link_libraries(clashing-program PRIVATE frameledger frameledger_volk fmt::fmt)
target_link_options(clashing-program PRIVATE LINKER:--export-dynamic)

add_executable(pass-program pass_program.cpp)
target_link_libraries(pass-program PRIVATE frameledger_example_common)

add_executable(ahead-program ahead_program.cpp)
target_link_libraries(ahead-program PRIVATE frameledger_example_common)

# For whatever captures the programs here: include "layer/harness.hpp".
add_library(layer_test_harness INTERFACE)
target_link_libraries(layer_test_harness INTERFACE frameledger_run)
target_compile_definitions(layer_test_harness INTERFACE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(layer_test_harness frameledger_cli frameledger_layer null-program null_driver_icd)

frameledger_add_test(layer SOURCES faults.cpp gpu.cpp sampling.cpp schedule.cpp settings.cpp
  streams.cpp timeline.cpp unlabelled.cpp LIBRARIES layer_test_harness frameledger_vulkan_headers)
add_dependencies(test-layer clashing-program)
frameledger_add_test(layer-real-programs SOURCES real_programs.cpp LIBRARIES layer_test_harness
  VALIDATE DISPLAY)
add_dependencies(test-layer-real-programs ahead-program pass-program)

add_executable(waiting-program waiting_program.cpp)
target_link_libraries(waiting-program PRIVATE frameledger frameledger_example_common)
frameledger_add_test(layer-waits SOURCES waits.cpp LIBRARIES layer_test_harness LAVAPIPE)
add_dependencies(test-layer-waits waiting-program)
