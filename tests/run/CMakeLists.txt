if(NOT TARGET layer_test_harness)
  return()
endif()

add_executable(controlled-program controlled_program.cpp)
target_link_libraries(controlled-program PRIVATE frameledger)
target_compile_options(controlled-program PRIVATE -O0)

frameledger_add_test(run SOURCES control.cpp messages.cpp output.cpp under_layer.cpp waiting.cpp
  LIBRARIES layer_test_harness)
add_dependencies(test-run controlled-program)
