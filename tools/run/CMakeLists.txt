# Starts a program and collects its capture. It has no command-line code.
add_library(frameledger_run STATIC
  control_session.cpp
  enter_key.cpp
  family.cpp
  layer_loading.cpp
  layer_reports.cpp
  layer_result.cpp
  layer_session.cpp
  live_line.cpp
  marks.cpp
  output.cpp
  run.cpp
  session.cpp
  system.cpp
  waiting.cpp
  ../layer/settings.cpp)
target_link_libraries(frameledger_run PUBLIC frameledger_analysis PRIVATE frameledger_warnings)
add_subdirectory(stacks)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_DATADIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
  OUTPUT_VARIABLE data_from_programs)
target_compile_definitions(frameledger_run
  PRIVATE FRAMELEDGER_DATA_FROM_PROGRAMS="${data_from_programs}")
