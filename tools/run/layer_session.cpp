// A run under the layer. Each stream writes a partial file, and at the end they get their names.
#include <sys/wait.h>

#include <algorithm>
#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <fstream>
#include <set>
#include <tuple>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "run/layer_reports.hpp"
#include "run/session.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable;
using analysis::printable_path;
using Cause = Ending::Cause;
using Stage = layer::Report::Stage;

constexpr const char* causes_of_no_layer =
    "  - a wrapper script or sandbox clears the environment, or hides the layer's files\n"
    "  - the program is 32-bit and the layer 64-bit, or the reverse\n"
    "  - the program is set-uid, or hands its work to a copy that was running before\n"
    "  - the Vulkan loader turned the layer down: VK_LOADER_DEBUG=layer shows why";

std::string who(const SeenReport& report) {
  return fmt::format("{} (pid {})", printable(report.name.text()), report.pid);
}

bool has_vulkan_loader(pid_t process) {
  return read_whole(fmt::format("/proc/{}/maps", process)).find("/libvulkan.so") !=
         std::string::npos;
}

class LayerSession final : public Session {
 public:
  explicit LayerSession(const Options& options) : options_(options) {
    settings_ = {.enabled = true,
                 .output = options.output,
                 .gpu = options.gpu,
                 .budget_percent = options.budget_percent.value_or(settings_.budget_percent),
                 .boundary = options.boundary,
                 .process = options.process,
                 .run_folder = reports_.folder()};
    Request& request = settings_.request;
    if (options.frames) request.frames = static_cast<std::uint64_t>(*options.frames);
    if (!options.frames) request.seconds = options.capture_seconds();
    if (options.warmup_frames) request.warmup_frames = std::uint32_t(*options.warmup_frames);
    earlier_partial_ = set_aside(partial_path(options.output));
  }

  void add_to(Environment& environment) const override {
    for (const std::string& entry : layer::to_environment(settings_)) {
      environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
    }
    // Every version of the loader looks for implicit layers there.
    std::string& folders = environment["XDG_DATA_DIRS"];
    if (folders.empty()) folders = "/usr/local/share:/usr/share";
    if ((":" + folders + ":").find(":" + layer_data_.string() + ":") == std::string::npos) {
      folders = layer_data_.string() + ":" + folders;
    }
  }

  Progress poll(const Family& family) override {
    reports_.refresh(true);
    if (reports_.all().empty() && !saw_vulkan_ && polls_++ % 5 == 0) {
      const std::vector<pid_t> members = family.members();
      saw_vulkan_ = std::any_of(members.begin(), members.end(), has_vulkan_loader);
    }
    Progress progress;
    const SeenReport* running = nullptr;
    for (const SeenReport& report : reports_.all()) {
      progress.frames_seen += report.frames_seen;
      if (report.stage == Stage::running && report.was_alive &&
          (running == nullptr || report.frames_seen > running->frames_seen)) {
        running = &report;
      }
    }
    if (progress.frames_seen != frames_seen_) last_frame_seconds_ = since_.seconds();
    frames_seen_ = progress.frames_seen;
    progress.is_done = is_done(running != nullptr);
    progress.text = running != nullptr       ? progress_of(*running)
                    : reports_.all().empty() ? "Waiting for the program to start Vulkan"
                                             : "Waiting for frames";
    return progress;
  }

  bool stop() override {
    const std::ofstream request(reports_.folder() / layer::stop_file);
    reports_.refresh(false);
    return std::none_of(reports_.all().begin(), reports_.all().end(), [](const SeenReport& of) {
      return of.stage == Stage::running && kill(of.pid, 0) == 0;
    });
  }

  Result conclude(const Family& family, const Ending& ending) override {
    reports_.refresh(false);
    Result result;
    if (!earlier_partial_.empty()) {
      result.notes.push_back("an earlier run's partial file is now " +
                             printable_path(earlier_partial_));
    }
    const SeenReport* main = main_stream();
    if (main == nullptr) {
      result.failure = why_no_frames(family, ending);
      return result;
    }
    for (const SeenReport& stream : reports_.all()) {
      if (stream.is_stream() && &stream != main) keep_by_name(stream, family, ending, result);
    }
    result.failure = check_build(options_, who(*main), main->build.text());
    if (result.failure.empty()) {
      keep_as_output(*main, family, ending, result);
    } else {
      keep_by_name(*main, family, ending, result);
    }
    return result;
  }

