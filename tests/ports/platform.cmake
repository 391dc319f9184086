# The library's own tests, built for the platform that FRAMELEDGER_PORT names. The target `port`
# builds them, and they carry the label `port`.
set(tests ${PROJECT_SOURCE_DIR}/tests)
add_custom_target(port)

function(add_port_test target)
  add_dependencies(port ${target})
  add_test(NAME ${FRAMELEDGER_PORT}-${target} COMMAND ${target})
  set_tests_properties(${FRAMELEDGER_PORT}-${target} PROPERTIES LABELS port TIMEOUT 600)
endfunction()

add_library(port_fmt STATIC fmt_library.cpp)
target_include_directories(port_fmt SYSTEM PRIVATE ${fmt_DIR}/include)
target_link_libraries(fmt::fmt INTERFACE port_fmt)

# Parsing Catch2 is a large part of each source's time.
add_library(port_precompiled OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
target_link_libraries(port_precompiled PUBLIC frameledger_test_main frameledger)
target_precompile_headers(port_precompiled PRIVATE
  <fmt/format.h> ${tests}/support/catch.hpp ${tests}/support/files.hpp <thread>)

# add_suite(NAME SOURCES file... [LIBRARIES target...])
function(add_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE frameledger_test_main frameledger ${arg_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM port_precompiled)
  add_port_test(${name})
endfunction()

# Every header under the strict warnings, and the C interface's source.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h*)
list(FILTER headers EXCLUDE REGEX "/frameledger/((detail/)?(d3d12/|webgpu/|imgui)|vulkan/loader)")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" every_header ${headers})
# On Windows they come before <windows.h> here, and after it in windows/windows.cmake.
file(CONFIGURE OUTPUT every_header.cpp CONTENT "${every_header}#include <frameledger/frameledger.cpp>
#if defined(_WIN32)\n#include <windows.h>\n#endif\n")
add_library(strict OBJECT ${CMAKE_CURRENT_BINARY_DIR}/every_header.cpp)
target_link_libraries(strict PRIVATE frameledger frameledger_vulkan_headers frameledger_warnings)
target_compile_definitions(strict PRIVATE VK_NO_PROTOTYPES)
add_dependencies(port strict)

file(GLOB core CONFIGURE_DEPENDS ${tests}/core/*_test.cpp)
# RapidCheck is a compiled library, and the fault tests need fork and the tool.
list(FILTER core EXCLUDE REGEX "property_test|faults_test")
add_suite(core SOURCES ${core} platform_test.cpp LIBRARIES frameledger_vulkan_headers)
set(hooks calls_test.cpp hooks_test.cpp log_test.cpp lookups_test.cpp)
list(TRANSFORM hooks PREPEND ${tests}/hooks/)
add_suite(hooks SOURCES ${hooks} LIBRARIES frameledger_vulkan_headers)
set(timeline calls_test.cpp libraries_test.cpp scopes_test.cpp threads_test.cpp)
list(TRANSFORM timeline PREPEND ${tests}/timeline/)
add_suite(timeline SOURCES ${timeline} ${tests}/support/null_driver.cpp
  LIBRARIES frameledger_vulkan_headers ${CMAKE_DL_LIBS})
add_library(timeline-plugin MODULE ${tests}/timeline/plugin.cpp)
target_link_libraries(timeline-plugin PRIVATE frameledger)
target_link_options(timeline-plugin PRIVATE $<$<PLATFORM_ID:Windows>:-static>)
set_target_properties(port_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_dependencies(timeline timeline-plugin)
set_source_files_properties(${tests}/timeline/libraries_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PLUGIN="$<TARGET_FILE:timeline-plugin>")
set(gpu passes_test.cpp ring_test.cpp threads_test.cpp ticks_test.cpp timeline_test.cpp rig.cpp)
list(TRANSFORM gpu PREPEND ${tests}/gpu/)
add_suite(gpu SOURCES ${gpu} ${tests}/support/fake_driver.cpp LIBRARIES frameledger_vulkan_headers)

# The other two have no Vulkan driver to run on.
if(FRAMELEDGER_PORT MATCHES "windows|clang")
  add_suite(vulkan SOURCES ${tests}/embed/c_interface_test.cpp ${tests}/conformance/vulkan_test.cpp
    LIBRARIES frameledger::c frameledger_example_common)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/include/frameledger/frameledger.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endif()

if(WIN32)
  include(windows/windows.cmake)
endif()
