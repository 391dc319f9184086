// How much each unlabelled pass drew or dispatched, over one capture.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "frameledger/labels.hpp"

namespace frameledger::layer {

/// The thread that ends frames adds to it, and the writer reads it.
class PassWork {
 public:
  struct Run {
    LabelId label;
    std::string_view name;
    std::uint64_t draws;
    std::uint64_t dispatches;
  };

  void add(std::uint32_t queue, const std::vector<Run>& runs);
  /// The values of the `gpu_pass_work` notes.
  std::vector<std::string> notes() const;

 private:
  struct Totals {
    std::string name;
    std::uint64_t runs = 0;
    std::uint64_t draws = 0;
    std::uint64_t dispatches = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::uint32_t, LabelId>, Totals> totals_;
};

}  // namespace frameledger::layer
