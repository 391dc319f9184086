# Each folder with a CMakeLists.txt is one example.
set(FRAMELEDGER_EXAMPLES * CACHE STRING "The folder of examples/ to build, or * for all")
file(GLOB examples CONFIGURE_DEPENDS ${FRAMELEDGER_EXAMPLES}/CMakeLists.txt)
list(FILTER examples EXCLUDE REGEX "/(common|d3d12|webgpu)/CMakeLists.txt$")
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
