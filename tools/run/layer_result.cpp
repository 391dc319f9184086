#include "run/layer_result.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>

#include <frameledger/capture.hpp>
#include <frameledger/partial.hpp>
#include <set>
#include <tuple>

#include "analysis/text.hpp"
#include "run/output.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::printable;
using analysis::printable_path;
using Cause = Ending::Cause;
using Stage = layer::Report::Stage;

/// As by Steam's Stop button, or a closed terminal: usual ways for a game to end.
bool was_asked_to_end(int status) {
  return WIFSIGNALED(status) &&
         (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGHUP);
}

class Keeper {
 public:
  explicit Keeper(const LayerRun& run)
      : options_(run.options),
        request_(run.request),
        reports_(run.reports),
        family_(run.family),
        ending_(run.ending),
        loading_(run.loading),
        stacks_(run.stacks) {}

  Outcome keep_all() {
    const SeenReport* main = main_stream();
    if (main == nullptr) {
      outcome_.failure = why_no_frames();
      return outcome_;
    }
    for (const SeenReport& stream : reports_) {
      if (stream.is_stream() && &stream != main) keep_by_name(stream, true);
    }
    outcome_.failure = check_build(options_, who(*main), main->build.text());
    if (outcome_.failure.empty()) {
      keep_as_output(*main);
    } else {
      keep_by_name(*main, false);
    }
    return outcome_;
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
    if (stream.was_alive && ending_.cause != Cause::program_ended) return true;
    // Only a launcher learns how its game ended, and many games end without closing their device.
    if (!status) return options_.until_exit;
    // A terminal's Ctrl-C may end the program before it reaches us.
    const bool may_be_asked = options_.until_exit || ending_.cause == Cause::interrupted;
    return WIFEXITED(*status) || (may_be_asked && was_asked_to_end(*status));
  }

  /// A warning, if the stream ends in a long time with no frame. No row can show that. Whether the
  /// program was frozen, loading or shutting down is not known.
  std::string describe_last_wait(const SeenReport& stream) const {
    constexpr double least_frames = 10;
    const bool outlasted_run = stream.was_alive && ending_.cause != Cause::program_ended;
    const double least_seconds = outlasted_run ? 2 : 5;  // many programs take a while to end
    const double seconds = stream.seconds_without_frames;
    if (seconds < least_seconds || stream.rows == 0 ||
        seconds < least_frames * double(stream.elapsed_ns) / 1e9 / double(stream.rows)) {
      return "";
    }
    const std::string function =
        stacks_ != nullptr ? stacks_->last_function(stream.path.text(), stream.rows) : "";
    return fmt::format(
        "no frame came in the last {:.1f} s {}{}", seconds,
        outlasted_run ? "of the recording, though the program still ran"
                      : "before the program ended",
        function.empty() ? "" : ". The frame's thread was last sampled in " + function);
  }

  Result finish(const SeenReport& stream, const fs::path& path, bool is_side_stream) {
    std::string warnings = stream.warning.text();
    add_warning(warnings, describe_last_wait(stream));
    add_warning(warnings, ending_.warning);
    const fs::path partial = partial_path(stream.path.text());
    const std::string main_name = is_side_stream ? options_.output.filename() : "";
    const Result status = finish_partial(
        partial, path,
        {.complete = ended_in_order(stream), .warning = warnings, .side_stream_of = main_name});
    if (std::error_code ignored; status.error == Error::no_frames) fs::remove(partial, ignored);
    if (status && stacks_ != nullptr) {
      const std::string problem = stacks_->add_to_capture(stream.path.text(), path);
      if (!problem.empty()) outcome_.notes.push_back(fmt::format("{}: {}.", who(stream), problem));
    }
    return status;
  }

