if(NOT TARGET frameledger_layer OR NOT TARGET frameledger_run OR NOT FRAMELEDGER_LIBDW)
  return()
endif()

add_executable(bench-stacks main.cpp)
target_include_directories(bench-stacks PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-stacks PRIVATE frameledger_run Threads::Threads)
target_compile_definitions(bench-stacks PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(bench-stacks bench-stacks-program frameledger_cli frameledger_layer null_driver_icd
  restless-program stall-program)

add_executable(bench-stacks-program program.cpp)
target_include_directories(bench-stacks-program PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-stacks-program PRIVATE frameledger_volk)
