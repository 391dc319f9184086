# What only the Windows port builds.
set(here ${CMAKE_CURRENT_LIST_DIR})

# At -O0 each inline function has a section, and MinGW's linker takes the square of their number.
target_compile_options(frameledger_test_main PUBLIC -Og)
set_source_files_properties(${PROJECT_SOURCE_DIR}/tools/cli/main.cpp
  TARGET_DIRECTORY frameledger_cli PROPERTIES COMPILE_OPTIONS -Og)

# The headers declare a few of Windows' functions themselves, so the order matters.
file(CONFIGURE OUTPUT after_windows.cpp CONTENT "#include \"${here}/macros.hpp\"\n${every_header}
#include <frameledger/d3d12/present.hpp>\n#include <frameledger/d3d12/timestamps.hpp>
#include <frameledger/frameledger.cpp>\n")
target_sources(strict PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/after_windows.cpp)

# The branches for MSVC: they run, and leave none of GCC's extensions in use.
add_executable(not-gnu ${tests}/core/threads_test.cpp)
target_link_libraries(not-gnu PRIVATE frameledger_test_main frameledger)
target_compile_options(not-gnu PRIVATE -include ${here}/not_gnu.hpp)
add_port_test(not-gnu)
add_test(NAME windows-no-extensions COMMAND ${here}/no-extensions ${CMAKE_CXX_COMPILER} -std=c++20
  -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests
  -isystem ${FRAMELEDGER_VULKAN_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/after_windows.cpp)

find_package(nlohmann_json REQUIRED)
add_suite(analysis LIBRARIES frameledger_analysis nlohmann_json::nlohmann_json SOURCES
  ${tests}/analysis/capture_reader.cpp ${tests}/analysis/figures.cpp ${tests}/analysis/imports.cpp)

add_port_test(test-d3d12)
add_dependencies(port frameledger_cli frameledger-example-d3d12)
add_test(NAME windows-commands COMMAND ${here}/commands $<TARGET_FILE_DIR:frameledger_cli>)
set_tests_properties(windows-no-extensions windows-commands PROPERTIES LABELS port TIMEOUT 600)
