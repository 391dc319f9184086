find_package(nlohmann_json 3.9 REQUIRED)

# Reads captures and answers questions about them. It has no command-line code.
add_library(frameledger_analysis STATIC
  account.cpp
  blame.cpp
  budget.cpp
  cadence.cpp
  capture.cpp
  compare.cpp
  compare_cause.cpp
  confidence.cpp
  coverage.cpp
  derive.cpp
  hitches.cpp
  load.cpp
  refresh.cpp
  runs.cpp
  statistics.cpp
  summary.cpp
  text.cpp
  threads.cpp
  verdict.cpp
  warnings.cpp
  zones.cpp
  read/capframex.cpp
  read/capture_notes.cpp
  read/cells.cpp
  read/foreign_table.cpp
  read/frameledger.cpp
  read/identify.cpp
  read/lines.cpp
  read/mangohud.cpp
  read/numbers.cpp
  read/presentmon.cpp
  read/presents.cpp
  read/read.cpp
  read/runs.cpp
  read/span_tables.cpp
  read/table_rows.cpp
  read/utf16.cpp
  read/zone_index.cpp
  write/comparison_json.cpp
  write/comparison_tables.cpp
  write/csv.cpp
  write/frame_charts.cpp
  write/json.cpp
  write/report.cpp
  write/sentences.cpp
  write/summary_tables.cpp
  write/svg.cpp
  write/terminal_text.cpp
  write/time_charts.cpp
  write/trace.cpp)
target_include_directories(frameledger_analysis PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(frameledger_analysis
  PUBLIC frameledger
  PRIVATE frameledger_warnings nlohmann_json::nlohmann_json)
