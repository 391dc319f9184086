if(NOT FRAMELEDGER_BUILD_EXAMPLES OR NOT FRAMELEDGER_BUILD_TOOL)
  message(STATUS "The examples' tests are left out: they need the examples and the tool")
  return()
endif()

find_package(nlohmann_json REQUIRED)
frameledger_add_test(examples SOURCES examples_test.cpp
  LIBRARIES frameledger_example_host nlohmann_json::nlohmann_json LAVAPIPE VALIDATE DISPLAY)
target_compile_definitions(test-examples PRIVATE
  PROGRAMS="$<TARGET_FILE_DIR:frameledger-example-engine>"
  ON_LAVAPIPE="${FRAMELEDGER_ON_LAVAPIPE}")
add_dependencies(test-examples frameledger-example-engine frameledger-example-frontend
  frameledger_cli)
