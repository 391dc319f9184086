# frameledger_add_build_id(TARGET [INPUTS file-or-folder...])
#
# Lets TARGET's C and C++ sources include <frameledger_build_id.h>, which defines the string
# FRAMELEDGER_BUILD_ID. The same text goes to TARGET.build-id beside the target's file, for
# `--expect-build`. It is a hash of the compiler, its options, the target's sources and INPUTS, and
# is brought up to date by every build. A folder stands for the code, shaders and CMake files under
# it. Without INPUTS, that folder is the project's.
function(frameledger_add_build_id target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "INPUTS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: frameledger_add_build_id(TARGET [INPUTS file-or-folder...])")
  endif()
  if(NOT arg_INPUTS)
    set(arg_INPUTS ${PROJECT_SOURCE_DIR})
  endif()
  set(inputs)
  foreach(input IN LISTS arg_INPUTS)
    get_filename_component(input "${input}" ABSOLUTE)
    list(APPEND inputs "${input}")
  endforeach()

  set(settings "$<CONFIG> ${CMAKE_SYSTEM_NAME} ${CMAKE_SYSTEM_PROCESSOR}")
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FLAGS LINK_OPTIONS CXX_STANDARD
      C_STANDARD INTERPROCEDURAL_OPTIMIZATION)
    string(APPEND settings "\n$<TARGET_PROPERTY:${target},${property}>")
  endforeach()
  foreach(language C CXX)
    string(APPEND settings "\n${CMAKE_${language}_COMPILER_ID} "
      "${CMAKE_${language}_COMPILER_VERSION} ${CMAKE_${language}_FLAGS}")
    foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
      string(TOUPPER ${config} config)
      string(APPEND settings " ${CMAKE_${language}_FLAGS_${config}}")
    endforeach()
  endforeach()

  # Options may differ between languages, so each language has a file, and all are hashed.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-build-id/$<CONFIG>")
  file(GENERATE OUTPUT "${folder}/$<COMPILE_LANGUAGE>.settings" CONTENT "${settings}"
    TARGET ${target})
  file(GENERATE OUTPUT "${folder}/inputs.cmake" CONTENT "
set(root [==[${PROJECT_SOURCE_DIR}]==])
set(build_tree [==[${CMAKE_BINARY_DIR}]==])
set(inputs [==[${inputs}]==])
set(sources [==[$<TARGET_PROPERTY:${target},SOURCES>]==])
set(source_dir [==[$<TARGET_PROPERTY:${target},SOURCE_DIR>]==])
set(text_file [==[$<TARGET_FILE_DIR:${target}>/${target}.build-id]==])
")
  add_custom_target(${target}-build-id
    COMMAND ${CMAKE_COMMAND} "-Dfolder=${folder}"
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/frameledger-hash-inputs.cmake
    BYPRODUCTS "${folder}/frameledger_build_id.h"
    COMMENT "Checking the build identity of ${target}" VERBATIM)
  add_dependencies(${target} ${target}-build-id)
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
