if(NOT TARGET frameledger_analysis)
  return()
endif()

frameledger_add_test(compare-simulation SOURCES compare_simulation.cpp LIBRARIES frameledger_analysis)
if(NOT MSVC)
  set_source_files_properties(compare_simulation.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
