if(NOT TARGET layer_test_harness OR NOT FRAMELEDGER_LIBDW)
  return()
endif()
find_package(nlohmann_json REQUIRED)

set(like_a_game -O2 -g -fomit-frame-pointer -fno-sanitize=all)
foreach(name first second)
  add_library(stall-${name} MODULE stall_library.cpp)
  target_compile_definitions(stall-${name} PRIVATE STALL=stall_${name})
  target_compile_options(stall-${name} PRIVATE ${like_a_game})
endforeach()

# One library, as different builds leave it.
foreach(build plain rebuilt split stripped symbols whole)
  add_library(inlining-${build} MODULE inlining_library.cpp)
  target_compile_options(inlining-${build} PRIVATE ${like_a_game})
  target_compile_definitions(inlining-${build} PRIVATE LOAD=load_${build})
  set_target_properties(inlining-${build} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  list(APPEND inlining_libraries inlining-${build})
endforeach()
target_compile_options(inlining-symbols PRIVATE -g0)
foreach(build stripped symbols)
  set(file $<TARGET_FILE:inlining-${build}>)
  add_custom_command(TARGET inlining-${build} POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} --only-keep-debug ${file} ${file}.debug
    COMMAND ${CMAKE_OBJCOPY} --strip-all --add-gnu-debuglink=${file}.debug ${file})
endforeach()
target_compile_options(inlining-split PRIVATE -gsplit-dwarf)
# A compiler cache could name the .dwo file of another build tree.
set_target_properties(inlining-split PROPERTIES CXX_COMPILER_LAUNCHER "")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # clang needs a linker plugin that few systems install
  # CMake's own property for this adds a flag that clang-tidy rejects.
  target_compile_options(inlining-whole PRIVATE -flto)
  target_link_options(inlining-whole PRIVATE -flto)
endif()

add_executable(stall-program stall_program.cpp)
target_include_directories(stall-program PRIVATE ..)
target_compile_options(stall-program PRIVATE ${like_a_game})
target_compile_definitions(stall-program PRIVATE FIRST_LIBRARY="$<TARGET_FILE:stall-first>"
  SECOND_LIBRARY="$<TARGET_FILE:stall-second>")
target_link_libraries(stall-program PRIVATE frameledger_volk Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(stall-program stall-first stall-second)

add_executable(restless-program restless_program.cpp)
target_compile_options(restless-program PRIVATE -O0)
target_compile_definitions(restless-program PRIVATE LIBRARY="$<TARGET_FILE:stall-first>")
target_link_libraries(restless-program PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(restless-program stall-first)

add_executable(refuse-ptrace refuse_ptrace.cpp)

frameledger_add_test(stacks SOURCES analysis.cpp harm.cpp naming.cpp symbols.cpp
  last_frame.cpp
  windows.cpp LIBRARIES layer_test_harness ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)
add_dependencies(test-stacks refuse-ptrace restless-program stall-program ${inlining_libraries})
