# Each folder with a CMakeLists.txt is one example.
file(GLOB examples CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER examples EXCLUDE REGEX "/(common|d3d12|webgpu)/CMakeLists.txt$")
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
