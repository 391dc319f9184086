# Compiles every public header after, and before, the headers of hosts that define plain words as
# macros. D3D12 and WebGPU need the packages of `tools/dev ports`.
find_package(X11 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Core)

set(include_dir ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir}
  ${include_dir}/*.hpp ${include_dir}/*.h)
list(FILTER headers EXCLUDE REGEX "/(d3d12|webgpu|detail)/|imgui|/loader\\.hpp")
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT public_headers.hpp CONTENT "${includes}")

foreach(first IN ITEMS HOST LIBRARY)
  string(TOLOWER headers-${first}-first target)
  add_library(${target} OBJECT host.cpp)
  target_compile_definitions(${target} PRIVATE ${first}_FIRST)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE
    frameledger frameledger_volk frameledger_warnings Qt6::Core X11::X11)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
set_target_properties(headers-library-first PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
