#include "run/layer_result.hpp"

#include <sys/wait.h>

#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <set>
#include <tuple>

#include "analysis/text.hpp"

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

class Keeper {
 public:
  explicit Keeper(const LayerRun& run)
      : options_(run.options),
        request_(run.request),
        reports_(run.reports),
        family_(run.family),
        ending_(run.ending),
        saw_vulkan_(run.saw_vulkan) {}

  Outcome keep_all() {
    const SeenReport* main = main_stream();
    if (main == nullptr) {
      result_.failure = why_no_frames();
      return result_;
    }
    for (const SeenReport& stream : reports_) {
      if (stream.is_stream() && &stream != main) keep_by_name(stream);
    }
    result_.failure = check_build(options_, who(*main), main->build.text());
    if (result_.failure.empty()) {
      keep_as_output(*main);
    } else {
      keep_by_name(*main);
    }
    return result_;
  }

 private:
  /// The one that showed the most frames, among those that met the request if any did.
  const SeenReport* main_stream() const {
    const auto rank = [](const SeenReport& of) {
      return std::tuple(of.stage == Stage::complete, of.frames_seen);
    };
    const SeenReport* main = nullptr;
    for (const SeenReport& stream : reports_) {
      if (stream.is_stream() && (main == nullptr || rank(stream) > rank(*main))) main = &stream;
    }
    return main;
  }

  /// False if the program died with the stream open, and not at our hand or the user's.
  bool ended_in_order(const SeenReport& stream) const {
    if (stream.stage != Stage::running) return stream.stage != Stage::failed;
    const std::optional<int> status = family_.status_of(stream.pid);
    return (stream.was_alive && ending_.cause != Cause::program_ended) ||
           (status && WIFEXITED(*status));
  }

  Result finish(const SeenReport& stream, const fs::path& path) const {
    std::string warnings = stream.warning.text();
    add_warning(warnings, ending_.warning);
    const fs::path partial = partial_path(stream.path.text());
    const Result status =
        finish_partial(partial, path, {.complete = ended_in_order(stream), .warning = warnings});
    if (std::error_code ignored; status.error == Error::no_frames) fs::remove(partial, ignored);
    return status;
  }

  void keep_by_name(const SeenReport& stream) {
    fs::path path = stream.path.text();
    const auto is_taken = [&](const fs::path& name) {
      return name == options_.output || fs::exists(name) ||
             (name != stream.path.text() && fs::exists(partial_path(name)));
    };
    for (int attempt = 1; is_taken(path); ++attempt) {
      path = layer::named_path(options_.output, stream.name.text(), stream.pid, attempt);
    }
    const Result status = finish(stream, path);
    if (status) {
      result_.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(path)));
    } else if (status.error != Error::no_frames) {
      result_.notes.push_back(why_not_written(stream, status));
    }
  }

  void keep_as_output(const SeenReport& stream) {
    const bool in_order = ended_in_order(stream);
    // Only a sound capture replaces an earlier one. Any other first needs a name of its own.
    const fs::path first_name = in_order ? options_.output : fs::path(stream.path.text() + ".new");
    if (const Result status = finish(stream, first_name); !status) {
      const bool too_early = status.error == Error::no_frames && stream.stage != Stage::failed;
      result_.failure = too_early ? why_no_rows(stream) : why_not_written(stream, status);
      return;
    }
    if (!in_order) {
      keep_earlier_capture(options_, result_);
      fs::rename(first_name, options_.output);
    }
    result_.has_capture = true;
    if (reports_.size() > 2) {
      result_.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(options_.output)));
    }
    if (stream.stage != Stage::complete) explain_short_capture(stream);
  }

  void explain_short_capture(const SeenReport& stream) {
    if (!ended_in_order(stream)) {
      const std::optional<int> status = family_.status_of(stream.pid);
      const std::string cause =
          stream.stage == Stage::failed
              ? printable(stream.problem.text())
              : fmt::format("{} {}", who(stream), status ? describe_end(*status) : "died");
      result_.failure = fmt::format(
          "{}, so the capture is incomplete. 'frameledger analyze --partial {}' reads it.", cause,
          printable_path(options_.output));
      return;
    }
    // The watch may have waited only for a helper that the program left running.
    const bool only_helpers_left = ending_.cause == Cause::watch && !stream.was_alive &&
                                   family_.status_of(family_.program()) == 0;
    const Ending end = only_helpers_left ? Ending{Cause::program_ended} : ending_;
    const std::string text =
        describe_early_end(family_, end) + ", so the capture is shorter than was asked for";
    const bool program_failed =
        end.cause == Cause::program_ended && family_.status_of(family_.program()) != 0;
    if (end.cause == Cause::watch || program_failed) {
      result_.failure = text + ".";
    } else {
      result_.notes.push_back(text);
    }
  }

  /// A stream's first present only starts the clock, so no --warmup helps one that got no further.
  std::string why_no_rows(const SeenReport& stream) const {
    const std::string end = describe_early_end(family_, ending_);
    if (stream.frames_seen < 2 || request_.warmup_frames == 0) {
      return fmt::format("{} before a whole frame of {} was captured.", end, who(stream));
    }
    return fmt::format(
        "{} during warmup, after {} frames of {}, so nothing was captured. Give a smaller "
        "--warmup.",
        end, stream.frames_seen, who(stream));
  }

  static std::string why_not_written(const SeenReport& stream, Result status) {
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

  std::string why_no_frames() const {
    const std::string end = describe_early_end(family_, ending_);
    if (reports_.empty()) {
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
    for (const SeenReport& report : reports_) {
      if (report.stage == Stage::ignored) {
        ignored.insert(printable(report.name.text()));
      } else if (ending_.cause == Cause::program_ended &&
                 family_.status_of(family_.program()) != 0) {
        return fmt::format("{} before {} made a frame. Check that it runs by itself.", end,
                           who(report));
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
  const Request& request_;
  const std::vector<SeenReport>& reports_;
  const Family& family_;
  const Ending& ending_;
  bool saw_vulkan_;
  Outcome result_;
};

}  // namespace

Outcome keep_layer_captures(const LayerRun& run) { return Keeper(run).keep_all(); }

}  // namespace frameledger::run
