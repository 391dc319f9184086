#include "run/marks.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <frameledger/partial.hpp>
#include <fstream>
#include <set>

#include "analysis/error.hpp"
#include "analysis/range.hpp"
#include "analysis/text.hpp"
#include "layer/marks.hpp"
#include "run/layer_reports.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable;
using analysis::printable_path;

/// It is locked while the run lasts. Once locked, it is given the path of the run's capture.
constexpr const char* output_file = "output";

bool is_recording(const fs::path& folder) { return is_being_written(folder / output_file); }

/// The folders of runs that were killed, and the links to any that are gone.
void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::path& path : list_folder(parent)) {
    const bool has_begun = fs::is_symlink(path, ignored) || !read_whole(path / output_file).empty();
    if (has_begun && !is_recording(path)) fs::remove_all(path, ignored);
  }
}

/// An XDG_RUNTIME_DIR other than the system's keeps a process apart, as in a test.
std::set<fs::path> running_folders() {
  const fs::path own = user_folder();
  std::set<fs::path> parents = {own};
  if (own.native().starts_with("/run/user/")) parents.insert(shared_user_folder());
  std::set<fs::path> found;
  for (const fs::path& parent : parents) {
    for (const fs::path& path : list_folder(parent)) {
      if (std::error_code error; is_recording(path))
        found.insert(fs::weakly_canonical(path, error));
    }
  }
  return found;
}

void check_name(const std::string& name) {
  constexpr std::size_t longest_bytes = 200;
  if (name.size() > longest_bytes) {
    throw analysis::UsageError(fmt::format("give a name of at most {} bytes.", longest_bytes));
  }
  if (!analysis::is_time(name)) return;
  throw analysis::UsageError(fmt::format(
      "--from would take {} for seconds. Give a name with a letter in front.", printable(name)));
}

/// So that a command which follows `frameledger mark` finds the mark.
void wait_for_streams(const fs::path& folder) {
  constexpr double patience_seconds = 2;
  const std::size_t marks = layer::MarkReader(folder).take().size();
  LayerReports reports(folder);
  const auto lacks_mark = [marks](const SeenReport& of) {
    return of.is_live() && of.marks < marks;
  };
  for (const Stopwatch since; since.seconds() < patience_seconds; usleep(10'000)) {
    reports.refresh(true);
    if (std::none_of(reports.all().begin(), reports.all().end(), lacks_mark)) return;
  }
}

}  // namespace

RunFolder::RunFolder(const fs::path& output) {
  remove_abandoned(user_folder());
  std::string path = user_folder() / "run-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw analysis::Error(
        fmt::format("cannot create {}: {}. Set XDG_RUNTIME_DIR to another folder.", printable(path),
                    std::strerror(errno)));
  }
  path_ = path;
  std::ofstream(path_ / layer::marks_file).flush();
  held_ = open((path_ / output_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  flock(held_, LOCK_EX);
  std::ofstream(path_ / output_file) << output.native();

  // A key binding may have another XDG_RUNTIME_DIR than the run, or none.
  const fs::path shared = shared_user_folder();
  if (shared.empty() || shared == user_folder()) return;
  remove_abandoned(shared);
  std::error_code error;
  link_ = shared / path_.filename();
  fs::create_directory_symlink(path_, link_, error);
  if (error) link_.clear();
}

RunFolder::~RunFolder() {
  std::error_code ignored;
  fs::remove(link_, ignored);
  fs::remove_all(path_, ignored);
  close(held_);
}

std::string add_mark(const fs::path& run_folder, std::string name, std::uint64_t at_ns) {
  const fs::path path = run_folder / layer::marks_file;
  const int file = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  flock(file, LOCK_EX);
  if (name.empty()) name = fmt::format("mark{}", layer::MarkReader(run_folder).take().size() + 1);
  const std::string note = fmt::format("monotonic_ns={} name={}", at_ns, name) + '\0';
  const bool written = write(file, note.data(), note.size()) == std::ssize(note);
  close(file);
  if (!written) {
    throw analysis::Error(
        fmt::format("no mark was made: {} cannot be written.", printable_path(path)));
  }
  return fmt::format("marked '{}' in {}", printable(name),
                     printable(read_whole(run_folder / output_file)));
}

std::vector<std::string> mark_runs(const std::string& name) {
  const std::uint64_t now_ns = MonotonicClock::now();
  check_name(name);
  const std::set<fs::path> folders = running_folders();
  if (folders.empty()) {
    throw analysis::Error(
        "nothing is recording, so no mark was made. Start the program with 'frameledger run "
        "--until-exit -o FILE -- PROGRAM'.");
  }
  std::vector<std::string> sentences;
  sentences.reserve(folders.size());
  for (const fs::path& folder : folders) sentences.push_back(add_mark(folder, name, now_ns));
  for (const fs::path& folder : folders) wait_for_streams(folder);
  return sentences;
}

}  // namespace frameledger::run
