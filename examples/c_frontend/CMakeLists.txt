add_executable(frameledger-example-c-frontend main.c video.c)
target_link_libraries(frameledger-example-c-frontend
  PRIVATE frameledger::c frameledger_volk frameledger_warnings)
frameledger_add_build_id(frameledger-example-c-frontend INPUTS . ${PROJECT_SOURCE_DIR}/include)
