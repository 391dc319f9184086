option(FRAMELEDGER_BUILD_FUZZERS "Build the libFuzzer targets; tests/fuzz/run sets the flags" OFF)
if(NOT TARGET frameledger_analysis)
  return()
endif()
find_package(nlohmann_json REQUIRED)

# frameledger_add_fuzzer(NAME [LIBRARY...]) builds fuzz-NAME from NAME.cpp. tests/fuzz/run starts it
# on the files in seeds/NAME. Without the option it is only described to the linter.
add_custom_target(fuzzers)
function(frameledger_add_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(fuzz-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz-${name} PRIVATE frameledger ${ARGN})
  if(FRAMELEDGER_BUILD_FUZZERS)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${name})
  endif()
endfunction()

add_library(fuzz_exercise STATIC EXCLUDE_FROM_ALL exercise.cpp)
target_link_libraries(fuzz_exercise PUBLIC frameledger_analysis PRIVATE nlohmann_json::nlohmann_json)
foreach(name IN ITEMS capture figures imports streamed)
  frameledger_add_fuzzer(${name} fuzz_exercise)
endforeach()
