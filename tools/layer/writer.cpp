#include "layer/writer.hpp"

#include <unistd.h>

#include <utility>

namespace frameledger::layer {
namespace {

constexpr std::uint64_t period_ns = ns_per_second / 10;
/// How long the GPU gets to finish the capture's last frames.
constexpr std::uint64_t last_frames_ns = 2 * ns_per_second;

}  // namespace

void Writer::run() {
  Status status = claim_file();
  if (status) {
    stream_.describe({.build = host().build, .device = capture_.device_name_});
    stream_.note("process", fmt::format("pid={} name={}", getpid(), host().name));
    warn(capture_.warning_);
    status = write_until_finished();
  }
  capture_.cut_short();
  // `frameledger run` names the files, once it knows which stream is the main one.
  if (status) status = under_run_ ? stream_.close() : stream_.finish();
  conclude(status);
}

/// Creating the partial file claims its name, against other processes too.
Status Writer::claim_file() {
  for (int attempt = 0;; ++attempt) {
    const std::filesystem::path path =
        attempt == 0 ? std::filesystem::path(settings_.output)
                     : named_path(settings_.output, host().name, getpid(), attempt);
    report_file_.report.path.assign(path.native());
    const Status opened = stream_.open(path, EarlierPartial::refuse);
    if (opened.system_error == EEXIST) continue;
    std::error_code ignored;
    const bool may_replace = under_run_ && attempt == 0;
    if (!opened || may_replace || !std::filesystem::exists(path, ignored)) return opened;
    std::filesystem::remove(partial_path(path), ignored);
  }
}

Status Writer::write_until_finished() {
  const std::string stop_path = fmt::format("{}/{}", settings_.run_folder, stop_file);
  std::uint64_t report_at_ns = 0;
  std::uint64_t give_up_at_ns = 0;
  for (;; sleep_until_woken()) {
    const std::uint64_t now_ns = MonotonicClock::now();
    const bool last_round = capture_.nothing_to_come_;
    const bool finished = capture_.recorder.finished();
    if (give_up_at_ns == 0) add_notes(finished);
    if (finished && give_up_at_ns == 0) give_up_at_ns = now_ns + last_frames_ns;
    if (const Status drained = stream_.drain(); !drained) return drained;
    if (finished && (last_round || now_ns > give_up_at_ns)) return {};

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
  add_sampling_notes(finished);
  const ThreadCpu::Position position{capture_.recorder.rows().end(), capture_.elapsed_ns_};
  for (const auto& note : thread_cpu_.sample(position, capture_.presenting_thread_, finished)) {
    stream_.note("thread_cpu", note);
  }
}

void Writer::add_sampling_notes(bool finished) {
  const std::uint32_t one_in = capture_.gpu_one_in.load();
  if (one_in <= 1) return;
  if (!std::exchange(warned_of_sampling_, true)) {
    warn(fmt::format(
        "only one frame in {} has GPU time, since stamping so many submits in every frame would "
        "cost over {:g}% of it. To time them all, give --pass-budget 0 or {}_BUDGET=0",
        one_in, settings_.budget_percent, switch_variable));
  }
  if (!finished) return;
  stream_.note("gpu_sampling", fmt::format("one_in={} frames_skipped={}", one_in,
                                           capture_.gpu_frames_skipped.load()));
}

/// It replaces the one before.
void Writer::warn(std::string_view warning) {
  stream_.note("warning", warning);
  report_file_.report.warning.assign(warning);
}

void Writer::publish(Report::Stage stage) {
  Report& report = report_file_.report;
  report.warmup_left = capture_.warmup_left_;
  report.frames_seen = capture_.frames_seen_;
  report.rows = stream_.rows_written();
  report.elapsed_ns = report.rows != 0 ? capture_.elapsed_ns_.load() : 0;
  report_file_.publish(stage);
}

void Writer::conclude(Status status) {
  const std::string problem = describe(status);
  if (under_run_) {
    using Stage = Report::Stage;
    if (!status) report_file_.report.problem.assign(problem);
    publish(!status ? Stage::failed : capture_.was_cut_short_ ? Stage::ended : Stage::complete);
    return;
  }
  const std::string path = report_file_.report.path.text();
  say(status ? fmt::format("wrote {} frames to {}", stream_.rows_written(), path)
             : fmt::format("{}: {}", path, problem));
}

}  // namespace frameledger::layer
