# `cpack` in the build folder makes a .tar.gz, and a .deb where dpkg's tools are.
set(CPACK_GENERATOR TGZ)
find_program(FRAMELEDGER_DPKG_SHLIBDEPS dpkg-shlibdeps)
if(FRAMELEDGER_DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_VENDOR frameledger)
set(CPACK_PACKAGE_CONTACT "The frameledger authors" CACHE STRING "Maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION "A header-only C++20 library, a command-line tool and a Vulkan layer
that tell where each nanosecond of a frame went.")
set(CPACK_PACKAGE_FILE_NAME
  frameledger-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libfmt-dev)
# The loader is opened at run time, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, libvulkan-dev")

set(FRAMELEDGER_PACKAGE_KINDS ${CPACK_GENERATOR})
include(CPack)
