#include "layer/writer.hpp"

#include <unistd.h>

#include <utility>

namespace frameledger::layer {
namespace {

constexpr std::uint64_t period_ns = ns_per_second / 10;
/// How long the GPU gets to finish the capture's last frames.
constexpr std::uint64_t last_frames_ns = 2 * ns_per_second;

}  // namespace

[[gnu::cold]] void Writer::run() {
  // A program may outlive `run --until-exit`, and nobody would finish its later captures.
  if (under_run_ && !report_file_.is_open()) {
    capture_.cut_short();
    return say("nothing is recorded: 'frameledger run' has ended, or its folder is out of reach.");
  }
  if (under_run_) marks_.emplace(settings_.run_folder);
  Result result = claim_file();
  if (result) {
    capture_.beacon.announce(report_file_.report.path.text());
    stream_.describe({.build = host().build, .device = capture_.device_name_});
    stream_.note("process", fmt::format("pid={} name={}", getpid(), host().name));
    warn(capture_.warning_);
    result = write_until_finished();
  }
  capture_.cut_short();
  // `frameledger run` names the files, once it knows which stream is the main one.
  if (result) result = under_run_ ? stream_.close() : stream_.finish();
  conclude(result);
}

/// Creating the partial file claims its name, against other processes too.
Result Writer::claim_file() {
  for (int attempt = 0;; ++attempt) {
    const std::filesystem::path path =
        attempt == 0 ? std::filesystem::path(settings_.output)
                     : named_path(settings_.output, host().name, getpid(), attempt);
    report_file_.report.path.assign(path.native());
    const Result opened = stream_.open(path, EarlierPartial::refuse);
    if (opened.system_error == EEXIST) continue;
    std::error_code ignored;
    const bool may_replace = under_run_ && attempt == 0;
    if (!opened || may_replace || !std::filesystem::exists(path, ignored)) return opened;
    std::filesystem::remove(partial_path(path), ignored);
  }
}

[[gnu::hot]] Result Writer::write_until_finished() {
  const std::string stop_path = fmt::format("{}/{}", settings_.run_folder, stop_file);
  std::uint64_t report_at_ns = 0;
  std::uint64_t give_up_at_ns = 0;
  for (;; sleep_until_woken()) {
    const std::uint64_t now_ns = MonotonicClock::now();
    const bool last_round = capture_.nothing_to_come_;
    const bool finished = capture_.recorder.finished();
    if (give_up_at_ns == 0) add_notes(finished);
    if (marks_ && (finished || now_ns >= report_at_ns)) {
      for (const std::string& mark : marks_->take()) stream_.note("mark", mark);
    }
    if (finished && give_up_at_ns == 0) give_up_at_ns = now_ns + last_frames_ns;
    if (const Result drained = stream_.drain(); !drained) return drained;
    if (finished && (last_round || now_ns > give_up_at_ns)) {
      add_sampling_notes(true);
      warn_of_costly_stamps();
      for (const auto& note : capture_.pass_work.notes()) stream_.note("gpu_pass_work", note);
      return {};
    }

    if (!under_run_ || now_ns < report_at_ns) continue;
    report_at_ns = now_ns + period_ns / 2;
    publish(Report::Stage::running);
    if (access(stop_path.c_str(), F_OK) == 0) capture_.cut_short();
  }
}

/// At very high frame rates, only until about a quarter of the ring will be full.
void Writer::sleep_until_woken() {
  const std::uint64_t now_ns = MonotonicClock::now();
  const std::uint64_t round_ns = std::min(now_ns - std::exchange(slept_at_ns_, now_ns), period_ns);
  const std::uint64_t rows =
      stream_.rows_written() - std::exchange(rows_at_sleep_, stream_.rows_written());
  const std::uint64_t filling_ns = round_ns * (LayerRecorder::capacity / 4) / (rows + 1);
  const std::uint64_t until_ns = now_ns + std::min(filling_ns, period_ns);
  const timespec until{time_t(until_ns / ns_per_second), long(until_ns % ns_per_second)};
  sem_clockwait(&capture_.wake_, CLOCK_MONOTONIC, &until);
  while (sem_trywait(&capture_.wake_) == 0) {
  }
}

void Writer::add_notes(bool finished) {
  std::unique_lock lock(capture_.output_mutex_);
  const std::optional<Output> output = std::exchange(capture_.new_output_, std::nullopt);
  lock.unlock();
  if (output) {
    stream_.describe(
        {.present_mode = output->present_mode, .width = output->width, .height = output->height});
  }
  if (!capture_.recorder.capturing() && !finished) return;
  add_sampling_notes(false);
  add_thread_notes(finished);
}

[[gnu::cold]] void Writer::add_thread_notes(bool finished) {
  const std::uint64_t now_ns = MonotonicClock::now();
  if (now_ns < threads_due_ns_ && !finished) return;
  threads_due_ns_ = now_ns + period_ns / 2;
  std::vector<ScheduleMeter::Reading> readings;
  while (const auto reading = capture_.schedule_.take()) readings.push_back(*reading);
  const pid_t presenting = capture_.presenting_thread_;
  ThreadSnapshot snapshot = threads_.read(capture_.recorder.rows().end(), presenting);
  for (const auto& note :
       thread_cpu_.sample(snapshot, capture_.elapsed_ns_, presenting, finished)) {
    stream_.note("thread_cpu", note);
  }
  for (const auto& note : slow_frames_.notes(readings, std::move(snapshot))) {
    stream_.note("thread_slow", note);
  }
}

/// When sampling starts, for a program that may be killed, and again with the final figures.
[[gnu::cold]] void Writer::add_sampling_notes(bool is_final) {
  const StampReport& sampling = capture_.stamps;
  const std::uint32_t one_in = settings_.gpu_one_in;
  // A device with a warning of its own has no GPU time to sample, and the warning says why.
  if (!capture_.warning_.empty()) return;
  if (one_in <= 1 || (std::exchange(warned_of_sampling_, true) && !is_final)) return;
  const std::uint64_t timed = sampling.timed.count.load();
  const std::uint64_t skipped = sampling.skipped.count.load();
  std::string note = fmt::format("one_in={}", one_in);
  std::string cost;
  if (is_final) note += fmt::format(" frames_skipped={}", skipped);
  if (is_final && timed != 0 && skipped != 0) {
    const std::uint64_t timed_ns = sampling.timed.total_ns.load() / timed;
    const std::uint64_t skipped_ns = sampling.skipped.total_ns.load() / skipped;
    note += fmt::format(" timed_interval_ns={} skipped_interval_ns={}", timed_ns, skipped_ns);
    cost = fmt::format(" Those frames took {:.3f} ms, and the others {:.3f} ms.",
                       double(timed_ns) / 1e6, double(skipped_ns) / 1e6);
  }
  stream_.note("gpu_sampling", note);
  warn(fmt::format("only one frame in {} has GPU time, as was asked for.{}", one_in, cost));
}

/// No frame can be timed without its stamps, so their cost can only be estimated.
[[gnu::cold]] void Writer::warn_of_costly_stamps() {
  constexpr double batch_ns = 1500;  // docs/layer.md has the measurement
  constexpr double few_batches = 16;
  const auto batches = double(capture_.stamps.batches.load());
  const auto frames = double(capture_.recorder.rows().end());
  const auto elapsed_ns = double(capture_.elapsed_ns_.load());
  if (settings_.gpu_one_in > 1 || frames == 0 || batches <= few_batches * frames ||
      batches * batch_ns <= elapsed_ns / 100) {
    return;
  }
  warn(fmt::format(
      "the stamps round {:.0f} batches a frame may add about {:.2f} ms to its GPU "
      "time. Check frame times against --no-gpu, or time fewer frames with --gpu-one-in",
      batches / frames, batches / frames * batch_ns / 1e6));
}

void Writer::warn(std::string_view warning) {
  stream_.note("warning", warning);
  report_file_.report.warning.assign(warning);
}

[[gnu::cold]] void Writer::publish(Report::Stage stage) {
  Report& report = report_file_.report;
  report.warmup_left = capture_.warmup_left_;
  report.frames_seen = capture_.frames_seen_;
  report.rows = stream_.rows_written();
  report.elapsed_ns = report.rows != 0 ? capture_.elapsed_ns_.load() : 0;
  std::error_code ignored;
  report.size_bytes = std::filesystem::file_size(partial_path(stream_.path()), ignored);
  report.marks = marks_ ? marks_->taken() : 0;
  report_file_.publish(stage);
}

void Writer::conclude(Result result) {
  const std::string problem = describe(result);
  if (under_run_) {
    using Stage = Report::Stage;
    if (!result) report_file_.report.problem.assign(problem);
    publish(!result ? Stage::failed : capture_.was_cut_short_ ? Stage::ended : Stage::complete);
    return;
  }
  const std::string path = report_file_.report.path.text();
  if (result) return say(fmt::format("wrote {} frames to {}", stream_.rows_written(), path));
  if (result.error != Error::no_frames) return say(fmt::format("{}: {}", path, problem));
  say(fmt::format("{}: the capture holds no frames: {}", path,
                  capture_.frames_seen_ > 1
                      ? "the program ended during warmup. Set a smaller FRAMELEDGER_LAYER_WARMUP."
                      : "the program ended before its second frame."));
}

}  // namespace frameledger::layer
