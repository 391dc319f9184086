# The second is what a host's debug build pays.
foreach(target IN ITEMS bench-cpu bench-cpu-debug)
  add_executable(${target} EXCLUDE_FROM_ALL main.cpp)
  target_link_libraries(${target} PRIVATE frameledger_null_driver Threads::Threads)
endforeach()
target_compile_options(bench-cpu-debug PRIVATE -O0)
set_target_properties(bench-cpu-debug PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
