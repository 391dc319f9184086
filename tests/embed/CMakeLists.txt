frameledger_add_test(log-and-control SOURCES log_and_control_test.cpp)

frameledger_add_test(cmake-helpers SOURCES build_id_test.cpp installed_test.cpp)
target_compile_definitions(test-cmake-helpers PRIVATE
  CMAKE="${CMAKE_COMMAND}" GENERATOR="${CMAKE_GENERATOR}" CHECKOUT="${PROJECT_SOURCE_DIR}"
  VULKAN_HEADERS="${FRAMELEDGER_VULKAN_INCLUDE_DIR}"
  FMT_HEADERS="$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>")

frameledger_add_test(c-interface SOURCES c_interface_test.cpp
  LIBRARIES frameledger::c frameledger_example_common VALIDATE)
if(FRAMELEDGER_BUILD_EXAMPLES AND FRAMELEDGER_BUILD_TOOL)
  target_sources(test-c-interface PRIVATE c_example_test.cpp)
  add_dependencies(test-c-interface frameledger-example-c-frontend frameledger_cli)
  set_property(SOURCE c_example_test.cpp PROPERTY COMPILE_DEFINITIONS
    C_EXAMPLE="$<TARGET_FILE:frameledger-example-c-frontend>" TOOL="$<TARGET_FILE:frameledger_cli>")
endif()

frameledger_add_test(c-profiler SOURCES c_profiler_test.cpp c_host.c ../profiler/linked_host.cpp
  c_endings_test.cpp
  LIBRARIES frameledger::c frameledger_vulkan_headers ${CMAKE_DL_LIBS} VALIDATE)
find_library(FRAMELEDGER_VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK
  PATH_SUFFIXES lib REQUIRED)
target_link_libraries(test-c-profiler PRIVATE ${FRAMELEDGER_VULKAN_LOADER})
target_compile_definitions(test-c-profiler PRIVATE FRAMELEDGER_LINKED_LOADER)

# The same host, compiled out. It links with no definition of any frameledger function.
add_library(c-disabled MODULE c_host.c)
target_compile_definitions(c-disabled PRIVATE FRAMELEDGER_DISABLE)
target_link_libraries(c-disabled PRIVATE frameledger_vulkan_headers frameledger_warnings)
target_include_directories(c-disabled PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_options(c-disabled PRIVATE LINKER:--no-undefined)
add_dependencies(test-c-profiler c-disabled)

add_library(c-hook-takes-variables OBJECT c_misuse.c)
target_link_libraries(c-hook-takes-variables PRIVATE frameledger_vulkan_headers)
target_include_directories(c-hook-takes-variables PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_test(NAME c-hook-refuses-functions COMMAND ${CMAKE_C_COMPILER} -fsyntax-only
  -I${PROJECT_SOURCE_DIR}/include -I${FRAMELEDGER_VULKAN_INCLUDE_DIR} -DSLOT=&vkQueueSubmit
  ${CMAKE_CURRENT_SOURCE_DIR}/c_misuse.c)
set_tests_properties(c-hook-refuses-functions PROPERTIES
  PASS_REGULAR_EXPRESSION "error: [^\n]*give_the_address_of_a_variable")

frameledger_add_test(null-types SOURCES null_types_test.cpp LIBRARIES frameledger_vulkan_headers)

frameledger_add_test(compile-out SOURCES compile_out_test.cpp)
target_compile_definitions(test-compile-out PRIVATE OBJDUMP="${CMAKE_OBJDUMP}")
foreach(kind PLAIN NULL REAL)
  string(TOLOWER compiled-out-${kind} host)
  add_library(${host} OBJECT compiled_out_host.cpp)
  target_link_libraries(${host} PRIVATE frameledger frameledger_vulkan_headers frameledger_warnings)
  target_compile_definitions(${host} PRIVATE HOST_${kind})
  target_compile_options(${host} PRIVATE -O2 -g0 -fno-lto -fno-sanitize=all -fno-profile-arcs)
  add_dependencies(test-compile-out ${host})
  target_compile_definitions(test-compile-out PRIVATE ${kind}_OBJECT="$<TARGET_OBJECTS:${host}>")
endforeach()
