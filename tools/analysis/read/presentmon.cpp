// PresentMon's CSV in its three schemas, which FrameView, OCAT and CapFrameX write too. Options add
// and rename columns, so they go by name.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/foreign_table.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/read/presents.hpp"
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
        multiplier(frame_type ? std::nullopt : header.find({"frame gen multiplier"})),
        time(header.find({"timeinseconds", "timeinms", "timeinqpc", "timeindatetime",
                          "cpustarttime", "cpustartqpc", "cpustartqpctime", "cpustartdatetime",
                          "cpustarttimeinms", "cpustarttimeinseconds", "cpustartqpctimeinms"})),
        between_presents(header.find({"msbetweenpresents"})),
        frame_time(header.find({"msbetweenpresents", "frametime", "msbetweenappstart"})),
        in_present(header.find({"msinpresentapi"})),
        cpu_busy(header.find({"mscpubusy", "cpubusy"})),
        cpu_wait(header.find({"mscpuwait", "cpuwait"})),
        gpu_time(header.find({"msgputime", "gputime"})),
        gpu_busy(header.find({"msgpubusy", "gpubusy", "msgpuactive"})),
        dropped(header.find({"dropped"})),
        until_displayed(header.find({"msuntildisplayed"})),
        displayed_time(header.find({"displayedtime"})),
        between_displays(header.find({"msbetweendisplaychange", "displayedtime"})) {}

  Place application, process_id, swapchain, sync_interval, frame_type, multiplier, time;
  Place between_presents, frame_time, in_present, cpu_busy, cpu_wait, gpu_time, gpu_busy;
  Place dropped, until_displayed, displayed_time, between_displays;
};

/// One swapchain of one process. Only streams that may be chosen keep their frames.
struct Stream {
  std::string application;
  std::string process_id;
  std::string swapchain;
  std::int64_t rows = 0;
  bool is_kept = false;
  std::string last_time;
  bool last_lacked_cpu_time = false;
  PresentStream presents;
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
  if (wanted == stream.process_id || is_program_name(wanted, stream.application)) return true;
  const std::size_t colon = wanted.find(':');
  return colon != std::string_view::npos && wanted.substr(0, colon) == stream.process_id &&
         normal_address(wanted.substr(colon + 1)) == stream.swapchain;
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
    if (streams_.empty()) lines_.fail("there are no frames in it, only a header");
    take(choose());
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
                  .swapchain = normal_address(table_.text(at_.swapchain)),
                  .presents = PresentStream(at_.between_presents
                                                ? PresentStream::IntervalEnd::present_call
                                                : PresentStream::IntervalEnd::present_return)};
    // With no process named, a second process only leads to the list of streams.
    stream.is_kept =
        options_.process.empty() ? streams_.empty() : matches(stream, options_.process);
    return streams_.emplace_back(std::move(stream));
  }

  /// 1, 0 or absent.
  std::int64_t was_displayed() {
    if (at_.dropped) return table_.number(at_.dropped) > 0 ? 0 : 1;
    const Place sign = at_.until_displayed ? at_.until_displayed : at_.displayed_time;
    return !sign ? absent : table_.number(sign) > 0 ? 1 : 0;
  }

  std::int64_t gpu_ns(Place place) {
    const std::int64_t ns = table_.time_ns(place, ms);
    return ns == 0 && at_.dropped ? absent : ns;  // The schema with `Dropped` writes 0 for `NA`.
  }

  /// FrameView's multiplier, as `4` or `4x`. Anything else says that no frame is generated.
  std::int64_t presents_a_frame() const {
    constexpr double most = 64;
    std::string_view cell = table_.text(at_.multiplier);
    cell = cell.substr(0, cell.find_first_of("xX.,"));
    const double multiplier = cell.empty() ? 1 : to_decimal(cell).value_or(1);
    return multiplier >= 1 && multiplier <= most ? std::llround(multiplier) : 1;
  }

  void add_row(Stream& stream) {
    const std::string_view time = table_.text(at_.time);
    const std::int64_t cpu_busy_ns = table_.time_ns(at_.cpu_busy, ms);
    const bool lacks_cpu_time = at_.cpu_busy && cpu_busy_ns <= 0;
    // A spreadsheet shortens a long count to the likes of 2.46696E+12, which many presents share.
    // Of two rows of one present, only one has CPU time.
    const bool has_time_of_last_row = time == stream.last_time && !is_not_available(time) &&
                                      (time.find_first_of("Ee") == std::string_view::npos ||
                                       lacks_cpu_time || stream.last_lacked_cpu_time);
    stream.last_time = time;
    stream.last_lacked_cpu_time = lacks_cpu_time;
    const double sync_interval = table_.number(at_.sync_interval);
    stream.presents.add(
        {.has_time_of_last_row = has_time_of_last_row,
         .is_generated = is_generated(table_.text(at_.frame_type)),
         .presents_a_frame = presents_a_frame(),
         .sync_interval = sync_interval > 0    ? 1
                          : sync_interval == 0 ? 0
                                               : absent,
         .interval_ns = table_.time_ns(at_.frame_time, ms),
         .in_present_ns = table_.time_ns(at_.in_present, ms),
         .cpu_busy_ns = cpu_busy_ns,
         .cpu_wait_ns = table_.time_ns(at_.cpu_wait, ms),
         .gpu_frame_ns = gpu_ns(at_.gpu_time),
         .gpu_busy_ns = gpu_ns(at_.gpu_busy),
         .shown = was_displayed(),
         .until_shown_ns = at_.between_presents ? table_.time_ns(at_.until_displayed, ms) : absent,
         .between_shown_ns = table_.time_ns(at_.between_displays, ms)});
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
    stream.presents.finish(capture_);
    if (at_.gpu_busy && capture_.gpu_busy_ns.empty()) {
      capture_.warnings.emplace_back("GPU busy time is unavailable: its column holds no value");
    }
    if (at_.process_id) {
      capture_.notes["process"] = fmt::format("pid={} swapchain={} name={}", stream.process_id,
                                              stream.swapchain, stream.application);
    }
    if (!at_.process_id || stream.swapchain == "unknown") {
      capture_.warnings.emplace_back(
          "the rows lack a process or swapchain, so they may mix several streams of frames");
    }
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
