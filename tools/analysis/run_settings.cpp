#include "analysis/run_settings.hpp"

#include <fmt/format.h>

#include "analysis/text.hpp"

namespace frameledger::analysis {

void RunSettings::add(const Capture& capture) {
  add("format", name_of(capture.format));
  add("device", capture.note("device"));
  add("present mode", capture.note("present_mode"));
  add("resolution", capture.note("resolution"));
  add("refresh rate", capture.note("refresh_hz"));
}

void RunSettings::add(const RunSettings& others) {
  for (const auto& [setting, values] : others.values_) {
    for (const std::string& value : values) add(setting, value);
  }
}

void RunSettings::add(std::string_view setting, std::string_view value) {
  if (value.empty()) return;
  std::vector<std::string>& values = values_[setting];
  if (values.empty() || (values.size() == 1 && values[0] != value)) values.emplace_back(value);
}

std::vector<std::string> RunSettings::warnings(std::string_view consequence) const {
  std::vector<std::string> warnings;
  for (const auto& [setting, values] : values_) {
    if (values.size() < 2) continue;
    warnings.push_back(fmt::format("the {} differs between the runs, {} against {}, so {}", setting,
                                   quote_cell(values[0]), quote_cell(values[1]), consequence));
  }
  return warnings;
}

}  // namespace frameledger::analysis
