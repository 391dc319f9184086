# frameledger_d3d12: D3D12 itself on Windows, and vkd3d elsewhere.
add_library(frameledger_d3d12 INTERFACE)
target_include_directories(frameledger_d3d12 INTERFACE ${PROJECT_SOURCE_DIR}/examples)
if(WIN32)
  target_link_libraries(frameledger_d3d12 INTERFACE d3d12 dxgi)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(vkd3d REQUIRED IMPORTED_TARGET GLOBAL libvkd3d-utils)
  target_link_libraries(frameledger_d3d12 INTERFACE PkgConfig::vkd3d)
  target_compile_definitions(frameledger_d3d12 INTERFACE NOMINMAX)
endif()

add_executable(frameledger-example-d3d12 main.cpp)
target_link_libraries(frameledger-example-d3d12
  PRIVATE frameledger frameledger_d3d12 frameledger_warnings)
