include(snippets.cmake)
foreach(api d3d12 webgpu)
  if(TARGET frameledger_${api})
    add_library(doc-snippets-${api} OBJECT)
    target_include_directories(doc-snippets-${api} PRIVATE .)
    target_link_libraries(doc-snippets-${api} PRIVATE frameledger frameledger_${api})
    target_compile_options(doc-snippets-${api} PRIVATE -O0)
  endif()
endforeach()

add_library(doc-snippets OBJECT EXCLUDE_FROM_ALL)
target_include_directories(doc-snippets PRIVATE .)
target_link_libraries(doc-snippets PRIVATE frameledger frameledger_volk)
target_link_libraries(doc-snippets PRIVATE $<TARGET_NAME_IF_EXISTS:frameledger_imgui>)
target_compile_options(doc-snippets PRIVATE -O0 -Werror -Wno-return-type -Wno-unused-value
  $<$<COMPILE_LANGUAGE:C>:-std=c99 -Wimplicit>)

# add_snippets(SUFFIX pattern...) takes one set of pages. SUFFIX keeps its files and test apart.
function(add_snippets suffix)
  file(GLOB pages CONFIGURE_DEPENDS ${ARGN})
  set(here ${CMAKE_CURRENT_BINARY_DIR}/pages${suffix})

  # The testing guide's snippets are tests, so they run.
  set(testing_guide ${pages})
  list(FILTER testing_guide INCLUDE REGEX "/guide-testing\\.md$")
  frameledger_extract_snippets(${here}/testing_guide.cpp any support/catch.hpp ${testing_guide})
  frameledger_add_test(testing-guide${suffix} SOURCES ${here}/testing_guide.cpp
    LIBRARIES frameledger_vulkan_headers)
  list(REMOVE_ITEM pages ${testing_guide})

  # C has no namespaces, so there each page needs a file of its own.
  frameledger_extract_snippets(${here}/snippets.cpp any host.hpp ${pages})
  target_sources(doc-snippets PRIVATE ${here}/snippets.cpp)
  foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    frameledger_extract_snippets(${here}/${name}.c any host.h ${page})
    target_sources(doc-snippets PRIVATE ${here}/${name}.c)
  endforeach()

  foreach(api d3d12 webgpu)
    if(TARGET frameledger_${api})
      frameledger_extract_snippets(${here}/${api}.cpp ${api} any_host.hpp ${pages})
      target_sources(doc-snippets-${api} PRIVATE ${here}/${api}.cpp)
    endif()
  endforeach()
endfunction()

add_snippets("" ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_snippets(-0.1.1 ${CMAKE_CURRENT_SOURCE_DIR}/0.1.1/*.md)
# They leave results unchecked, which compilers now warn of.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/pages-0.1.1/snippets.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-unused-result)

# Built by a test, so that a slip in a page fails that test and not the whole build.
add_test(NAME doc-snippets
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target doc-snippets)
set_tests_properties(doc-snippets PROPERTIES RUN_SERIAL ON TIMEOUT 600)
