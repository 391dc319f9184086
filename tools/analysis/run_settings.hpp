// What should be the same in all runs that are pooled or compared, such as the device.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/capture.hpp"

namespace frameledger::analysis {

class RunSettings {
 public:
  void add(const Capture& capture);
  void add(const RunSettings& others);

  /// One for each setting that differs, which ends in "so" and the `consequence`. Printable.
  std::vector<std::string> warnings(std::string_view consequence) const;

 private:
  void add(std::string_view setting, std::string_view value);

  /// At most two of each. The keys are literals.
  std::map<std::string_view, std::vector<std::string>> values_;
};

}  // namespace frameledger::analysis
