# frameledger_webgpu: wgpu-native. Add its folder to CMAKE_PREFIX_PATH.
find_path(FRAMELEDGER_WEBGPU_INCLUDE_DIR wgpu.h PATH_SUFFIXES webgpu REQUIRED)
find_library(FRAMELEDGER_WEBGPU_LIBRARY wgpu_native REQUIRED)
add_library(frameledger_webgpu_headers INTERFACE)
target_include_directories(frameledger_webgpu_headers SYSTEM INTERFACE
  ${FRAMELEDGER_WEBGPU_INCLUDE_DIR})
add_library(frameledger_webgpu INTERFACE)
target_include_directories(frameledger_webgpu INTERFACE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(frameledger_webgpu
  INTERFACE frameledger_webgpu_headers ${FRAMELEDGER_WEBGPU_LIBRARY})

add_executable(frameledger-example-webgpu main.cpp)
target_link_libraries(frameledger-example-webgpu
  PRIVATE frameledger frameledger_webgpu frameledger_warnings)
