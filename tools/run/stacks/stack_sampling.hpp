// `frameledger run --stacks`: samples the call stacks of a run's slow frames, from outside.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>

namespace frameledger::run {

class StackSampling {
 public:
  virtual ~StackSampling() = default;

  /// Starts threads, so it must come after the program's start. Repeats do nothing.
  virtual void begin() = 0;
  /// Ends the sampling, and rewrites `capture` with the stacks of the stream that wrote it under
  /// the name `stream_path`. Returns what the user should know, if anything.
  virtual std::string add_to_capture(const std::string& stream_path,
                                     const std::filesystem::path& capture) = 0;
  /// Ends the sampling. Gives the program's function in which that stream's thread was last sampled
  /// in the frame `row`, which never ended. Empty if there is none.
  virtual std::string last_function(const std::string& stream_path, std::uint64_t row) = 0;
};

struct StackOptions {
  std::filesystem::path run_folder;  ///< that the layer reports to
  double even_hz = 0;                ///< how often to sample ordinary frames too
};

/// Call it before the program starts. Throws `analysis::Error` where stacks cannot be sampled.
std::unique_ptr<StackSampling> start_stack_sampling(const StackOptions& options);

}  // namespace frameledger::run
