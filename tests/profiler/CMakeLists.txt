frameledger_add_test(profiler
  SOURCES disabled_test.cpp frames_test.cpp gpu_test.cpp transfer_queue_test.cpp
          closed_test.cpp
  LIBRARIES frameledger_example_common VALIDATE)

find_library(FRAMELEDGER_VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK
  PATH_SUFFIXES lib REQUIRED)
frameledger_add_test(linked-loader SOURCES loader_test.cpp linked_host.cpp
  LIBRARIES frameledger_vulkan_headers ${FRAMELEDGER_VULKAN_LOADER} ${CMAKE_DL_LIBS} LAVAPIPE)
# The definitions must stay out of the loader's sight even in a program that exports all it can.
set_target_properties(test-linked-loader PROPERTIES ENABLE_EXPORTS ON)
