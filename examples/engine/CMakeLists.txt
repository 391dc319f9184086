add_executable(frameledger-example-engine main.cpp renderer.cpp scene.cpp)
frameledger_add_shaders(frameledger-example-engine
  shaders/blur.comp shaders/box.frag shaders/box.vert shaders/fog.comp shaders/occlusion.comp
  shaders/particles.comp shaders/tonemap.comp)
target_link_libraries(frameledger-example-engine
  PRIVATE frameledger_example_common frameledger_example_options frameledger_warnings)
frameledger_add_build_id(frameledger-example-engine INPUTS . ../common ../../include)

if(FRAMELEDGER_INSTALL)
  install(TARGETS frameledger-example-engine)
endif()
