find_package(Vulkan REQUIRED)

add_library(bench_null_driver STATIC null_driver.cpp)
target_link_libraries(bench_null_driver PUBLIC Vulkan::Headers)

# The second is what a host's debug build pays.
foreach(target IN ITEMS bench-cpu bench-cpu-debug)
  add_executable(${target} main.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE frameledger bench_null_driver Threads::Threads)
endforeach()
target_compile_options(bench-cpu-debug PRIVATE -O0)
set_target_properties(bench-cpu-debug PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
