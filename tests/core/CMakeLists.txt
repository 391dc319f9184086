frameledger_add_test(core SOURCES always_on_test.cpp capture_test.cpp clock_test.cpp mistakes_test.cpp
  parts_test.cpp phases_test.cpp polling_test.cpp recorder_test.cpp start_test.cpp stream_test.cpp
  flight_end_test.cpp
  threads_test.cpp)

frameledger_add_test(core-files SOURCES files_test.cpp)

find_library(FRAMELEDGER_RAPIDCHECK rapidcheck REQUIRED)
frameledger_add_test(core-properties SOURCES property_test.cpp LIBRARIES ${FRAMELEDGER_RAPIDCHECK})
set_tests_properties(core-properties PROPERTIES
  ENVIRONMENT "RC_PARAMS=seed=1 max_success=1000 max_size=200")

frameledger_add_test(core-thread-sanitizer SOURCES threads_test.cpp)
target_compile_options(test-core-thread-sanitizer PRIVATE -fsanitize=thread -g1)
target_link_options(test-core-thread-sanitizer PRIVATE -fsanitize=thread)
set_target_properties(test-core-thread-sanitizer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(test-core-fast-math fast_math.cpp)
target_compile_options(test-core-fast-math PRIVATE -O1 -ffast-math)
target_link_libraries(test-core-fast-math PRIVATE frameledger)
add_test(NAME core-fast-math COMMAND test-core-fast-math)

add_executable(test-core-promises promises.cpp)
target_compile_options(test-core-promises PRIVATE -O1 -fno-exceptions -fno-rtti)
target_link_libraries(test-core-promises PRIVATE frameledger_null_driver)
add_test(NAME core-promises COMMAND test-core-promises)

if(UNIX AND TARGET frameledger_cli)
  frameledger_add_test(core-faults SOURCES faults_test.cpp LIBRARIES frameledger_null_driver)
  target_compile_definitions(test-core-faults PRIVATE TOOL="$<TARGET_FILE:frameledger_cli>")
  add_dependencies(test-core-faults frameledger_cli)
endif()
