if(NOT TARGET layer_test_harness)
  return()
endif()

add_executable(controlled-program controlled_program.cpp)
target_link_libraries(controlled-program PRIVATE frameledger)
target_compile_options(controlled-program PRIVATE -O0)

add_executable(slow-program slow_program.cpp)
target_link_libraries(slow-program PRIVATE frameledger frameledger_volk)
target_compile_options(slow-program PRIVATE -O0)

frameledger_add_test(run SOURCES control.cpp messages.cpp output.cpp under_layer.cpp versus.cpp
  standing_still.cpp
  waiting.cpp LIBRARIES layer_test_harness)
add_dependencies(test-run controlled-program slow-program)

add_executable(stutter-program stutter_program.cpp)
target_link_libraries(stutter-program PRIVATE frameledger frameledger_volk Threads::Threads)

find_package(nlohmann_json REQUIRED)
frameledger_add_test(playing SOURCES playing.cpp scheduling.cpp
  LIBRARIES layer_test_harness nlohmann_json::nlohmann_json)
add_dependencies(test-playing controlled-program stutter-program)
