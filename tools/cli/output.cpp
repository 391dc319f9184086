#include "cli/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <frameledger/capture.hpp>
#include <frameledger/detail/capture/chunks.hpp>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "cli/terminal.hpp"

namespace frameledger::cli {
namespace {

namespace fs = std::filesystem;

/// Sends a long file to the disk as it grows, and frees the memory that held it. Otherwise the
/// system first finds room for all of it, which can take ten times as long as writing it.
class WriteBehind {
 public:
  Result operator()(std::FILE* file, std::string_view bytes) {
    const Result status = detail::write_all(file, bytes);
    unsent_bytes_ += bytes.size();
    if (unsent_bytes_ < std::size_t{8} << 20) return status;
    unsent_bytes_ = 0;
#ifdef POSIX_FADV_DONTNEED
    posix_fadvise(fileno(file), 0, 0, POSIX_FADV_DONTNEED);
#endif
    return status;
  }

 private:
  std::size_t unsent_bytes_ = 0;
};

}  // namespace

void refuse_to_overwrite(const fs::path& input, const fs::path& output) {
  std::error_code ignored;
  if (fs::equivalent(input == "-" ? "/dev/stdin" : input, output, ignored) ||
      fs::equivalent(partial_path(input), output, ignored)) {
    throw analysis::UsageError(fmt::format("{} is the capture itself. Give -o another path.",
                                           analysis::printable_path(output)));
  }
}

void write_output(const fs::path& path, const std::function<void(const analysis::Sink&)>& fill) {
  if (path == "-") return fill(print);
  const auto fill_file = [&fill](auto&& put) {
    fill(put);
    return Result{};
  };
  const Result status = detail::replace_file(path, fill_file, WriteBehind());
  if (status) return;
  throw analysis::Error(fmt::format("{}: {}. Give -o another path, or - for standard output.",
                                    analysis::printable_path(path), describe(status)));
}

}  // namespace frameledger::cli
