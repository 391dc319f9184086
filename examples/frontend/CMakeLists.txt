find_package(glfw3 3.3 REQUIRED)

add_executable(frameledger-example-frontend
  main.cpp menu.cpp swapchain.cpp video_driver.cpp window.cpp)
frameledger_add_shaders(frameledger-example-frontend
  shaders/game.frag shaders/menu.frag shaders/viewport.vert)
target_link_libraries(frameledger-example-frontend
  PRIVATE frameledger_example_host glfw frameledger_warnings)
frameledger_add_build_id(frameledger-example-frontend INPUTS . ../common ../../include)

if(FRAMELEDGER_INSTALL)
  install(TARGETS frameledger-example-frontend)
endif()
