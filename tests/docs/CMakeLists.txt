include(snippets.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set(here ${CMAKE_CURRENT_BINARY_DIR})

# The testing guide's snippets are tests, so they run.
set(testing_guide ${PROJECT_SOURCE_DIR}/docs/guide-testing.md)
frameledger_extract_snippets(${here}/testing_guide.cpp any support/catch.hpp ${testing_guide})
frameledger_add_test(testing-guide SOURCES ${here}/testing_guide.cpp
  LIBRARIES frameledger_vulkan_headers)
list(REMOVE_ITEM pages ${testing_guide})

# C has no namespaces, so there each page needs a file of its own.
frameledger_extract_snippets(${here}/snippets.cpp any host.hpp ${pages})
add_library(doc-snippets OBJECT EXCLUDE_FROM_ALL ${here}/snippets.cpp)
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  frameledger_extract_snippets(${here}/${name}.c any host.h ${page})
  target_sources(doc-snippets PRIVATE ${here}/${name}.c)
endforeach()
target_include_directories(doc-snippets PRIVATE .)
target_link_libraries(doc-snippets PRIVATE frameledger frameledger_volk)
target_compile_options(doc-snippets PRIVATE -O0 -Werror -Wno-return-type -Wno-unused-value
  -Wno-error=unused-result
  $<$<COMPILE_LANGUAGE:C>:-std=c99 -Wimplicit>)

foreach(api d3d12 webgpu)
  if(TARGET frameledger_${api})
    frameledger_extract_snippets(${here}/${api}.cpp ${api} any_host.hpp ${pages})
    add_library(doc-snippets-${api} OBJECT ${here}/${api}.cpp)
    target_include_directories(doc-snippets-${api} PRIVATE .)
    target_link_libraries(doc-snippets-${api} PRIVATE frameledger frameledger_${api})
    target_compile_options(doc-snippets-${api} PRIVATE -O0)
  endif()
endforeach()

# Built by a test, so that a slip in a page fails that test and not the whole build.
add_test(NAME doc-snippets
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target doc-snippets)
set_tests_properties(doc-snippets PROPERTIES RUN_SERIAL ON TIMEOUT 600)
