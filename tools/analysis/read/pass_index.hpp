// Finds the pass that a row of the GPU table belongs to.
#pragma once

#include <memory_resource>
#include <set>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/capture.hpp"
#include "analysis/read/lines.hpp"

namespace frameledger::analysis {

class PassIndex {
 public:
  /// It adds to `passes`, which starts empty, and fails on the current line past a limit. The table
  /// has about `rows` rows.
  PassIndex(const Lines& lines, std::vector<Pass>& passes, std::size_t rows);

  /// The place in `passes`. `label` is the cell, still escaped.
  std::size_t find(std::int64_t queue, int depth, std::string_view label);

 private:
  struct Key {
    std::int64_t queue = 0;
    std::string_view label;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    // Not noexcept, so that libstdc++ keeps each hash and never reads a label again for it.
    std::size_t operator()(const Key& key) const {
      return std::hash<std::string_view>()(key.label) + static_cast<std::size_t>(key.queue);
    }
  };
  struct Known {
    Key key;
    std::size_t next = 0;  ///< The pass that followed it last time.
  };

  std::size_t look_up(Key key, int depth);

  const Lines& lines_;
  std::vector<Pass>& passes_;
  std::pmr::monotonic_buffer_resource memory_;  ///< Holds the labels of the keys too.
  std::pmr::unordered_map<Key, std::size_t, Hash> places_{&memory_};
  std::set<std::int64_t> queues_;
  std::vector<Known> known_;
  std::size_t last_ = 0;
};

}  // namespace frameledger::analysis
