add_executable(bench-cpu EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(bench-cpu PRIVATE frameledger::c frameledger_null_driver Threads::Threads)

add_executable(bench-compile-time EXCLUDE_FROM_ALL compile_time.cpp)
target_link_libraries(bench-compile-time PRIVATE frameledger_null_driver)
target_compile_definitions(bench-compile-time PRIVATE
  COMPILER="${CMAKE_CXX_COMPILER}" INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include")

add_executable(soak EXCLUDE_FROM_ALL soak.cpp)
target_link_libraries(soak PRIVATE frameledger_null_driver Threads::Threads)

add_executable(bench-timeline EXCLUDE_FROM_ALL timeline.cpp)
target_link_libraries(bench-timeline PRIVATE frameledger::c frameledger_null_driver)

add_executable(soak-timeline EXCLUDE_FROM_ALL soak_timeline.cpp)
target_link_libraries(soak-timeline PRIVATE frameledger_null_driver)
