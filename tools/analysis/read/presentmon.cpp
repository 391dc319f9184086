// PresentMon's CSV in its three schemas. Options add and rename columns, so they go by name.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/foreign_table.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/statistics.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

using Place = ForeignTable::Place;
constexpr double ms = 1e6;

struct Schema {
  explicit Schema(const Header& header)
      : application(header.find({"application"})),
        process_id(header.find({"processid"})),
        swapchain(header.find({"swapchainaddress"})),
        sync_interval(header.find({"syncinterval"})),
        frame_type(header.find({"frametype"})),
        between_presents(header.find({"msbetweenpresents"})),
        frame_time(header.find({"msbetweenpresents", "frametime", "msbetweenappstart"})),
        in_present(header.find({"msinpresentapi"})),
        cpu_busy(header.find({"mscpubusy", "cpubusy"})),
        cpu_wait(header.find({"mscpuwait", "cpuwait"})),
        gpu_time(header.find({"msgputime", "gputime"})),
        gpu_busy(header.find({"msgpubusy", "gpubusy", "msgpuactive"})),
        dropped(header.find({"dropped"})),
        until_displayed(header.find({"msuntildisplayed", "displayedtime"})),
        between_displays(header.find({"msbetweendisplaychange", "displayedtime"})) {}

  Place application, process_id, swapchain, sync_interval, frame_type;
  Place between_presents, frame_time, in_present, cpu_busy, cpu_wait, gpu_time, gpu_busy;
  Place dropped, until_displayed, between_displays;
};

/// One swapchain of one process. Only streams that may be chosen keep their frames.
struct Stream {
  std::string application;
  std::string process_id;
  std::string swapchain;
  std::int64_t rows = 0;
  bool is_kept = false;

  Column interval_ns, present_ns, cpu_busy_ns, cpu_wait_ns, gpu_frame_ns, gpu_busy_ns, displayed;
  DisplayLog display;
  std::int64_t rejected = 0;
  std::int64_t synced = 0;
  std::int64_t unsynced = 0;
  /// A rendered frame's interval takes in those of the generated frames on one side of it: the
  /// side that leaves none over at the start of the file.
  bool generated_come_first = false;
  std::int64_t open_interval_ns = 0;
};

/// One schema pads addresses with zeros.
std::string normal_address(std::string_view address) {
  if (address.empty()) return "unknown";
  std::string digits = to_lower(address);
  if (digits.starts_with("0x")) digits.erase(0, 2);
  digits.erase(0, digits.find_first_not_of('0'));
  return "0x" + (digits.empty() ? "0" : digits);
}

bool matches(const Stream& stream, std::string_view wanted) {
  const std::string name = to_lower(stream.application);
  const std::string lower = to_lower(wanted);
  if (wanted == stream.process_id || lower == name || lower + ".exe" == name) return true;
  const std::size_t colon = wanted.find(':');
  return colon != std::string_view::npos && wanted.substr(0, colon) == stream.process_id &&
         normal_address(wanted.substr(colon + 1)) == stream.swapchain;
}

bool is_generated(std::string_view frame_type) {
  return !equals_ignoring_case(frame_type, "application") && !is_not_available(frame_type) &&
         !equals_ignoring_case(frame_type, "notset") &&
         !equals_ignoring_case(frame_type, "unspecified") &&
         !equals_ignoring_case(frame_type, "unknown");
}

class Importer {
 public:
  Importer(Lines& lines, const ReadOptions& options)
      : lines_(lines), options_(options), table_(lines, options, capture_), at_(table_.header()) {}

  Capture read() {
    if (!at_.frame_time) {
      lines_.fail(
          "no frame-time column: the header needs MsBetweenPresents or FrameTime. Record again "
          "with PresentMon's default columns");
    }
    if (at_.process_id) table_.allow_separators_in(at_.application);
    while (table_.next_row()) {
      Stream& stream = stream_of_row();
      ++stream.rows;
      if (stream.is_kept) add_row(stream);
    }
    capture_.format = Format::presentmon;
    capture_.columns.push_back({"interval_ns"});
    if (!streams_.empty()) take(choose());
    return std::move(capture_);
  }

