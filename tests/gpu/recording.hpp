// A timer on the fake driver that is attached to a recorder, and the capture that they give.
#pragma once

#include <map>
#include <sstream>
#include <vector>

#include "frameledger/capture.hpp"
#include "frameledger/gpu/spans.hpp"
#include "rig.hpp"
#include "support/catch.hpp"

/// A row of a capture's GPU table, by the names of its columns.
using SpanRow = std::map<std::string, std::string>;

inline std::vector<SpanRow> span_rows(const std::string& capture) {
  std::istringstream lines(capture.substr(capture.find("\n\n") + 2));
  std::vector<std::string> names;
  std::vector<SpanRow> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    std::vector<std::string> values;
    for (std::string cell; std::getline(cells, cell, '\t');) values.push_back(cell);
    if (names.empty()) {
      names = values;
      continue;
    }
    SpanRow& row = rows.emplace_back();
    for (std::size_t at = 0; at < names.size(); ++at) row[names[at]] = values.at(at);
  }
  return rows;
}

template <std::size_t Spans = 4096, class... Features>
struct Recording : Rig {
  using Recorder =
      frameledger::Recorder<frameledger::FakeClock, 4096, gpu::Spans<Spans>, Features...>;

  explicit Recording(const fake::Features& features = {},
                     const gpu::TimerOptions& options = {.every_pass = true})
      : Rig(features, options) {
    REQUIRE(timer.attach(*recorder, "graphics"));
  }

  void start(frameledger::WhenFull when_full = frameledger::WhenFull::stop) {
    REQUIRE(recorder->start({.warmup_frames = 0, .when_full = when_full}));
    cpu_frame([] {});  // the anchor
  }

  void cpu_frame(const Body& body, std::int64_t ns = 1'000'000) {
    recorder->begin_frame();
    body();
    recorder->clock().advance_ns(ns);
    recorder->end_frame();
  }

  void frame(const Body& passes, std::int64_t ns = 1'000'000) {
    cpu_frame([&] { run(passes); }, ns);
  }

  std::string capture() {
    recorder->stop();
    std::string text;
    REQUIRE(frameledger::render_capture([&](std::string_view piece) { text += piece; }, *recorder));
    return text;
  }

  std::unique_ptr<Recorder> recorder = std::make_unique<Recorder>();
};
