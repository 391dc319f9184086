add_executable(bench-gpu main.cpp cpu_cost.cpp measure.cpp scenes.cpp)
target_link_libraries(bench-gpu PRIVATE frameledger frameledger_example_common)
target_include_directories(bench-gpu PRIVATE "${PROJECT_SOURCE_DIR}/tests")
frameledger_add_shaders(bench-gpu shaders/cover.vert shaders/spin.comp shaders/spin.frag)
