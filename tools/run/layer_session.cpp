// Follows a run under the layer, in which each stream writes a partial file.
#include <algorithm>
#include <frameledger/partial.hpp>
#include <fstream>
#include <utility>

#include "analysis/text.hpp"
#include "run/layer_result.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using Stage = layer::Report::Stage;

class LayerSession final : public Session {
 public:
  explicit LayerSession(const Options& options) : options_(options) {
    settings_ = {.enabled = true,
                 .output = options.output,
                 .gpu = options.gpu,
                 .gpu_one_in = std::uint32_t(options.gpu_one_in.value_or(1)),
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

  /// If the program never started, the earlier partial file gets its name back.
  ~LayerSession() override {
    const fs::path partial = partial_path(options_.output);
    std::error_code ignored;
    if (earlier_partial_.empty() || fs::exists(partial, ignored)) return;
    fs::rename(earlier_partial_, partial, ignored);
  }

  void add_to(Environment& environment) const override {
    for (const std::string& entry : layer::to_environment(settings_)) {
      environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
    }
    loading_.add_to(environment);
  }

  Progress poll(const Family& family) override {
    reports_.refresh(true);
    // Often at first, for programs that end at once.
    if (reports_.all().empty() && (++polls_ < 20 || polls_ % 10 == 0)) {
      for (const Member& member : family.members()) loading_.inspect(member);
    }
    Progress progress;
    const SeenReport* running = nullptr;
    for (const SeenReport& report : reports_.all()) {
      progress.frames_seen += report.frames_seen;
      progress.has_begun |= report.is_stream();
      if (report.stage == Stage::running && report.was_alive &&
          (running == nullptr || report.frames_seen > running->frames_seen)) {
        running = &report;
      }
    }
    if (progress.frames_seen != frames_seen_) last_frame_seconds_ = since_.seconds();
    frames_seen_ = progress.frames_seen;
    progress.is_done = is_done(running != nullptr);
    progress.awaited = running != nullptr ? "the next frame of " + who(*running) : awaited();
    progress.text = running != nullptr       ? progress_of(*running)
                    : reports_.all().empty() ? "Waiting for the program to start Vulkan"
                                             : "Waiting for frames";
    return progress;
  }

  bool measures(pid_t process) const override {
    return std::any_of(reports_.all().begin(), reports_.all().end(),
                       [process](const SeenReport& of) { return of.pid == process; });
  }

  bool stop() override {
    const std::ofstream request(reports_.folder() / layer::stop_file);
    reports_.refresh(false);
    return std::none_of(reports_.all().begin(), reports_.all().end(), [](const SeenReport& of) {
      return of.stage == Stage::running && kill(of.pid, 0) == 0;
    });
  }

  Outcome conclude(const Family& family, const Ending& ending) override {
    reports_.refresh(false);
    Outcome outcome = keep_layer_captures(
        {options_, settings_.request, reports_.all(), family, ending, loading_});
    if (!earlier_partial_.empty()) {
      outcome.notes.insert(outcome.notes.begin(),
                           "an earlier run's partial file is now " +
                               analysis::printable_path(std::exchange(earlier_partial_, {})));
    }
    return outcome;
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

  /// While no stream runs.
  std::string awaited() const {
    for (const SeenReport& report : reports_.all()) {
      if (report.stage != Stage::loaded || !report.was_alive) continue;
      return fmt::format("a frame of {}, which has started Vulkan", who(report));
    }
    if (!options_.process.empty()) {
      return fmt::format("a program called '{}' to start Vulkan",
                         analysis::printable(options_.process));
    }
    const std::string obstacle = reports_.all().empty() ? loading_.obstacle() : "";
    return "the program to start Vulkan" + (obstacle.empty() ? "" : ". " + obstacle);
  }

  std::string progress_of(const SeenReport& stream) const {
    const Request& request = settings_.request;
    if (stream.warmup_left != 0) {
      const std::uint32_t all = std::max(request.warmup_frames, stream.warmup_left);
      return fmt::format("Warming up: {} of {} frames", all - stream.warmup_left, all);
    }
    if (options_.frames) {
      return fmt::format("Capturing: {} of {} frames", stream.rows, request.frames);
    }
    return fmt::format("Capturing: {:.1f} of {:g} s, {} frames", double(stream.elapsed_ns) / 1e9,
                       request.seconds, stream.rows);
  }

  const Options& options_;
  LayerLoading loading_;
  LayerReports reports_;
  layer::Settings settings_;
  fs::path earlier_partial_;
  Stopwatch since_;
  std::optional<double> first_over_seconds_;
  double last_frame_seconds_ = 0;
  std::uint64_t frames_seen_ = 0;
  std::uint64_t polls_ = 0;
};

}  // namespace

std::unique_ptr<Session> start_layer_session(const Options& options) {
  return std::make_unique<LayerSession>(options);
}

}  // namespace frameledger::run
