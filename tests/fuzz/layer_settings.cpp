// Any bytes as the layer's environment, one variable a line.
#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "layer/settings.hpp"

using namespace frameledger::layer;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::istringstream text(std::string(data, data + size));
  std::vector<std::string> entries;
  for (std::string line; std::getline(text, line);) entries.push_back(line);
  const auto [settings, problems] = parse_settings(entries);

  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; };
  for (const std::string& problem : problems) {
    if (settings.enabled || std::any_of(problem.begin(), problem.end(), is_control)) std::abort();
  }
  if (!settings.enabled) return 0;

  // What is accepted can start a recorder, and survives the way from `run` to the layer.
  const std::vector<std::string> written = to_environment(settings);
  const bool sound = settings.request.validate() && settings.request.duration_ns() != 0 &&
                     !settings.output.empty() &&
                     to_environment(parse_settings(written).settings) == written;
  if (!sound) std::abort();
  return 0;
}
