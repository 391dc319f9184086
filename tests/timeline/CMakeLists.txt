frameledger_add_test(timeline SOURCES calls_test.cpp keeping_test.cpp libraries_test.cpp
  mistakes_test.cpp property_test.cpp scopes_test.cpp stream_test.cpp threads_test.cpp
  worst_frames_test.cpp
  start_test.cpp
  LIBRARIES frameledger_null_driver ${CMAKE_DL_LIBS})

add_library(timeline-plugin MODULE plugin.cpp)
target_link_libraries(timeline-plugin PRIVATE frameledger frameledger_warnings)
target_link_options(timeline-plugin PRIVATE LINKER:--gc-sections)
set_target_properties(timeline-plugin PROPERTIES CXX_VISIBILITY_PRESET hidden)
add_dependencies(test-timeline timeline-plugin)
set_source_files_properties(libraries_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PLUGIN="$<TARGET_FILE:timeline-plugin>")

frameledger_add_test(timeline-thread-sanitizer SOURCES start_test.cpp threads_test.cpp)
target_compile_options(test-timeline-thread-sanitizer PRIVATE -fsanitize=thread -g1)
target_link_options(test-timeline-thread-sanitizer PRIVATE -fsanitize=thread)
set_target_properties(test-timeline-thread-sanitizer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(test-timeline-disabled disabled.cpp)
target_link_libraries(test-timeline-disabled PRIVATE frameledger frameledger_warnings)
add_test(NAME timeline-disabled COMMAND test-timeline-disabled)
