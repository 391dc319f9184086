# tests/ports/run builds these. An ordinary build has nothing here.

# add_header_check(NAME LIBRARY) compiles each of one API's headers alone.
function(add_header_check name library)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/frameledger/${name}/*.hpp)
  add_library(headers-${name} OBJECT)
  foreach(header IN LISTS headers)
    cmake_path(GET header STEM stem)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}-${stem}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "#include \"${header}\"\n#include \"${header}\"\n")
    target_sources(headers-${name} PRIVATE ${source})
  endforeach()
  target_link_libraries(headers-${name} PRIVATE frameledger frameledger_warnings ${library})
  target_compile_options(headers-${name} PRIVATE
    -Wpedantic -Wmissing-field-initializers -fno-exceptions -fno-rtti)
endfunction()

if(FRAMELEDGER_D3D12)
  add_header_check(d3d12 frameledger_d3d12)
  frameledger_add_test(d3d12 LAVAPIPE LIBRARIES frameledger_d3d12
    SOURCES d3d12/driver_test.cpp d3d12/fake_driver.c d3d12/scripted_test.cpp)
endif()

if(FRAMELEDGER_WEBGPU)
  add_header_check(webgpu frameledger_webgpu)
  frameledger_add_test(webgpu LAVAPIPE LIBRARIES frameledger_webgpu SOURCES webgpu/driver_test.cpp)
  target_link_options(test-webgpu PRIVATE "LINKER:--wrap=wgpuBufferMapAsync"
    "LINKER:--wrap=wgpuCommandEncoderResolveQuerySet" "LINKER:--wrap=wgpuInstanceProcessEvents")
endif()

if(TARGET frameledger_analysis AND (FRAMELEDGER_PORT OR FRAMELEDGER_D3D12 OR FRAMELEDGER_WEBGPU))
  # Its many small sources spend most of their time on these.
  target_precompile_headers(frameledger_analysis PRIVATE
    <fmt/format.h> <algorithm> <cmath> <filesystem> <map> <optional> <span> <string> <vector>)
endif()

if(FRAMELEDGER_PORT)
  include(platform.cmake)
endif()
