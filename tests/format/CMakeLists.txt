if(NOT TARGET frameledger_cli OR NOT UNIX)
  return()
endif()
find_package(nlohmann_json REQUIRED)

frameledger_add_test(format SOURCES format_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(test-format PRIVATE
  TOOL="$<TARGET_FILE:frameledger_cli>" CAPTURES="${CMAKE_CURRENT_SOURCE_DIR}/1/")
add_dependencies(test-format frameledger_cli)
