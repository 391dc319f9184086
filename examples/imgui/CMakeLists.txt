find_path(FRAMELEDGER_IMGUI_DIR imgui.h PATH_SUFFIXES imgui)
find_library(FRAMELEDGER_IMGUI_LIBRARY imgui)
find_library(FRAMELEDGER_STB_LIBRARY stb)
# Debian ships the back ends as source, among the examples.
find_path(FRAMELEDGER_IMGUI_BACKENDS imgui_impl_vulkan.cpp
  PATHS ${FRAMELEDGER_IMGUI_DIR}/backends /usr/share/doc/libimgui-dev/examples/backends)
find_library(FRAMELEDGER_VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
if(NOT (FRAMELEDGER_IMGUI_LIBRARY AND FRAMELEDGER_STB_LIBRARY AND FRAMELEDGER_IMGUI_BACKENDS
        AND FRAMELEDGER_VULKAN_LOADER))
  message(STATUS "The Dear ImGui example is left out: it needs libimgui-dev (Debian's name)")
  return()
endif()
find_package(glfw3 3.3 REQUIRED)

add_library(frameledger_imgui INTERFACE)
target_include_directories(frameledger_imgui SYSTEM INTERFACE
  ${FRAMELEDGER_IMGUI_DIR} ${FRAMELEDGER_IMGUI_DIR}/backends)
target_link_libraries(frameledger_imgui
  INTERFACE ${FRAMELEDGER_IMGUI_LIBRARY} ${FRAMELEDGER_STB_LIBRARY})

add_library(frameledger_imgui_backends OBJECT
  ${FRAMELEDGER_IMGUI_BACKENDS}/imgui_impl_glfw.cpp
  ${FRAMELEDGER_IMGUI_BACKENDS}/imgui_impl_vulkan.cpp)
target_compile_definitions(frameledger_imgui_backends PUBLIC GLFW_INCLUDE_NONE)
target_link_libraries(frameledger_imgui_backends PUBLIC
  frameledger_imgui frameledger_vulkan_headers glfw ${FRAMELEDGER_VULKAN_LOADER})
set_target_properties(frameledger_imgui_backends PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(frameledger-example-imgui main.cpp screen.cpp)
target_link_libraries(frameledger-example-imgui PRIVATE frameledger frameledger_example_options
  frameledger_imgui_backends frameledger_warnings ${CMAKE_DL_LIBS})
