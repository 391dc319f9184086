find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

# Reads captures and answers questions about them. It has no command-line code.
add_library(frameledger_analysis STATIC
  account.cpp
  blame.cpp
  budget.cpp
  budget_doubts.cpp
  budget_names.cpp
  blame_gpu.cpp
  blame_scheduler.cpp
  blame_stacks.cpp
  blame_timeline.cpp
  cadence.cpp
  cause_tallies.cpp
  causes.cpp
  capture.cpp
  compare.cpp
  compare_cause.cpp
  compare_pairs.cpp
  confidence.cpp
  coverage.cpp
  derive.cpp
  function_times.cpp
  hitch_counts.cpp
  hitches.cpp
  load.cpp
  many_runs.cpp
  overruns.cpp
  plumbing.cpp
  range.cpp
  refresh.cpp
  run_settings.cpp
  runs.cpp
  scope_means.cpp
  spikes.cpp
  stacks.cpp
  stalls.cpp
  statistics.cpp
  summary.cpp
  text.cpp
  threads.cpp
  unseen.cpp
  verdict.cpp
  warnings.cpp
  zones.cpp
  read/capframex.cpp
  read/capture_notes.cpp
  read/cells.cpp
  read/cpu_table.cpp
  read/foreign_table.cpp
  read/frameledger.cpp
  read/identify.cpp
  read/gpu_table.cpp
  read/lines.cpp
  read/mangohud.cpp
  read/numbers.cpp
  read/presentmon.cpp
  read/presents.cpp
  read/read.cpp
  read/runs.cpp
  read/stack_journal.cpp
  read/stack_tables.cpp
  read/streamed.cpp
  read/table_rows.cpp
  read/utf16.cpp
  read/zone_index.cpp
  write/badges.cpp
  write/cause_tables.cpp
  write/comparison_json.cpp
  write/comparison_tables.cpp
  write/csv.cpp
  write/document.cpp
  write/findings.cpp
  write/flame_chart.cpp
  write/frame_bars.cpp
  write/frame_charts.cpp
  write/hitch_json.cpp
  write/json.cpp
  write/json_output.cpp
  write/mark_table.cpp
  write/markdown.cpp
  write/passages.cpp
  write/report.cpp
  write/sections.cpp
  write/sentences.cpp
  write/stack_text.cpp
  write/subject.cpp
  write/summary_tables.cpp
  write/svg.cpp
  write/terminal_text.cpp
  write/thread_tables.cpp
  write/time_charts.cpp
  write/time_lines.cpp
  write/trace.cpp
  write/zone_charts.cpp
  write/zone_tables.cpp)
target_include_directories(frameledger_analysis PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(frameledger_analysis
  PUBLIC frameledger
  PRIVATE frameledger_warnings nlohmann_json::nlohmann_json Threads::Threads)

# Off by default, since it defeats ccache and clang-tidy.
option(FRAMELEDGER_PRECOMPILE "Precompile the headers that most of the tool includes" OFF)
if(FRAMELEDGER_PRECOMPILE)
  target_precompile_headers(frameledger_analysis PRIVATE
    <filesystem> <fmt/format.h> <fmt/ranges.h> write/tables.hpp read/cells.hpp text.hpp)
endif()
