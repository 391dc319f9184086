// Captures made to order, written without the library so that they check it too.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "analysis/error.hpp"
#include "analysis/read/read.hpp"

/// All times are in milliseconds.
struct TestSpan {
  std::string label;
  double ms = 0;
  int depth = 1;
  double start = 0;  ///< From the start of its frame.
  int queue = 0;
};

struct TestFrame {
  double outside = 0;
  double texture = 0;
  double prepare = 0;
  double end = 0;
  double submit = 0;
  double present = 0;
  double wait = 0;
  int presents = 1;
  std::optional<double> present_interval = {};  ///< The frame's interval, unless given.
  std::map<std::string, double> more = {};      ///< Further columns, without `_ns`.
  std::optional<double> gpu = {};               ///< The whole frame on queue 0.
  std::vector<TestSpan> spans = {};
};

struct CaptureText {
  std::vector<std::string> notes = {};
  std::string counters = "capacity_reached=0 api_failures=0";
  std::vector<TestFrame> frames = {};

  CaptureText& add(const TestFrame& frame, std::size_t count = 1) {
    frames.insert(frames.end(), count, frame);
    return *this;
  }

  std::string text() const {
    const auto ns = [](double ms) { return std::llround(ms * 1e6); };
    std::map<std::string, double> more;
    for (const TestFrame& frame : frames) more.insert(frame.more.begin(), frame.more.end());
    std::string rows =
        "frame\tinterval_ns\toutside_ns\ttexture_ns\tprepare_ns\tend_ns\tsubmit_ns\tpresent_ns\t"
        "wait_ns\tpresent_interval_ns\tpresent_calls";
    for (const auto& column : more) {
      rows += "\t" + column.first + (column.first.starts_with("counter_") ? "" : "_ns");
    }
    std::string spans;
    int span_count = 0;
    long long elapsed = 0;
    for (std::size_t row = 0; row < frames.size(); ++row) {
      TestFrame f = frames[row];
      long long interval = 0;
      std::string phases;
      for (const double ms :
           {f.outside, f.texture, f.prepare, f.end, f.submit, f.present, f.wait}) {
        interval += ns(ms);
        phases += fmt::format("\t{}", ns(ms));
      }
      const long long gap = f.present_interval ? ns(*f.present_interval) : interval;
      rows += fmt::format("\n{}\t{}{}\t{}\t{}", row, interval, phases, f.presents > 0 ? gap : 0,
                          f.presents);
      for (const auto& column : more) rows += fmt::format("\t{}", ns(f.more[column.first]));
      if (f.gpu) f.spans.insert(f.spans.begin(), {"frame", *f.gpu, 0});
      for (const TestSpan& span : f.spans) {
        spans += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", row, span.queue, span.depth, span.label,
                             elapsed + ns(span.start), ns(span.ms));
        ++span_count;
      }
      elapsed += interval;
    }
    std::string all = "# frameledger 1\n";
    for (const std::string& note : notes) all += "# " + note + "\n";
    all += fmt::format("# frames={} elapsed_ns={} {}", frames.size(), elapsed, counters);
    if (span_count == 0) return all + "\n" + rows + "\n";
    return fmt::format(
        "{} gpu_spans={}\n{}\n\nframe\tqueue\tdepth\tlabel\tstart_ns\tduration_ns\n{}", all,
        span_count, rows, spans);
  }

  frameledger::analysis::Capture read() const;
};

inline frameledger::analysis::Capture read_text(
    const std::string& text, const frameledger::analysis::ReadOptions& options = {}) {
  std::istringstream input(text);
  return frameledger::analysis::read_capture(input, "test", options, text.size());
}

inline frameledger::analysis::Capture CaptureText::read() const { return read_text(text()); }

/// The layer's note for the frames' thread, or another, over `frames` rows. Shares are of the time.
struct TestThread {
  double running = 0;
  double runnable = 0;
  double asleep = 0;
  bool presenting = true;
  std::string name = "game";
  int first_frame = 0;
  int frames = 100'000;

  std::string note() const {
    return fmt::format(
        "thread_cpu: first_frame={} frames={} wall_ns=1000000 cpu_ns={:.0f} queued_ns={:.0f} "
        "looks=100 asleep={:.0f} presenting={:d} tid={} name={}",
        first_frame, frames, running * 1e6, runnable * 1e6, asleep * 100, presenting,
        presenting ? 7 : 8, name);
  }
};

/// The message that refuses `text`, or "accepted".
inline std::string refusal(const std::string& text,
                           const frameledger::analysis::ReadOptions& options = {}) {
  try {
    read_text(text, options);
  } catch (const frameledger::analysis::Error& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// As a spreadsheet saves it: each row as wide as the widest, with `quote` around each cell.
inline std::string resaved(const std::string& text, char from, char to,
                           const std::string& quote = "") {
  std::vector<std::vector<std::string>> rows;
  std::size_t width = 0;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, from);) rows.back().push_back(cell);
    width = std::max(width, rows.back().size());
  }
  std::string saved;
  for (std::vector<std::string>& row : rows) {
    row.resize(width);
    for (const std::string& cell : row) {
      const std::string mark = cell.find(to) != std::string::npos ? "\"" : quote;
      saved += mark + cell + mark + to;
    }
    saved.back() = '\n';
  }
  return saved;
}
