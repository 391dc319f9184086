// A run of a program that embeds the library. It takes a control file, and writes its capture and
// its log beside that.
#include <sys/stat.h>

#include <frameledger/capture.hpp>
#include <frameledger/control.hpp>
#include <frameledger/partial.hpp>
#include <tuple>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "layer/marks.hpp"
#include "run/output.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable_path;

/// Tells a file that this run wrote from one that was there before.
class EarlierFile {
 public:
  explicit EarlierFile(fs::path path) : path_(std::move(path)), before_(identity()) {}

  const fs::path& path() const { return path_; }
  bool is_new() const { return identity() && identity() != before_; }

 private:
  using Identity = std::optional<std::tuple<ino_t, off_t, time_t, long>>;

  Identity identity() const {
    struct stat about {};
    if (stat(path_.c_str(), &about) != 0) return std::nullopt;
    return std::tuple(about.st_ino, about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec);
  }

  fs::path path_;
  Identity before_;
};

/// The value of a capture's last note with this key, still escaped.
std::string_view note_of(std::string_view capture, std::string_view key) {
  const std::string start = fmt::format("\n# {}: ", key);
  const std::size_t at = capture.substr(0, capture.find("\nframe\t")).rfind(start);
  if (at == std::string_view::npos) return {};
  capture.remove_prefix(at + start.size());
  return capture.substr(0, capture.find('\n'));
}

void add_note(std::string& capture, std::string_view key, const std::string& value) {
  const std::size_t counters = capture.find("\n# frames=");
  if (counters == std::string::npos) return;
  capture.insert(counters, fmt::format("\n# {}: {}", key, analysis::escaped(value)));
}

void add_warning_note(std::string& capture, const std::string& warning) {
  if (warning.empty()) return;
  std::string warnings = analysis::unescaped(note_of(capture, "warning"));
  add_warning(warnings, warning);
  add_note(capture, "warning", warnings);
}

void save(const fs::path& path, std::string_view text) {
  const Result status = replace_file(path, [text](auto&& put) {
    put(text);
    return Result{};
  });
  if (status) return;
  throw analysis::Error(fmt::format("{}: {}. The program's own files are beside the control file.",
                                    printable_path(path), describe(status)));
}

class ControlSession final : public Session {
 public:
  ControlSession(const Options& options, const fs::path& run_folder)
      : options_(options), marks_(run_folder) {
    std::error_code error;
    const auto is_control = [](std::string_view text) { return parse_control(text).has_value(); };
    if (fs::weakly_canonical(paths_.control, error) == options.output ||
        !check_destination(paths_.control) || holds_another_kind(paths_.control, is_control)) {
      throw analysis::UsageError(fmt::format("{} is no control file. Give --control another path.",
                                             printable_path(paths_.control)));
    }
    fs::remove(paths_.control, error);
    const Result status = write_control(paths_.control, options.capture_seconds());
    if (status.error == Error::bad_control) {
      throw analysis::UsageError(fmt::format("with --control, give --seconds from {:g} to {:g}.",
                                             min_control_seconds, max_control_seconds));
    }
    if (status) return;
    throw analysis::Error(fmt::format("{}: {}. Give --control another path.",
                                      printable_path(paths_.control), describe(status)));
  }

  ~ControlSession() override {
    std::error_code ignored;
    fs::remove(paths_.control, ignored);
  }

  void add_to(Environment& environment) const override {
    environment[control_path_variable] = paths_.control;
    environment.erase(control_seconds_variable);
    environment.erase(control_warmup_variable);
    if (!options_.warmup.empty()) environment[control_warmup_variable] = options_.warmup;
  }

  Progress poll(const Family& family) override {
    if (!taken_ && !fs::exists(paths_.control)) {
      taken_.emplace();
      for (const Member& member : family.members()) possible_takers_.insert(member.pid);
    }
    if (!taken_) {
      return {.text = "Waiting for the program to take the control file",
              .awaited = "the program to take the control file"};
    }
    // The program reports no frames, so the time that it was asked for stands in for them.
    const double seconds = std::min(taken_->seconds(), options_.capture_seconds());
    return {.text = fmt::format("Warming up, then capturing {:g} s: {:.0f} s so far",
                                options_.capture_seconds(), taken_->seconds()),
            .awaited = "the program to write " + printable_path(capture_.path()),
            .frames_seen = 1 + static_cast<std::uint64_t>(seconds),
            .has_begun = true,
            .is_done = capture_.is_new()};
  }

