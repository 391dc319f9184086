if(NOT TARGET frameledger_analysis)
  return()
endif()
find_package(nlohmann_json REQUIRED)

frameledger_add_test(analysis
  SOURCES account.cpp advice.cpp capture_reader.cpp compare.cpp figures.cpp gate_shapes.cpp gates.cpp
          hitches.cpp outputs.cpp page.cpp passes.cpp planted_faults.cpp refresh.cpp timelines.cpp
          recorded.cpp verdict.cpp gate_hitches.cpp
          budget_names.cpp missing_frames.cpp unseen_frames.cpp
  LIBRARIES frameledger_analysis nlohmann_json::nlohmann_json)

frameledger_add_test(ranges SOURCES ranges.cpp scheduler.cpp LIBRARIES frameledger_analysis)

frameledger_add_test(silences SOURCES silences.cpp LIBRARIES frameledger_analysis)

frameledger_add_test(imports SOURCES capframex.cpp imports.cpp presents.cpp runs.cpp
          unreadable.cpp
  LIBRARIES frameledger_analysis)

frameledger_add_test(compare-simulation SOURCES compare_simulation.cpp LIBRARIES frameledger_analysis)
if(NOT MSVC)
  set_source_files_properties(compare_simulation.cpp PROPERTIES COMPILE_OPTIONS -O2)
endif()
