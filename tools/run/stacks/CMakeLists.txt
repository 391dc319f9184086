if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  target_sources(frameledger_run PRIVATE unsupported.cpp)
  return()
endif()

find_package(Threads REQUIRED)
find_path(FRAMELEDGER_LIBDW_HEADERS elfutils/libdwfl.h DOC "elfutils: libdw-dev")
if(NOT FRAMELEDGER_LIBDW_HEADERS)
  message(FATAL_ERROR "`frameledger run` needs elfutils' libdw, which is libdw-dev on Debian. "
    "Install it, or configure with -DFRAMELEDGER_BUILD_RUN=OFF.")
endif()
find_library(FRAMELEDGER_LIBDW dw REQUIRED)
find_library(FRAMELEDGER_LIBELF elf REQUIRED)

target_sources(frameledger_run PRIVATE
  beacon_reader.cpp
  debug_index.cpp
  memory_map.cpp
  module_file.cpp
  modules.cpp
  onlooker.cpp
  process.cpp
  short_transfer.cpp
  stack_sampling.cpp
  stack_tables.cpp
  stream_sampler.cpp
  symbol_table.cpp
  symbols.cpp
  thread_stop.cpp
  unwinder.cpp
  windows_image.cpp)
target_include_directories(frameledger_run SYSTEM PUBLIC ${FRAMELEDGER_LIBDW_HEADERS})
target_link_libraries(frameledger_run
  PRIVATE ${FRAMELEDGER_LIBDW} ${FRAMELEDGER_LIBELF} Threads::Threads)
