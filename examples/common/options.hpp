// The command line that the examples share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace example {

struct Options {
  std::optional<double> seconds;
  std::optional<uint32_t> warmup_frames;
  std::optional<std::string> output;
  std::string device;
  uint32_t stutter_frames = 0;
};

inline constexpr const char* default_output = "gpu-profile.tsv";

/// The body of an example's `main`. Gives 2 for wrong usage and 1 if `run` throws, with a message.
int run_example(int argc, char** argv, const char* description, void (*run)(const Options&));

/// True once Ctrl-C or SIGTERM has asked `run` to finish.
bool interrupted();

}  // namespace example
