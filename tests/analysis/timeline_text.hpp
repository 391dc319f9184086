// Captures with timelines, made to order. Times are in milliseconds.
#pragma once

#include "capture_text.hpp"

struct TestScope {
  std::string name;
  double start = 0;  ///< From the start of its frame.
  double ms = 0;
  int depth = 1;
  int thread = 0;
  std::string kind = "scope";
  int cut = 0;
};

struct TimelineText {
  struct Detail {
    std::vector<TestScope> scopes;
    int weight = 1;
  };
  CaptureText rows{{"thread_0: tid=5 name=main", "thread_1: name=worker", "thread_2: name=worker",
                    "thread_3: name=audio"}};
  std::map<std::size_t, Detail> details = {};

  TimelineText& add(const TestFrame& frame, const std::vector<TestScope>& scopes,
                    std::size_t count = 1) {
    for (; count > 0; --count) {
      details[rows.frames.size()] = {scopes};
      rows.add(frame);
    }
    return *this;
  }

  std::string text() const {
    const auto ns = [](double ms) { return std::llround(ms * 1e6); };
    std::string table = "\nframe\tthread\tdepth\tkind\tlabel\tstart_ns\tduration_ns\tcut\tweight\n";
    std::size_t count = 0;
    long long start = 0;
    for (std::size_t row = 0; row < rows.frames.size(); ++row) {
      const TestFrame& f = rows.frames[row];
      const long long interval = ns(f.outside) + ns(f.prepare) + ns(f.present) + ns(f.wait);
      if (const auto detail = details.find(row); detail != details.end()) {
        table += fmt::format("{}\t0\t0\tframe\tframe\t{}\t{}\t0\t{}\n", row, start, interval,
                             detail->second.weight);
        for (const TestScope& s : detail->second.scopes) {
          table += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\tNA\n", row, s.thread, s.depth,
                               s.kind, s.name, start + ns(s.start), ns(s.ms), s.cut);
        }
        count += 1 + detail->second.scopes.size();
      }
      start += interval;
    }
    CaptureText counted = rows;
    counted.counters += fmt::format(" cpu_spans={}", count);
    return counted.text() + table;
  }

  frameledger::analysis::Capture read() const { return read_text(text()); }
};
