# For `cmake -C`. Debian's libraries are built for one system and one C++ library, and another
# system's compiler must not see /usr/include. So this offers their headers alone, and
# platform.cmake builds fmt.
set(prefix ${CMAKE_BINARY_DIR}/packages)
file(MAKE_DIRECTORY ${prefix}/include)
foreach(name IN ITEMS CLI catch2 fmt nlohmann vk_video volk.c volk.h vulkan)
  file(CREATE_LINK /usr/include/${name} ${prefix}/include/${name} SYMBOLIC)
endforeach()
set(FRAMELEDGER_VULKAN_INCLUDE_DIR ${prefix}/include CACHE PATH "")
set(FRAMELEDGER_VOLK_DIR ${prefix}/include CACHE PATH "")

foreach(package IN ITEMS Catch2 CLI11 fmt nlohmann_json)
  file(CONFIGURE OUTPUT ${prefix}/${package}Config.cmake @ONLY CONTENT [[
if(NOT TARGET @package@::@package@)
  add_library(@package@::@package@ INTERFACE IMPORTED GLOBAL)
  target_include_directories(@package@::@package@ INTERFACE "@prefix@/include")
endif()
]])
  file(CONFIGURE OUTPUT ${prefix}/${package}ConfigVersion.cmake
    CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)\n")
  set(${package}_DIR ${prefix} CACHE PATH "")
endforeach()
