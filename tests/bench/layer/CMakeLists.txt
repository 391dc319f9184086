if(NOT TARGET frameledger_layer OR NOT TARGET frameledger_run)
  return()
endif()

add_executable(bench-layer-program program.cpp)
target_include_directories(bench-layer-program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-layer-program PRIVATE frameledger frameledger_volk Threads::Threads)

add_executable(bench-layer main.cpp)
target_include_directories(bench-layer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-layer PRIVATE frameledger)
target_compile_definitions(bench-layer PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(bench-layer bench-layer-program frameledger_layer null_driver_icd)

add_executable(bench-layer-gpu gpu.cpp ../gpu/scenes.cpp)
target_include_directories(bench-layer-gpu PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-layer-gpu PRIVATE frameledger frameledger_example_common)
frameledger_add_shaders(bench-layer-gpu
  ../gpu/shaders/cover.vert ../gpu/shaders/spin.comp ../gpu/shaders/spin.frag)
add_dependencies(bench-layer-gpu frameledger_layer)
