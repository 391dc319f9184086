# What the layer, the examples and the tests need to build against Vulkan.

# frameledger_require(VARIABLE WHAT DEBIAN_PACKAGE OPTIONS) stops, and says what to do, if a search
# left VARIABLE unset. OPTIONS are those that need it.
function(frameledger_require variable what package options)
  if(NOT ${variable})
    message(FATAL_ERROR "Cannot find ${what}. Install the package ${package} (Debian's name), "
      "or set VULKAN_SDK, or turn off ${options}.")
  endif()
endfunction()

# frameledger_vulkan_headers: the headers alone, with no loader to link.
find_path(FRAMELEDGER_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK
  PATH_SUFFIXES include)
frameledger_require(FRAMELEDGER_VULKAN_INCLUDE_DIR "the Vulkan headers" libvulkan-dev
  "FRAMELEDGER_BUILD_LAYER, FRAMELEDGER_BUILD_EXAMPLES and BUILD_TESTING")
add_library(frameledger_vulkan_headers INTERFACE)
target_include_directories(frameledger_vulkan_headers SYSTEM INTERFACE
  ${FRAMELEDGER_VULKAN_INCLUDE_DIR})

# frameledger_volk: volk, compiled once. Debian 12 ships its source, with no CMake config.
if(FRAMELEDGER_BUILD_EXAMPLES OR FRAMELEDGER_BUILD_TESTS)
  find_path(FRAMELEDGER_VOLK_DIR volk.c HINTS ENV VULKAN_SDK
    PATH_SUFFIXES include include/volk include/Volk)
  frameledger_require(FRAMELEDGER_VOLK_DIR volk.c libvulkan-volk-dev
    "FRAMELEDGER_BUILD_EXAMPLES and BUILD_TESTING")
  add_library(frameledger_volk STATIC EXCLUDE_FROM_ALL ${FRAMELEDGER_VOLK_DIR}/volk.c)
  target_include_directories(frameledger_volk SYSTEM PUBLIC ${FRAMELEDGER_VOLK_DIR})
  target_compile_definitions(frameledger_volk PUBLIC VK_NO_PROTOTYPES)
  target_link_libraries(frameledger_volk PUBLIC frameledger_vulkan_headers ${CMAKE_DL_LIBS})
  set_target_properties(frameledger_volk PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endif()

# frameledger_add_shaders(TARGET file...) compiles GLSL to SPIR-V arrays. For shaders/blur.comp,
# TARGET's sources can then include <blur.comp.h>, after <cstdint>, to get `uint32_t blur_comp[]`.
function(frameledger_add_shaders target)
  find_program(FRAMELEDGER_GLSLANG NAMES glslang glslangValidator HINTS ENV VULKAN_SDK
    PATH_SUFFIXES bin)
  frameledger_require(FRAMELEDGER_GLSLANG glslang glslang-tools
    "FRAMELEDGER_BUILD_EXAMPLES and BUILD_TESTING")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-shaders)
  file(MAKE_DIRECTORY ${folder})
  foreach(shader IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH shader)
    cmake_path(GET shader FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} array)
    add_custom_command(OUTPUT ${folder}/${name}.h
      COMMAND ${FRAMELEDGER_GLSLANG} --quiet --target-env vulkan1.1 --vn ${array}
        -o ${folder}/${name}.h --depfile ${folder}/${name}.d ${shader}
      DEPENDS ${shader} DEPFILE ${folder}/${name}.d COMMENT "Compiling shader ${name}" VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.h)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