 private:
  /// Once one stream is over, others that still present get as long again to finish.
  bool is_done(bool any_runs) {
    constexpr double least_seconds = 2;
    const double now = since_.seconds();
    const auto is_over = [](const SeenReport& of) {
      return of.stage == Stage::complete || of.stage == Stage::failed;
    };
    if (std::none_of(reports_.all().begin(), reports_.all().end(), is_over)) return false;
    if (!first_over_seconds_) first_over_seconds_ = now;
    return !any_runs || now - last_frame_seconds_ > least_seconds ||
           now - *first_over_seconds_ > std::max(*first_over_seconds_, least_seconds);
  }

  std::string progress_of(const SeenReport& stream) const {
    const Request& request = settings_.request;
    if (stream.warmup_left != 0) {
      const std::uint32_t all = std::max(request.warmup_frames, stream.warmup_left);
      return fmt::format("Warming up: {} of {} frames", all - stream.warmup_left, all);
    }
    if (options_.frames)
      return fmt::format("Capturing: {} of {} frames", stream.rows, request.frames);
    return fmt::format("Capturing: {:.1f} of {:g} s, {} frames", double(stream.elapsed_ns) / 1e9,
                       request.seconds, stream.rows);
  }

  /// The one that showed the most frames, among those that met the request if any did.
  const SeenReport* main_stream() const {
    const auto rank = [](const SeenReport& of) {
      return std::tuple(of.stage == Stage::complete, of.frames_seen);
    };
    const SeenReport* main = nullptr;
    for (const SeenReport& stream : reports_.all()) {
      if (stream.is_stream() && (main == nullptr || rank(stream) > rank(*main))) main = &stream;
    }
    return main;
  }

  /// False if the program died with the stream open, and not at our hand or the user's.
  static bool ended_in_order(const SeenReport& stream, const Family& family, const Ending& ending) {
    if (stream.stage != Stage::running) return stream.stage != Stage::failed;
    const std::optional<int> status = family.status_of(stream.pid);
    return (stream.was_alive && ending.cause != Cause::program_ended) ||
           (status && WIFEXITED(*status));
  }

  static Status finish(const SeenReport& stream, const fs::path& path, const Family& family,
                       const Ending& ending) {
    std::string warnings = stream.warning.text();
    add_warning(warnings, ending.warning);
    const fs::path partial = partial_path(stream.path.text());
    const Status status = finish_partial(
        partial, path, {.complete = ended_in_order(stream, family, ending), .warning = warnings});
    if (std::error_code ignored; status.error == Error::no_frames) fs::remove(partial, ignored);
    return status;
  }

