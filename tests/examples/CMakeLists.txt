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

if(NOT TARGET frameledger-example-imgui)
  message(FATAL_ERROR "The tests need Dear ImGui. Install the package libimgui-dev (Debian's name).")
endif()
add_dependencies(test-examples frameledger-example-imgui)
frameledger_add_test(imgui-window SOURCES imgui_window_test.cpp LIBRARIES frameledger_imgui)
target_sources(test-imgui-window PRIVATE ../support/fake_driver.cpp)
target_link_libraries(test-imgui-window PRIVATE frameledger_vulkan_headers)
