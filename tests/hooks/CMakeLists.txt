frameledger_add_test(hooks
  SOURCES calls_test.cpp hooks_test.cpp log_test.cpp lookups_test.cpp waits_test.cpp
  LIBRARIES frameledger_vulkan_headers frameledger_null_driver)
frameledger_add_test(hooks-volk SOURCES volk_test.cpp LIBRARIES frameledger_example_common VALIDATE)

# The rest needs this machine's own Vulkan loader and sanitizer.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(test-hooks-exit exit_program.cpp)
target_link_libraries(test-hooks-exit PRIVATE frameledger frameledger_vulkan_headers Threads::Threads)
target_compile_options(test-hooks-exit PRIVATE -O0 -fsanitize=thread)
target_link_options(test-hooks-exit PRIVATE -fsanitize=thread)
set_target_properties(test-hooks-exit PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_test(NAME hooks-exit COMMAND test-hooks-exit)

find_package(Vulkan REQUIRED)
frameledger_add_test(hooks-linked SOURCES linked_test.cpp
  LIBRARIES Vulkan::Vulkan ${CMAKE_DL_LIBS} VALIDATE)

# Two copies of one plug-in, so that each has statics of its own.
add_library(hooks-plugin-code OBJECT plugin.cpp)
target_link_libraries(hooks-plugin-code PUBLIC frameledger frameledger_volk)
set_target_properties(hooks-plugin-code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(hooks-plugin-code PRIVATE -O0)
frameledger_add_test(hooks-libraries SOURCES libraries_test.cpp
  LIBRARIES frameledger_example_common LAVAPIPE)
foreach(copy FIRST SECOND)
  string(TOLOWER hooks-${copy}-plugin plugin)
  add_library(${plugin} MODULE)
  target_link_libraries(${plugin} PRIVATE hooks-plugin-code)
  add_dependencies(test-hooks-libraries ${plugin})
  target_compile_definitions(test-hooks-libraries PRIVATE ${copy}_PLUGIN="$<TARGET_FILE:${plugin}>")
endforeach()
foreach(target hooks-plugin-code test-hooks-libraries)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    target_compile_options(${target} PRIVATE -fsanitize=address)
    target_link_options(${target} PUBLIC -fsanitize=address)
  endif()
endforeach()
