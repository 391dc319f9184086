find_package(PkgConfig REQUIRED)
pkg_check_modules(wayland_server REQUIRED IMPORTED_TARGET wayland-server)
pkg_get_variable(protocols wayland-protocols pkgdatadir)
find_program(WAYLAND_SCANNER wayland-scanner REQUIRED)
set(xdg_shell ${protocols}/stable/xdg-shell/xdg-shell.xml)
add_custom_command(OUTPUT xdg_shell.h xdg_shell.c DEPENDS ${xdg_shell}
  COMMAND ${WAYLAND_SCANNER} server-header ${xdg_shell} xdg_shell.h
  COMMAND ${WAYLAND_SCANNER} private-code ${xdg_shell} xdg_shell.c)

add_executable(grid-compositor compositor.cpp xdg_shell.h xdg_shell.c)
target_include_directories(grid-compositor SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(grid-compositor PRIVATE PkgConfig::wayland_server)

add_library(added-work MODULE added_work.cpp)
target_link_libraries(added-work PRIVATE frameledger_vulkan_headers ${CMAKE_DL_LIBS})

frameledger_add_test(vsync SOURCES vsync_test.cpp LIBRARIES frameledger_analysis LAVAPIPE)
target_compile_definitions(test-vsync PRIVATE PROGRAMS="$<TARGET_FILE_DIR:grid-compositor>"
  ADDED_WORK="$<TARGET_FILE:added-work>")
add_dependencies(test-vsync frameledger_cli frameledger_layer grid-compositor added-work)
set_tests_properties(vsync PROPERTIES RUN_SERIAL ON)
