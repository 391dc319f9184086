if(NOT TARGET frameledger_cli OR NOT UNIX)
  return()
endif()

find_package(nlohmann_json REQUIRED)
frameledger_add_test(cli SOURCES answers.cpp commands.cpp files.cpp
  folders.cpp
  one_screen.cpp
  LIBRARIES frameledger_analysis nlohmann_json::nlohmann_json)
target_compile_definitions(test-cli PRIVATE
  FRAMELEDGER_TOOL="$<TARGET_FILE:frameledger_cli>" FRAMELEDGER_VERSION="${PROJECT_VERSION}"
  KILLED_CAPTURE="${PROJECT_SOURCE_DIR}/tests/format/1/killed.tsv.partial")
add_dependencies(test-cli frameledger_cli)

if(TARGET frameledger-example-engine AND TARGET frameledger_layer)
  add_executable(habit-program habit_program.cpp)
  target_link_libraries(habit-program PRIVATE frameledger_example_common Threads::Threads)
  frameledger_add_test(real-verdicts SOURCES real_verdicts.cpp LIBRARIES frameledger_analysis LAVAPIPE)
  target_compile_definitions(test-real-verdicts PRIVATE PROGRAMS="$<TARGET_FILE_DIR:habit-program>")
  add_dependencies(test-real-verdicts
    frameledger_cli frameledger_layer frameledger-example-engine habit-program)
else()
  message(STATUS "The verdict's tests on a real driver are left out: they need the examples and layer")
endif()

if(TARGET frameledger_layer)
  add_subdirectory(vsync)
endif()

# The report in a real browser, and the trace in a real parser. Their packages go in the build tree.
set(viewers ${CMAKE_CURRENT_BINARY_DIR}/viewers)
foreach(file IN ITEMS package.json package-lock.json fixture.mjs report.mjs trace.mjs)
  configure_file(viewers/${file} ${viewers}/${file} COPYONLY)
endforeach()
add_test(NAME viewer-packages WORKING_DIRECTORY ${viewers}
  COMMAND npm ci --ignore-scripts --no-audit --no-fund --prefer-offline)
set_tests_properties(viewer-packages PROPERTIES FIXTURES_SETUP viewer_packages TIMEOUT 600)
foreach(viewer IN ITEMS report trace)
  add_test(NAME viewer-${viewer} COMMAND node ${viewers}/${viewer}.mjs)
  set_tests_properties(viewer-${viewer} PROPERTIES FIXTURES_REQUIRED viewer_packages TIMEOUT 600
    ENVIRONMENT FRAMELEDGER_TOOL=$<TARGET_FILE:frameledger_cli>)
endforeach()
