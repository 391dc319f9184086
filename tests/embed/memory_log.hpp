// A log whose lines a test can read.
#pragma once

#include <frameledger/log.hpp>
#include <mutex>
#include <string>
#include <vector>

struct MemoryLog : frameledger::Log {
  MemoryLog() { set_sink({keep, this}); }

  std::string text() const {
    std::string all;
    for (const std::string& line : lines) all += line;
    return all;
  }

  std::vector<std::string> lines;
  std::vector<frameledger::LogLevel> levels;

 private:
  static void keep(void* context, frameledger::LogLevel level, std::string_view line) {
    auto& self = *static_cast<MemoryLog*>(context);
    const std::lock_guard lock(self.mutex_);
    self.lines.emplace_back(line);
    self.levels.push_back(level);
  }

  std::mutex mutex_;
};
