find_package(CLI11 REQUIRED)

add_executable(frameledger_cli commands.cpp main.cpp terminal.cpp)
set_target_properties(frameledger_cli PROPERTIES OUTPUT_NAME frameledger)
target_compile_definitions(frameledger_cli PRIVATE FRAMELEDGER_VERSION="${PROJECT_VERSION}")
target_link_libraries(frameledger_cli PRIVATE frameledger_analysis frameledger_warnings CLI11::CLI11)
if(TARGET frameledger_run)
  target_sources(frameledger_cli PRIVATE run_command.cpp)
  target_link_libraries(frameledger_cli PRIVATE frameledger_run)
  target_compile_definitions(frameledger_cli PRIVATE FRAMELEDGER_HAS_RUN)
endif()
if(NOT MSVC)
  # It runs once, and CLI11 takes twice as long to compile at -O2.
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

if(FRAMELEDGER_INSTALL)
  install(TARGETS frameledger_cli)
endif()