  void keep_by_name(const SeenReport& stream, bool is_side_stream) {
    fs::path path = stream.path.text();
    const auto is_taken = [&](const fs::path& name) {
      return name == options_.output || fs::exists(name) ||
             (name != stream.path.text() && fs::exists(partial_path(name)));
    };
    for (int attempt = 1; is_taken(path); ++attempt) {
      path = layer::named_path(options_.output, stream.name.text(), stream.pid, attempt);
    }
    const Result status = finish(stream, path, is_side_stream);
    if (status) {
      outcome_.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(path)));
    } else if (status.error != Error::no_frames) {
      outcome_.notes.push_back(why_not_written(stream, status));
    }
  }

  void keep_as_output(const SeenReport& stream) {
    const fs::path staged = staging_path(options_.output);
    if (const Result status = finish(stream, staged, false); !status) {
      const bool too_early = status.error == Error::no_frames && stream.stage != Stage::failed;
      outcome_.failure = too_early ? why_no_rows(stream) : why_not_written(stream, status);
      return;
    }
    if (stream.stage != Stage::complete) explain_short_capture(stream);
    put_in_place(staged, options_, ending_, outcome_);
    if (reports_.size() > 2) {
      outcome_.notes.push_back(
          fmt::format("frames of {} are in {}", who(stream), printable_path(options_.output)));
    }
  }

  void explain_short_capture(const SeenReport& stream) {
    if (!ended_in_order(stream)) {
      const std::optional<int> status = family_.status_of(stream.pid);
      const std::string cause =
          stream.stage == Stage::failed
              ? printable(stream.problem.text())
              : fmt::format("{} {}", who(stream), status ? describe_end(*status) : "died");
      outcome_.failure = fmt::format(
          "{}, so the capture is incomplete. 'frameledger analyze --partial {}' reads it.", cause,
          printable_path(options_.output));
      return;
    }
    if (options_.until_exit) {
      const bool was_asked = was_asked_to_end(family_.status_of(family_.program()).value_or(0));
      if (program_failed(family_, ending_) && !was_asked) {
        outcome_.failure = describe_early_end(family_, ending_) + ". The capture is whole.";
      }
      return;
    }
    const std::string text =
        describe_early_end(family_, ending_) + ", so the capture is shorter than was asked for";
    if (ending_.cause == Cause::watch || ending_.cause == Cause::no_frames ||
        program_failed(family_, ending_)) {
      outcome_.failure = text + ".";
    } else {
      outcome_.notes.push_back(text);
    }
  }

  /// A stream's first present only starts the clock, so no --warmup helps one that got no further.
  std::string why_no_rows(const SeenReport& stream) const {
    const std::string end = describe_early_end(family_, ending_);
    if (stream.frames_seen < 2 || (request_.warmup_frames == 0 && request_.warmup_seconds == 0)) {
      return fmt::format("{} before a whole frame of {} was captured.", end, who(stream));
    }
    return fmt::format("{} during warmup, after {} frames of {}, so nothing was captured.{}", end,
                       stream.frames_seen, who(stream), warmup_remedy(stream));
  }

  /// Less warmup helps only a program that was sound, and ran out of time or of frames.
  std::string warmup_remedy(const SeenReport& stream) const {
    constexpr double stalled_seconds = 5;
    if (ending_.cause == Cause::watch) {
      if (ending_.seconds_without_frames < stalled_seconds) {
        return " Give a longer --watch, or a smaller --warmup.";
      }
      return fmt::format(
          " No frame had come for {:.0f} s. If it was loading, give a longer --watch.",
          ending_.seconds_without_frames);
    }
    const bool ended_well = ending_.cause == Cause::program_ended &&
                            !program_failed(family_, ending_) &&
                            family_.status_of(stream.pid).value_or(0) == 0;
    return ended_well ? " Give a smaller --warmup." : "";
  }

  static std::string why_not_written(const SeenReport& stream, Result status) {
    const fs::path partial = partial_path(stream.path.text());
    std::string text = fmt::format(
        "{}: {}.", printable(stream.path.text()),
        stream.stage == Stage::failed ? printable(stream.problem.text()) : describe(status));
    if (stream.rows != 0 && fs::exists(partial)) {
      text += fmt::format(" 'frameledger analyze --partial {}' reads what was written.",
                          printable_path(partial));
    }
    return text;
  }

  std::string why_no_layer() const {
    const std::string end = describe_early_end(family_, ending_);
    const std::string obstacle = loading_.obstacle();
    // A program that dies may not have got as far as Vulkan, whichever libraries it has loaded.
    if (program_failed(family_, ending_) && (!loading_.saw_vulkan() || obstacle.empty())) {
      return end + " before the layer was loaded. Check that it runs by itself.";
    }
    const char* seen = loading_.saw_vulkan() ? "It loaded Vulkan, but the layer never loaded"
                                             : "It was never seen to use Vulkan";
    if (!obstacle.empty()) return fmt::format("{}. {}. {}.", end, seen, obstacle);
    if (ending_.cause == Cause::interrupted) return fmt::format("{}. {}.", end, seen);
    return fmt::format(
        "{}. {}. If it made a Vulkan instance, VK_LOADER_DEBUG=layer shows why the loader left the "
        "layer out.",
        end, seen);
  }

  std::string why_no_frames() const {
    if (reports_.empty()) return why_no_layer();
    const std::string end = describe_early_end(family_, ending_);
    std::set<std::string> ignored;
    for (const SeenReport& report : reports_) {
      if (report.stage == Stage::ignored) {
        ignored.insert(printable(report.name.text()));
      } else if (program_failed(family_, ending_)) {
        return fmt::format("{} before {} made a frame. Check that it runs by itself.", end,
                           who(report));
      } else if (options_.boundary == layer::FrameBoundary::present) {
        return fmt::format(
            "{}, and {} used Vulkan but never presented. If it draws off screen, add --frame-end "
            "submit or --frame-end wait.",
            end, who(report));
      } else {
        return fmt::format("{}, and {} used Vulkan but made no call that --frame-end {} counts.",
                           end, who(report),
                           layer::frame_boundary_names[std::size_t(options_.boundary)]);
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
  const LayerLoading& loading_;
  StackSampling* stacks_;
  Outcome outcome_;
};

}  // namespace

Outcome keep_layer_captures(const LayerRun& run) { return Keeper(run).keep_all(); }

}  // namespace frameledger::run
