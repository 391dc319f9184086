// Finds the pass that a row of the GPU table belongs to.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/capture.hpp"
#include "analysis/read/lines.hpp"

namespace frameledger::analysis {

class PassIndex {
 public:
  /// It adds to `passes`, which starts empty, and fails on the current line past a limit.
  PassIndex(const Lines& lines, std::vector<Pass>& passes) : lines_(lines), passes_(passes) {}

  /// The place in `passes`. `label` is the cell, still escaped.
  std::size_t find(std::int64_t queue, int depth, std::string_view label);

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Labels = std::unordered_map<std::string, std::size_t, TextHash, std::equal_to<>>;
  struct Known {
    std::string label;
    std::int64_t queue = 0;
    std::size_t next = 0;  ///< The pass that followed it last time.
  };

  std::size_t look_up(std::int64_t queue, int depth, std::string_view label);

  const Lines& lines_;
  std::vector<Pass>& passes_;
  std::map<std::int64_t, Labels> queues_;
  std::vector<Known> known_;
  std::size_t last_ = 0;
};

}  // namespace frameledger::analysis
