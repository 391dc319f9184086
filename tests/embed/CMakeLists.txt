frameledger_add_test(log-and-control SOURCES log_and_control_test.cpp build_id_test.cpp)
set_property(SOURCE build_id_test.cpp PROPERTY COMPILE_DEFINITIONS
  CMAKE="${CMAKE_COMMAND}" GENERATOR="${CMAKE_GENERATOR}"
  BUILD_ID_MODULE="${PROJECT_SOURCE_DIR}/tools/cmake/frameledger-build-id.cmake")
