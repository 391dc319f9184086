# frameledger_add_gpu_test(NAME SANITIZERS file...) builds tests on the fake driver. A build that
# has sanitizers of its own keeps those.
function(frameledger_add_gpu_test name sanitizers)
  frameledger_add_test(${name} SOURCES ${ARGN} rig.cpp ../support/fake_driver.cpp
    LIBRARIES frameledger_vulkan_headers)
  if(NOT MSVC AND NOT FRAMELEDGER_OPTIMISE_TESTS AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    target_compile_options(test-${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    target_link_options(test-${name} PRIVATE -fsanitize=${sanitizers})
  endif()
endfunction()

frameledger_add_gpu_test(gpu address,undefined
  label_kinds_test.cpp members_test.cpp mistakes_test.cpp misuse_test.cpp null_timer_test.cpp
  parents_test.cpp passes_test.cpp resets_test.cpp ring_test.cpp rounds_test.cpp stamps_test.cpp
  thinning_test.cpp ticks_test.cpp timeline_test.cpp)
frameledger_add_gpu_test(gpu-threads thread threads_test.cpp)

frameledger_add_test(gpu-budget SOURCES allocation_test.cpp budget_test.cpp uneven_load_test.cpp
  ../support/fake_driver.cpp LIBRARIES frameledger_vulkan_headers)
if(NOT MSVC)
  frameledger_add_test(gpu-fast-math SOURCES fast_math_test.cpp ../support/null_driver.cpp
    LIBRARIES frameledger_vulkan_headers)
  set_source_files_properties(fast_math_test.cpp PROPERTIES COMPILE_OPTIONS "-O2;-ffast-math")
endif()
frameledger_add_test(gpu-lavapipe SOURCES lavapipe_test.cpp
  LIBRARIES frameledger_example_common LAVAPIPE VALIDATE)
