// Follows a run under the layer, in which each stream writes a partial file.
#include <algorithm>
#include <frameledger/control.hpp>
#include <frameledger/partial.hpp>
#include <fstream>
#include <utility>

#include "analysis/read/stack_journal.hpp"
#include "analysis/text.hpp"
#include "run/layer_result.hpp"
#include "run/live_line.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

namespace fs = std::filesystem;
using analysis::stack_journal_path;
using Stage = layer::Report::Stage;

void give_back(const fs::path& earlier, const fs::path& place) {
  std::error_code ignored;
  if (!earlier.empty() && !fs::exists(place, ignored)) fs::rename(earlier, place, ignored);
}

class LayerSession final : public Session {
 public:
  LayerSession(const Options& options, const Console& console, const fs::path& run_folder)
      : options_(options), console_(console), reports_(run_folder) {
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
    if (!options.frames && !options.until_exit) request.seconds = options.capture_seconds();
    if (!options.warmup.empty()) parse_warmup(options.warmup, request);
    if (options.stacks) {
      stacks_ = start_stack_sampling({reports_.folder(), options.stacks_hz.value_or(0)});
    }
    earlier_partial_ = set_aside(partial_path(options.output));
    if (!earlier_partial_.empty()) {
      set_aside(stack_journal_path(partial_path(options.output)),
                stack_journal_path(earlier_partial_));
    }
    // Launch options stay as they are, so each launch would replace the hours played before.
    if (options.until_exit) earlier_capture_ = set_aside(place_);
  }

  /// Earlier files get their names back if nothing has taken their place.
  ~LayerSession() override {
    stacks_.reset();
    const fs::path partial = partial_path(options_.output);
    if (std::error_code ignored; !earlier_partial_.empty() && !fs::exists(partial, ignored)) {
      give_back(stack_journal_path(earlier_partial_), stack_journal_path(partial));
    }
    give_back(earlier_partial_, partial);
    give_back(earlier_capture_, place_);
  }

  void add_to(Environment& environment) const override {
    for (const std::string& entry : layer::to_environment(settings_)) {
      environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
    }
    loading_.add_to(environment);
    // Steam's runtime puts a game in a container, which shares only the folders that are named.
    std::string& shared = environment["PRESSURE_VESSEL_FILESYSTEMS_RW"];
    shared += fmt::format("{}{}:{}", shared.empty() ? "" : ":", reports_.folder().native(),
                          options_.output.parent_path().native());
  }

  Progress poll(const Family& family) override {
    if (stacks_ != nullptr) stacks_->begin();
    reports_.refresh(true);
    // Often at first, for programs that end at once.
    if (reports_.all().empty() && (++polls_ < 20 || polls_ % 10 == 0)) {
      for (const Member& member : family.members()) loading_.inspect(member);
    }
    Progress progress;
    for (const SeenReport& report : reports_.all()) {
      progress.frames_seen += report.frames_seen;
      progress.has_begun |= report.is_stream();
      progress.is_alive |= report.was_alive;
    }
    const SeenReport* running = followed_stream();
    if (progress.frames_seen != frames_seen_) last_frame_seconds_ = since_.seconds();
    frames_seen_ = progress.frames_seen;
    progress.is_done = !options_.until_exit && is_done(running != nullptr);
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
    // A link must lead to a file again, or the new capture would take the link's own place.
    if (place_ != options_.output) give_back(std::exchange(earlier_capture_, {}), place_);
    Outcome outcome = keep_layer_captures(
        {options_, settings_.request, reports_.all(), family, ending, loading_, stacks_.get()});
    if (!earlier_partial_.empty()) {
      outcome.notes.insert(outcome.notes.begin(),
                           "an earlier run's partial file is now " +
                               analysis::printable_path(std::exchange(earlier_partial_, {})));
    }
    if (!earlier_capture_.empty() && outcome.has_capture) {
      outcome.notes.push_back("the earlier capture is now " +
                              analysis::printable_path(earlier_capture_));
    }
    return outcome;
  }

 private:
  /// The live stream that has shown the most frames lately, such as the game and not its launcher.
  const SeenReport* followed_stream() {
    constexpr double lately_seconds = 2;
    const std::vector<SeenReport>& all = reports_.all();
    const bool is_lost = !followed_ || !all[*followed_].is_live();
    if (!is_lost && since_choice_.seconds() < lately_seconds) return &all[*followed_];
    frames_at_choice_.resize(all.size());
    const auto lately = [&](std::size_t index) {
      return all[index].frames_seen - frames_at_choice_[index];
    };
    std::optional<std::size_t> best = is_lost ? std::nullopt : followed_;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (all[index].is_live() && (!best || lately(index) > 2 * lately(*best))) best = index;
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
      frames_at_choice_[index] = all[index].frames_seen;
    }
    since_choice_ = {};
    followed_ = best;
    if (!best) return nullptr;
    if (options_.until_exit) announce(*best);
    return &all[*best];
  }

  void announce(std::size_t index) {
    const SeenReport& stream = reports_.all()[index];
    if (!live_lines_.try_emplace(index, stream).second) return;
    console_.note(fmt::format(
        "recording {} to {} until it exits. {}", who(stream),
        analysis::printable(stream.path.text()),
        console_.is_terminal
            ? "Enter or 'frameledger mark' marks a moment, and Ctrl-C stops the recording."
            : "'frameledger mark' marks a moment."));
  }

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

  std::string progress_of(const SeenReport& stream) {
    const Request& request = settings_.request;
    if (stream.warmup_left != 0 && request.warmup_seconds > 0) {
      return fmt::format("Warming up for {:g} s", request.warmup_seconds);
    }
    if (stream.warmup_left != 0) {
      const std::uint32_t all = std::max(request.warmup_frames, stream.warmup_left);
      return fmt::format("Warming up: {} of {} frames", all - stream.warmup_left, all);
    }
    if (options_.until_exit) {
      return console_.is_terminal ? live_lines_.at(followed_.value()).text(stream) : "";
    }
    if (options_.frames) {
      return fmt::format("Capturing: {} of {} frames", stream.rows, request.frames);
    }
    return fmt::format("Capturing: {:.1f} of {:g} s, {} frames", double(stream.elapsed_ns) / 1e9,
                       request.seconds, stream.rows);
  }

  const Options& options_;
  const Console& console_;
  const fs::path place_ = follow_link(options_.output);
  LayerLoading loading_;
  LayerReports reports_;
  std::unique_ptr<StackSampling> stacks_;
  layer::Settings settings_;
  fs::path earlier_partial_;
  fs::path earlier_capture_;
  // These refer to reports by their index.
  std::optional<std::size_t> followed_;
  std::vector<std::uint64_t> frames_at_choice_;
  std::map<std::size_t, LiveLine> live_lines_;
  Stopwatch since_choice_;
  Stopwatch since_;
  std::optional<double> first_over_seconds_;
  double last_frame_seconds_ = 0;
  std::uint64_t frames_seen_ = 0;
  std::uint64_t polls_ = 0;
};

}  // namespace

std::unique_ptr<Session> start_layer_session(const Options& options, const Console& console,
                                             const fs::path& run_folder) {
  return std::make_unique<LayerSession>(options, console, run_folder);
}

}  // namespace frameledger::run
