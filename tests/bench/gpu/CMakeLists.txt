add_executable(bench-gpu main.cpp measure.cpp scenes.cpp)
target_link_libraries(bench-gpu PRIVATE frameledger frameledger_example_common)
frameledger_add_shaders(bench-gpu shaders/cover.vert shaders/spin.comp shaders/spin.frag)