 private:
  Stream& stream_of_row() {
    key_.assign(table_.text(at_.process_id)).append(1, '\n').append(table_.text(at_.swapchain));
    if (const auto known = by_key_.find(key_); known != by_key_.end())
      return streams_[known->second];

    if (streams_.size() == limits::streams) {
      lines_.fail(
          fmt::format("more streams than the limit of {}. Record one process with "
                      "PresentMon's --process_name",
                      limits::streams));
    }
    const std::optional<std::int64_t> id = WholeNumbers().read(table_.text(at_.process_id));
    if (at_.process_id && !id) {
      lines_.fail(fmt::format(
          "bad cell {} in column 'ProcessID'. Remove lines that are not frames, and save numbers "
          "as plain digits that do not hold the separator",
          quote_cell(table_.text(at_.process_id))));
    }
    by_key_.emplace(key_, streams_.size());
    Stream stream{.application = std::string(table_.text(at_.application)),
                  .process_id = id ? std::to_string(*id) : "",
                  .swapchain = normal_address(table_.text(at_.swapchain))};
    // With no process named, a second process only leads to the list of streams.
    stream.is_kept =
        options_.process.empty() ? streams_.empty() : matches(stream, options_.process);
    return streams_.emplace_back(std::move(stream));
  }

  /// 1, 0 or absent.
  std::int64_t was_displayed() {
    if (at_.dropped) return table_.number(at_.dropped) > 0 ? 0 : 1;
    if (at_.until_displayed) return table_.number(at_.until_displayed) > 0 ? 1 : 0;
    return absent;
  }

  std::int64_t gpu_ns(Place place) {
    const std::int64_t ns = table_.time_ns(place, ms);
    return ns == 0 && at_.dropped ? absent : ns;  // The schema with `Dropped` writes 0 for `NA`.
  }

  void add_row(Stream& stream) {
    const std::int64_t frame_ns = table_.time_ns(at_.frame_time, ms);
    const bool generated = is_generated(table_.text(at_.frame_type));
    if (frame_ns <= 0 && !generated) {
      ++stream.rejected;
      return;
    }
    const std::int64_t displayed = was_displayed();
    const auto rendered = static_cast<std::int64_t>(stream.displayed.size());
    stream.display.row.push_back(generated && rendered > 0 ? rendered - 1 : rendered);
    stream.display.shown.push_back(displayed);
    const std::int64_t display_ns = table_.time_ns(at_.between_displays, ms);
    stream.display.interval_ns.push_back(display_ns > 0 ? display_ns : absent);

    if (generated) {
      stream.generated_come_first = stream.generated_come_first || stream.displayed.empty();
      stream.open_interval_ns =
          std::min(stream.open_interval_ns + std::max<std::int64_t>(frame_ns, 0), limits::time_ns);
      return;
    }
    if (stream.generated_come_first) {
      stream.interval_ns.push_back(std::exchange(stream.open_interval_ns, 0) + frame_ns);
    } else {
      close_interval(stream);
      stream.open_interval_ns = frame_ns;
    }
    stream.displayed.push_back(displayed);
    stream.present_ns.push_back(table_.time_ns(at_.in_present, ms));
    stream.cpu_busy_ns.push_back(table_.time_ns(at_.cpu_busy, ms));
    stream.cpu_wait_ns.push_back(table_.time_ns(at_.cpu_wait, ms));
    stream.gpu_frame_ns.push_back(gpu_ns(at_.gpu_time));
    stream.gpu_busy_ns.push_back(gpu_ns(at_.gpu_busy));
    const double sync_interval = table_.number(at_.sync_interval);
    stream.synced += sync_interval > 0 ? 1 : 0;
    stream.unsynced += sync_interval == 0 ? 1 : 0;
  }

  static void close_interval(Stream& stream) {
    if (stream.interval_ns.size() < stream.displayed.size()) {
      stream.interval_ns.push_back(stream.open_interval_ns);
    }
  }

