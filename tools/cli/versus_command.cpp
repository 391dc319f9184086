#include <fmt/format.h>
#include <unistd.h>

#include "analysis/compare.hpp"
#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "run/run.hpp"

namespace frameledger::cli {
namespace {

namespace fs = std::filesystem;

/// Runs from another day must not be taken for this one's, so the folder is a new one.
class RunsFolder {
 public:
  explicit RunsFolder(fs::path path) : path_(std::move(path)) {
    for (int number = 1; path_.empty(); ++number) {
      if (const fs::path name = fmt::format("versus-{}", number); !fs::exists(name)) path_ = name;
    }
    was_there_ = fs::exists(path_);
    if (was_there_ && !(fs::is_directory(path_) && fs::is_empty(path_))) {
      throw analysis::UsageError(fmt::format("{} is there already. Give -o a new or empty folder.",
                                             analysis::printable_path(path_)));
    }
    for (const char* side : {"base", "new"}) {
      std::error_code error;
      fs::create_directories(path_ / side, error);
      if (!error) continue;
      throw analysis::Error(fmt::format("cannot create {}: {}. Give -o another folder.",
                                        analysis::printable_path(path_), error.message()));
    }
  }
  RunsFolder(const RunsFolder&) = delete;
  RunsFolder& operator=(const RunsFolder&) = delete;

  /// Only empty folders go, so that a series that captured nothing can be started again.
  ~RunsFolder() {
    for (const char* side : {"base", "new"}) rmdir((path_ / side).c_str());
    if (!was_there_) rmdir(path_.c_str());
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  bool was_there_ = false;
};

}  // namespace

int versus(const VersusOptions& options, const run::Options& each_run) {
  CompareOptions comparison = options.compare;
  analysis::parse_limits(comparison.limits);  // A typing error must not cost all the runs.
  const RunsFolder runs_folder(options.folder);
  const fs::path& folder = runs_folder.path();
  comparison.base = folder / "base";
  comparison.changed = folder / "new";
  const auto runs = static_cast<int>(options.runs);
  for (int done = 0; done < 2 * runs; ++done) {
    // Base, new, new, base: a machine that warms up slows both sides alike.
    const bool is_base = (done + 1) % 4 < 2;
    const char* side = is_base ? "base" : "new";
    const std::string place = fmt::format("[{}/{}] {}", done + 1, 2 * runs, side);
    run::Options run = each_run;
    run.output = folder / side / fmt::format("{}.tsv", done / 2 + 1);
    // Standard output is the comparison's.
    run.command = {"sh", "-c", "exec >&2; " + (is_base ? options.base : options.changed)};
    const run::Outcome outcome = capture_program(run, place + ": ");
    for (const std::string& note : outcome.notes) print_note(note);
    if (!outcome.failure.empty() || outcome.was_interrupted) {
      throw analysis::Error(fmt::format(
          "{}: {}", place,
          outcome.failure.empty() ? "interrupted, so nothing is compared." : outcome.failure));
    }
    const analysis::Capture capture = analysis::read_capture(run.output);
    print_note(fmt::format(
        "{}: {} frames, {} ms each", place, capture.frames(),
        analysis::format_ms(capture.elapsed_ns() / static_cast<double>(capture.frames()))));
  }
  print_note(fmt::format("the runs are in {}. For a page: frameledger report {} {} -o change.html",
                         analysis::printable_path(folder),
                         analysis::printable_path(comparison.base),
                         analysis::printable_path(comparison.changed)));
  return compare(comparison);
}

}  // namespace frameledger::cli
