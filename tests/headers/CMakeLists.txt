# Compiles each public header alone, with warnings as errors. D3D12 and WebGPU need the packages of
# `tools/dev ports`, which checks their headers. Dear ImGui and the linked loader have tests of
# their own.
set(include_dir ${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${include_dir}
  ${include_dir}/*.hpp ${include_dir}/*.h)
list(FILTER headers EXCLUDE REGEX "/(d3d12|webgpu)/|imgui|/loader\\.hpp")

set(sources)
foreach(header IN LISTS headers)
  set(languages cpp)
  if(header MATCHES "\\.h$")
    list(APPEND languages c)
  endif()
  foreach(language IN LISTS languages)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${header}.${language})
    file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n#include <${header}>\n")
    list(APPEND sources ${source})
  endforeach()
endforeach()

list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE includes)
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT together.cpp CONTENT "${includes}")

add_library(frameledger_headers_alone OBJECT ${sources})
add_library(frameledger_headers_together OBJECT ${CMAKE_CURRENT_BINARY_DIR}/together.cpp)
foreach(target IN ITEMS frameledger_headers_alone frameledger_headers_together)
  target_link_libraries(${target} PRIVATE frameledger frameledger_volk)
  target_compile_options(${target} PRIVATE -O0 -Wall -Wextra -Wconversion -Wshadow -Werror)
endforeach()

add_test(NAME public-headers-only COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/public-only)