  void keep_by_name(const SeenReport& stream, const Family& family, const Ending& ending,
                    Result& result) const {
    fs::path path = stream.path.text();
    const auto is_taken = [&](const fs::path& name) {
      return name == options_.output || fs::exists(name) ||
             (name != stream.path.text() && fs::exists(partial_path(name)));
    };
    for (int attempt = 1; is_taken(path); ++attempt) {
      path = layer::named_path(options_.output, stream.name.text(), stream.pid, attempt);
    }
    const Status status = finish(stream, path, family, ending);
    if (status) {
      result.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(path)));
    } else if (status.error != Error::no_frames) {
      result.notes.push_back(why_not_written(stream, status));
    }
  }

  void keep_as_output(const SeenReport& stream, const Family& family, const Ending& ending,
                      Result& result) const {
    const bool in_order = ended_in_order(stream, family, ending);
    // An earlier capture makes way only for a sound one, so this one is finished under another
    // name.
    const fs::path first_name = in_order ? options_.output : fs::path(stream.path.text() + ".new");
    if (const Status status = finish(stream, first_name, family, ending); !status) {
      const bool too_early = status.error == Error::no_frames && stream.stage != Stage::failed;
      result.failure =
          too_early ? why_no_rows(stream, family, ending) : why_not_written(stream, status);
      return;
    }
    if (!in_order) {
      keep_earlier_capture(options_, result);
      fs::rename(first_name, options_.output);
    }
    result.has_capture = true;
    if (reports_.all().size() > 2) {
      result.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(options_.output)));
    }
    if (stream.stage != Stage::complete) explain_short_capture(stream, family, ending, result);
  }

  void explain_short_capture(const SeenReport& stream, const Family& family, const Ending& ending,
                             Result& result) const {
    if (!ended_in_order(stream, family, ending)) {
      const std::optional<int> status = family.status_of(stream.pid);
      const std::string cause =
          stream.stage == Stage::failed
              ? printable(stream.problem.text())
              : fmt::format("{} {}", who(stream), status ? describe_end(*status) : "died");
      result.failure = fmt::format(
          "{}, so the capture is incomplete. 'frameledger analyze --partial {}' reads it.", cause,
          printable_path(options_.output));
      return;
    }
    // The watch may have waited only for a helper that the program left running.
    const bool only_helpers_left = ending.cause == Cause::watch && !stream.was_alive &&
                                   family.status_of(family.program()) == 0;
    const Ending end = only_helpers_left ? Ending{Cause::program_ended} : ending;
    const std::string text =
        describe_early_end(family, end) + ", so the capture is shorter than was asked for";
    const bool program_failed =
        end.cause == Cause::program_ended && family.status_of(family.program()) != 0;
    if (end.cause == Cause::watch || program_failed) {
      result.failure = text + ".";
    } else {
      result.notes.push_back(text);
    }
  }

  /// A stream's first present only starts the clock, so no --warmup helps one that got no further.
  std::string why_no_rows(const SeenReport& stream, const Family& family,
                          const Ending& ending) const {
    const std::string end = describe_early_end(family, ending);
    if (stream.frames_seen < 2 || settings_.request.warmup_frames == 0) {
      return fmt::format("{} before a whole frame of {} was captured.", end, who(stream));
    }
    return fmt::format(
        "{} during warmup, after {} frames of {}, so nothing was captured. Give a smaller "
        "--warmup.",
        end, stream.frames_seen, who(stream));
  }

  static std::string why_not_written(const SeenReport& stream, Status status) {
    const fs::path partial = partial_path(stream.path.text());
    std::string text = fmt::format(
        "{}: {}. Make room, or give -o another path.", printable(stream.path.text()),
        stream.stage == Stage::failed ? printable(stream.problem.text()) : describe(status));
    if (stream.rows != 0 && fs::exists(partial)) {
      text += fmt::format(" 'frameledger analyze --partial {}' reads what was written.",
                          printable_path(partial));
    }
    return text;
  }

  std::string why_no_frames(const Family& family, const Ending& ending) const {
    const std::string end = describe_early_end(family, ending);
    if (reports_.all().empty()) {
      return fmt::format(saw_vulkan_
                             ? fmt::runtime("{}. It loaded Vulkan, but the layer never "
                                            "loaded. Likely causes:\n{}")
                             : fmt::runtime("{}, and it was never seen to use Vulkan, so the "
                                            "layer never loaded. An OpenGL program needs "
                                            "MESA_LOADER_DRIVER_OVERRIDE=zink. If it does use "
                                            "Vulkan, likely causes:\n{}"),
                         end, causes_of_no_layer);
    }
    std::set<std::string> ignored;
    for (const SeenReport& report : reports_.all()) {
      if (report.stage == Stage::ignored) {
        ignored.insert(printable(report.name.text()));
      } else if (options_.boundary == layer::FrameBoundary::present) {
        return fmt::format(
            "{}, and {} used Vulkan but never presented. For a program that draws off screen, add "
            "--frame-end submit or --frame-end wait.",
            end, who(report));
      } else {
        return fmt::format(
            "{}, and {} used Vulkan but made no call that ends a frame. Try another "
            "--frame-end.",
            end, who(report));
      }
    }
    return fmt::format("{}, and no program called '{}' used Vulkan. Give --process one of: {}", end,
                       printable(options_.process), fmt::join(ignored, ", "));
  }

  const Options& options_;
  const fs::path layer_data_ = find_layer_data();
  LayerReports reports_;
  layer::Settings settings_;
  fs::path earlier_partial_;
  Stopwatch since_;
  std::optional<double> first_over_seconds_;
  double last_frame_seconds_ = 0;
  std::uint64_t frames_seen_ = 0;
  std::uint64_t polls_ = 0;
  bool saw_vulkan_ = false;
};

}  // namespace

std::unique_ptr<Session> start_layer_session(const Options& options) {
  return std::make_unique<LayerSession>(options);
}

}  // namespace frameledger::run
