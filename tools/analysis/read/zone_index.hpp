// Finds the zone that a row of a table of spans belongs to.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/read/lines.hpp"
#include "analysis/read/numbering.hpp"
#include "analysis/zones.hpp"

namespace frameledger::analysis {

class ZoneIndex {
 public:
  /// It adds to `zones`, which starts empty, and fails on the current line past a limit.
  ZoneIndex(const Lines& lines, std::vector<Zone>& zones) : lines_(lines), zones_(zones) {}

  /// The place in `zones`. `label` is the cell, still escaped, and so is `parents`, which is empty
  /// or like `frame>geometry>opaque`.
  std::uint32_t find(std::int64_t track, int depth, std::string_view parents,
                     std::string_view label);

 private:
  std::uint32_t add(std::int64_t track, int depth, std::string_view parents,
                    std::string_view label);

  const Lines& lines_;
  std::vector<Zone>& zones_;
  Numbering spellings_;
  std::vector<std::uint32_t> by_spelling_;
  std::unordered_map<std::string, std::uint32_t> by_name_;  ///< One name may be spelt two ways.
  std::set<std::int64_t> tracks_;
  std::string key_;
};

/// For a file that names no parents: splits each zone by the spans that enclose it. False if that
/// makes more zones than the limit.
bool nest_by_times(Zones& passes);

}  // namespace frameledger::analysis
