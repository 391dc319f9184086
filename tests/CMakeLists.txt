find_package(Catch2 REQUIRED)
find_package(Threads REQUIRED)

add_library(frameledger_test_main STATIC support/main.cpp)
target_include_directories(frameledger_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(frameledger_test_main PUBLIC Catch2::Catch2 Threads::Threads)
# Tests are compiled far more often than they run long.
option(FRAMELEDGER_OPTIMISE_TESTS "Build the tests at -O2, not at -O0" OFF)
if(NOT MSVC)
  target_compile_options(frameledger_test_main PUBLIC $<IF:$<BOOL:${FRAMELEDGER_OPTIMISE_TESTS}>,-O2,-O0>)
endif()

add_library(frameledger_null_driver STATIC support/null_driver.cpp)
target_include_directories(frameledger_null_driver PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(frameledger_null_driver PUBLIC frameledger frameledger_vulkan_headers)

# For add_test: COMMAND ${FRAMELEDGER_ON_LAVAPIPE} [--validate] [--display] program...
set(FRAMELEDGER_ON_LAVAPIPE ${CMAKE_CURRENT_SOURCE_DIR}/support/on-lavapipe)

# frameledger_add_test(NAME SOURCES file... [LIBRARIES target...] [LAVAPIPE [VALIDATE] [DISPLAY]])
# builds test-NAME with Catch2. LAVAPIPE runs it, and all that it starts, on that driver. VALIDATE
# fails it on any message of the validation layer. DISPLAY gives it an X server of its own.
function(frameledger_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LAVAPIPE;VALIDATE;DISPLAY" "" "SOURCES;LIBRARIES")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE frameledger_test_main frameledger ${arg_LIBRARIES})
  set(launcher)
  if(arg_LAVAPIPE OR arg_VALIDATE OR arg_DISPLAY)
    list(APPEND launcher ${FRAMELEDGER_ON_LAVAPIPE})
  endif()
  if(arg_VALIDATE)
    list(APPEND launcher --validate)
  endif()
  if(arg_DISPLAY)
    list(APPEND launcher --display)
  endif()
  add_test(NAME ${name} COMMAND ${launcher} $<TARGET_FILE:test-${name}>)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

set(FRAMELEDGER_TEST_SUITES * CACHE STRING "The folders of tests/ to configure")
list(TRANSFORM FRAMELEDGER_TEST_SUITES APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
file(GLOB suites CONFIGURE_DEPENDS ${patterns})
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