  [[noreturn]] void list_streams(std::string_view problem) const {
    std::string text = fmt::format(
        "{}: {}. Pick one with --process NAME, PID or PID:SWAPCHAIN:\n  {:>8}  {:<18}  {:>8}  name",
        lines_.name(), problem, "PID", "swapchain", "rows");
    for (const Stream& stream : streams_) {
      text += fmt::format("\n  {:>8}  {:<18}  {:>8}  {}", stream.process_id,
                          printable(stream.swapchain), stream.rows, printable(stream.application));
    }
    throw UsageError(text);
  }

  /// Never the largest of all, which is often the compositor's: only the largest of one process.
  Stream& choose() {
    if (options_.process.empty() && streams_.size() > 1) {
      list_streams(fmt::format("it holds {} streams of frames", streams_.size()));
    }
    Stream* largest = nullptr;
    std::size_t matched = 0;
    for (Stream& stream : streams_) {
      if (!stream.is_kept) continue;
      if (largest != nullptr && largest->process_id != stream.process_id) {
        list_streams(fmt::format("several processes are called {}", quote_cell(options_.process)));
      }
      if (largest == nullptr || stream.rows > largest->rows) largest = &stream;
      ++matched;
    }
    if (largest == nullptr) {
      list_streams(fmt::format("no stream is from {}", quote_cell(options_.process)));
    }
    if (matched > 1) {
      capture_.warnings.push_back(fmt::format(
          "the process has {} swapchains, and this is the one with the most rows, {}. For another, "
          "use --process {}:SWAPCHAIN",
          matched, printable(largest->swapchain), largest->process_id));
    }
    return *largest;
  }

  void take(Stream& stream) {
    close_interval(stream);
    const auto if_available = [](Column& values) {
      return totals(values).samples > 0 ? std::move(values) : Column();
    };
    const auto add = [this](const char* name, Column values) {
      if (!values.empty()) capture_.columns.push_back({name, std::move(values)});
    };
    if (at_.between_presents && stream.display.row.size() == stream.interval_ns.size()) {
      add("present_interval_ns", stream.interval_ns);
    }
    capture_.columns.front().values = std::move(stream.interval_ns);
    add("present_ns", if_available(stream.present_ns));
    add("cpu_busy_ns", if_available(stream.cpu_busy_ns));
    add("cpu_wait_ns", if_available(stream.cpu_wait_ns));
    add("displayed", if_available(stream.displayed));
    capture_.gpu_frame_ns = if_available(stream.gpu_frame_ns);
    capture_.gpu_busy_ns = if_available(stream.gpu_busy_ns);
    if (at_.gpu_busy && capture_.gpu_busy_ns.empty()) {
      capture_.warnings.emplace_back("GPU busy time is unavailable: its column holds no value");
    }
    if (at_.dropped || at_.until_displayed) capture_.display = std::move(stream.display);

    if (stream.synced > 0 && stream.unsynced == 0) capture_.notes["present_mode"] = "fifo";
    if (stream.unsynced > 0 && stream.synced == 0) capture_.notes["present_mode"] = "immediate";
    if (at_.process_id) {
      capture_.notes["process"] = fmt::format("pid={} swapchain={} name={}", stream.process_id,
                                              stream.swapchain, stream.application);
    }
    if (!at_.process_id || stream.swapchain == "unknown") {
      capture_.warnings.emplace_back(
          "the rows lack a process or swapchain, so they may mix several streams of frames");
    }
    table_.note_rejected(stream.rejected);
  }

  Lines& lines_;
  const ReadOptions& options_;
  Capture capture_;
  ForeignTable table_;
  Schema at_;
  std::vector<Stream> streams_;
  std::map<std::string, std::size_t> by_key_;
  std::string key_;
};

}  // namespace

Capture read_presentmon(Lines& lines, const ReadOptions& options) {
  return Importer(lines, options).read();
}

}  // namespace frameledger::analysis