  bool measures(pid_t process) const override { return possible_takers_.contains(process); }

  bool stop() override { return true; }

  Outcome conclude(const Family& family, const Ending& ending) override {
    Outcome outcome;
    std::string capture;
    if (capture_.is_new()) {
      capture = read_whole(capture_.path());
    } else if (partial_.is_new()) {
      const auto put = [&capture](std::string_view piece) { capture += piece; };
      const bool by_user = ending.cause == Ending::Cause::interrupted;
      if (!render_partial(put, partial_.path(), {.complete = by_user})) capture.clear();
      if (!by_user) {
        outcome.failure = describe_early_end(family, ending) + ", so the capture is incomplete.";
      }
    }
    const std::string log = read_whole(paths_.log);
    std::string refusal = check_builds(capture, log);
    if (refusal.empty() && capture.empty()) refusal = why_no_capture(family, ending);
    if (!refusal.empty()) {
      if (log != earlier_log_) refusal += " Its log is " + printable_path(paths_.log);
      return {.failure = refusal};
    }

    add_warning_note(capture, ending.warning);
    for (const std::string& mark : marks_.take()) add_note(capture, "mark", mark);
    const fs::path staged = staging_path(options_.output);
    save(staged, capture);
    std::error_code ignored;
    fs::remove(capture_.is_new() ? capture_.path() : partial_.path(), ignored);
    put_in_place(staged, options_, ending, outcome);
    keep_log(log, outcome);
    return outcome;
  }

 private:
  std::string check_builds(const std::string& capture, std::string_view log) const {
    if (log.starts_with(earlier_log_)) log.remove_prefix(earlier_log_.size());
    if (const std::optional<std::string> build = last_build(log)) {
      std::string refusal = check_build(options_, "the program's log", analysis::unescaped(*build));
      if (!refusal.empty()) return refusal;
    }
    if (capture.empty()) return {};
    return check_build(options_, "the capture", analysis::unescaped(note_of(capture, "build")));
  }

  std::string why_no_capture(const Family& family, const Ending& ending) const {
    const std::string end = describe_early_end(family, ending);
    if (fs::exists(paths_.control)) {
      if (program_failed(family, ending) || ending.cause == Ending::Cause::interrupted) {
        return end + ", and it never took the control file.";
      }
      return end +
             ", and it never took the control file. It must call frameledger::take_control at "
             "start-up. For a program that does not embed the library, leave out --control.";
    }
    return end + (ending.cause == Ending::Cause::watch
                      ? " with no capture written. Give a longer --watch, or a smaller --warmup."
                      : " with no capture written.");
  }

  void keep_log(const std::string& log, Outcome& outcome) const {
    const fs::path beside = fs::path(options_.output) += ".log";
    const auto is_log = [](std::string_view start) { return last_build(start).has_value(); };
    // A log of an earlier run must not pass for that of this capture, nor go with a failed run.
    const bool has_log = log != earlier_log_;
    if (std::error_code ignored;
        !fs::equivalent(beside, paths_.log, ignored) &&
        (!has_log || !outcome.failure.empty() || holds_another_kind(beside, is_log))) {
      set_aside(beside);
    }
    if (!has_log) return;
    save(beside, log);
    outcome.notes.push_back("the program's log is in " + printable_path(beside));
  }

  const Options& options_;
  layer::MarkReader marks_;
  const ControlPaths paths_ = paths_beside(options_.control);
  const EarlierFile capture_{paths_.capture};
  const EarlierFile partial_{partial_path(paths_.capture)};
  const std::string earlier_log_ = read_whole(paths_.log);
  std::optional<Stopwatch> taken_;
  std::set<pid_t> possible_takers_;  ///< those that ran when the control was taken
};

}  // namespace

std::unique_ptr<Session> start_control_session(const Options& options, const fs::path& run_folder) {
  return std::make_unique<ControlSession>(options, run_folder);
}

}  // namespace frameledger::run
