find_package(Threads REQUIRED)

add_library(frameledger_layer MODULE
  beacon.cpp
  capture.cpp
  features.cpp
  frame_hooks.cpp
  frames.cpp
  host.cpp
  loader.cpp
  open_captures.cpp
  pass_hooks.cpp
  schedule_meter.cpp
  settings.cpp
  slow_frame_threads.cpp
  thread_cpu.cpp
  thread_times.cpp
  work_hooks.cpp
  writer.cpp
  gpu/pass_names.cpp
  gpu/pass_recorder.cpp
  gpu/pass_shape.cpp
  gpu/pass_stamps.cpp
  gpu/pass_work.cpp
  gpu/queue_stamps.cpp
  gpu/queue_timer.cpp
  gpu/recordings.cpp
  gpu/stamp_copy.cpp
  gpu/targets.cpp
  gpu/timing.cpp)

# A 32-bit build has a name of its own, so that it can share a folder with the 64-bit one.
math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
set(library_name VkLayer_frameledger)
if(bits EQUAL 32)
  string(APPEND library_name _32)
endif()

# It is loaded into programs that bring their own libstdc++ and fmt, so it links neither
# dynamically, and exports one symbol. It stays loaded, since its threads may outlive an instance.
target_compile_features(frameledger_layer PRIVATE cxx_std_20)
target_include_directories(frameledger_layer PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
target_compile_definitions(frameledger_layer PRIVATE VK_NO_PROTOTYPES _FILE_OFFSET_BITS=64
  FMT_USE_FLOAT=0 FMT_USE_FLOAT128=0 FMT_USE_LONG_DOUBLE=0  # unused, and large
  "FMT_STATIC_THOUSANDS_SEPARATOR=','")
target_compile_options(frameledger_layer PRIVATE -ffunction-sections -fdata-sections -fno-plt)
target_link_libraries(frameledger_layer PRIVATE
  fmt::fmt-header-only frameledger_vulkan_headers frameledger_warnings Threads::Threads)
target_link_options(frameledger_layer PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--gc-sections
  LINKER:-z,nodelete)
# A sanitizer's own symbols come from the program.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(frameledger_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(frameledger_layer PROPERTIES
  OUTPUT_NAME ${library_name}
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# A frame's work crosses many small files. Other compilers would need a linker plug-in, and
# CMake's own property for this adds a flag that clang-tidy rejects.
set(whole_program $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-flto=auto>)
target_compile_options(frameledger_layer PRIVATE ${whole_program})
target_link_options(frameledger_layer PRIVATE ${whole_program})

# A manifest finds the library relative to itself. The build folder is laid out like a prefix.
set(manifests vulkan/implicit_layer.d)
set(library_path ../../../lib/lib${library_name}.so)
configure_file(manifest.json.in ${PROJECT_BINARY_DIR}/share/${manifests}/frameledger_${bits}.json @ONLY)

if(FRAMELEDGER_INSTALL)
  set(library_path ${CMAKE_INSTALL_FULL_LIBDIR}/lib${library_name}.so)
  cmake_path(RELATIVE_PATH library_path BASE_DIRECTORY ${CMAKE_INSTALL_FULL_DATADIR}/${manifests})
  configure_file(manifest.json.in frameledger_${bits}.json @ONLY)
  install(TARGETS frameledger_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/frameledger_${bits}.json
    DESTINATION ${CMAKE_INSTALL_DATADIR}/${manifests})
endif()
