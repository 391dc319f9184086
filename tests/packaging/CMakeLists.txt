# Each way of getting frameledger, as a user would follow it, outside the checkout.
set(routes add_subdirectory)
if(FRAMELEDGER_BUILD_TOOL AND FRAMELEDGER_BUILD_LAYER AND FRAMELEDGER_BUILD_EXAMPLES)
  list(APPEND routes fetch_content)
  if(FRAMELEDGER_INSTALL)
    list(APPEND routes tarball)
  endif()
  if("DEB" IN_LIST FRAMELEDGER_PACKAGE_KINDS)
    list(APPEND routes deb)
  endif()
endif()

foreach(route IN LISTS routes)
  add_test(NAME packaging-${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/try-route
    ${route} ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
  set_tests_properties(packaging-${route} PROPERTIES
    TIMEOUT 1200 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()

# Both install from this build folder, which writes to it.
foreach(route IN ITEMS tarball deb)
  if(route IN_LIST routes)
    set_tests_properties(packaging-${route} PROPERTIES RESOURCE_LOCK install)
  endif()
endforeach()
if("fetch_content" IN_LIST routes)
  # It compiles the tool and the layer again, so it starts first.
  set_tests_properties(packaging-fetch_content PROPERTIES COST 1000)
endif()

# Never built from here: this gives clang-tidy and editors the host's compile command.
add_executable(packaging-host EXCLUDE_FROM_ALL host/host.cpp)
target_link_libraries(packaging-host PRIVATE frameledger)
