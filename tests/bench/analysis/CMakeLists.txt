if(NOT TARGET frameledger_cli OR NOT UNIX)
  return()
endif()

add_executable(bench-analysis main.cpp)
target_include_directories(bench-analysis PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench-analysis PRIVATE frameledger)
target_compile_definitions(bench-analysis PRIVATE FRAMELEDGER_TOOL="$<TARGET_FILE:frameledger_cli>")
add_dependencies(bench-analysis frameledger_cli)
