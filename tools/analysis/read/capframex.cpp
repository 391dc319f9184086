// CapFrameX's JSON: {"Info": {...}, "Runs": [{"CaptureData": {"MsBetweenPresents": [...], ...}}]}.
// Each array is one of PresentMon's columns. One that was not recorded is null, or all zeros.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/error.hpp"
#include "analysis/limits.hpp"
#include "analysis/read/foreign_table.hpp"
#include "analysis/read/formats.hpp"
#include "analysis/read/numbers.hpp"
#include "analysis/read/presents.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

using Json = nlohmann::json;
using Values = std::vector<double>;
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

[[noreturn]] void fail(const Lines& lines, std::string_view cause) {
  throw Error(fmt::format("{}: {}.", lines.name(), cause));
}

/// The parser holds a whole value in memory, so its input ends where one is too long.
class BoundedInput : public std::streambuf {
 public:
  explicit BoundedInput(Lines& lines) : lines_(lines) {}
  void value_has_ended() { value_bytes_ = 0; }
  bool has_ended() const { return piece_.empty(); }

 private:
  int_type underflow() override {
    piece_ = lines_.take_bytes();
    if (value_bytes_ > limits::json_value_bytes) {
      fail(lines_, fmt::format("a value is longer than the limit of {} MiB",
                               limits::json_value_bytes >> 20U));
    }
    value_bytes_ += piece_.size();
    all_bytes_ += piece_.size();
    check_import_size(lines_, std::max(all_bytes_, lines_.size_bytes()));
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
  }

  Lines& lines_;
  std::string piece_;
  std::size_t value_bytes_ = 0;
  std::uint64_t all_bytes_ = 0;
};

/// The arrays of one run that are of use.
struct RunArrays {
  Values time, between_presents, in_present, between_displays, until_displayed, sync_interval,
      dropped, generated, gpu_busy, cpu_busy;
};

const std::map<std::string_view, Values RunArrays::*> arrays_by_name = {
    {"TimeInSeconds", &RunArrays::time},
    {"MsBetweenPresents", &RunArrays::between_presents},
    {"MsInPresentAPI", &RunArrays::in_present},
    {"MsBetweenDisplayChange", &RunArrays::between_displays},
    {"MsUntilDisplayed", &RunArrays::until_displayed},
    {"SyncInterval", &RunArrays::sync_interval},
    {"Dropped", &RunArrays::dropped},
    {"FrameType", &RunArrays::generated},
    {"GpuActive", &RunArrays::gpu_busy},
    {"CpuActive", &RunArrays::cpu_busy}};

bool was_recorded(const Values& values) {
  return std::any_of(values.begin(), values.end(), [](double value) { return value > 0; });
}

void add_rows(RunArrays run, PresentStream& presents) {
  // All zeros is also how a game without vsync looks, if PresentMon's own columns were there.
  const bool has_sync_interval =
      was_recorded(run.sync_interval) || was_recorded(run.until_displayed);
  for (const auto& [name, array] : arrays_by_name) {
    const bool keep = array == &RunArrays::between_presents ||
                      (array == &RunArrays::sync_interval && has_sync_interval);
    if (!keep && !was_recorded(run.*array)) (run.*array).clear();
  }
  const bool logs_display = !run.dropped.empty() || !run.until_displayed.empty();
  for (std::size_t row = 0; row < run.between_presents.size(); ++row) {
    const auto cell = [row](const Values& of) { return of.empty() ? unknown : of[row]; };
    const auto ns = [&cell](const Values& of) { return ForeignTable::to_time_ns(cell(of) * 1e6); };
    // Since PresentMon 2, which has no such column, `Dropped` is always false.
    const bool is_shown =
        !(cell(run.dropped) > 0) && (run.until_displayed.empty() || cell(run.until_displayed) > 0);
    const double sync_interval = cell(run.sync_interval);
    presents.add(
        {.has_time_of_last_row = row > 0 && !run.time.empty() && run.time[row] == run.time[row - 1],
         .is_generated = cell(run.generated) > 0,
         .sync_interval = sync_interval > 0    ? 1
                          : sync_interval == 0 ? 0
                                               : absent,
         .interval_ns = ns(run.between_presents),
         .in_present_ns = ns(run.in_present),
         .cpu_busy_ns = ns(run.cpu_busy),
         .gpu_busy_ns = ns(run.gpu_busy),
         .shown = logs_display ? static_cast<std::int64_t>(is_shown) : absent,
         .until_shown_ns = ns(run.until_displayed),
         .between_shown_ns = ns(run.between_displays)});
  }
  presents.end_run();
}

class Importer final : public Json::json_sax_t {
 public:
  explicit Importer(Lines& lines) : lines_(lines), input_(lines) {}

  Capture read() {
    std::istream text(&input_);
    Json::sax_parse(text, this);
    if (runs_ == 0) {
      fail(lines_,
           "this is JSON, but not a CapFrameX capture: it has no run with MsBetweenPresents");
    }
    presents_.finish(capture_);
    if (runs_ > 1) {
      capture_.warnings.push_back(
          fmt::format("the file holds {} runs, which are read one after the other", runs_));
    }
    return std::move(capture_);
  }

  bool null() override { return add(unknown); }
  bool boolean(bool value) override { return add(value ? 1 : 0); }
  bool number_integer(number_integer_t value) override { return add(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool string(string_t& text) override {
    if (array_ == &run_.generated) return add(is_generated(text) ? 1 : 0);
    if (array_ != nullptr) return add(number_in(text));
    if (path_.size() == 2 && path_[0] == "Info" && !text.empty()) {
      if (path_[1] == "GPU") capture_.notes["device"] = text;
      if (path_[1] == "ProcessName") capture_.notes["process"] = "name=" + text;
    }
    return add(unknown);
  }

  bool key(string_t& name) override {
    input_.value_has_ended();
    constexpr std::size_t longest_of_use = 32;
    path_.back().assign(name, 0, longest_of_use);
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool end_object() override {
    if (is_in_capture_data()) end_run();
    path_.pop_back();
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    const auto named = is_in_capture_data() ? arrays_by_name.find(path_[3]) : arrays_by_name.end();
    enter();
    if (named == arrays_by_name.end()) return true;
    array_ = &(run_.*named->second);
    if (!array_->empty()) fail(lines_, fmt::format("a run has the array {} twice", path_[3]));
    return true;
  }
  bool end_array() override {
    array_ = nullptr;
    path_.pop_back();
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    if (input_.has_ended()) {
      fail(lines_, "the file is cut: its JSON does not end. Copy it again");
    }
    fail(lines_,
         fmt::format("bad JSON at byte {}. Use the file as CapFrameX saved it, in UTF-8", byte));
  }

 private:
  bool is_in_capture_data() const {
    return path_.size() == 4 && path_[0] == "Runs" && path_[2] == "CaptureData";
  }

  [[noreturn]] void bad_value(std::string_view what) const {
    fail(lines_,
         fmt::format("bad value in {}[{}]: {} is not a number", path_[3], array_->size(), what));
  }

  /// JSON has no NaN, so CapFrameX writes that as a string.
  double number_in(std::string_view text) const {
    if (is_not_available(text)) return unknown;
    const std::optional<double> number = to_decimal(text);
    if (!number) bad_value(quote_cell(text));
    return *number;
  }

  bool enter() {
    input_.value_has_ended();
    if (array_ != nullptr) bad_value("a list or object");
    if (path_.size() == limits::json_depth) {
      fail(lines_, fmt::format("it nests deeper than the limit of {}", limits::json_depth));
    }
    path_.emplace_back();
    return true;
  }

  bool add(double value) {
    input_.value_has_ended();
    if (array_ == nullptr) return true;
    if (rows_ + array_->size() == limits::import_rows) {
      fail(lines_, fmt::format("more rows than the limit of {}", limits::import_rows));
    }
    array_->push_back(value);
    return true;
  }

  void end_run() {
    RunArrays run = std::exchange(run_, {});
    const std::size_t rows = run.between_presents.size();
    if (rows == 0) return;
    for (const auto& [name, array] : arrays_by_name) {
      if ((run.*array).empty() || (run.*array).size() == rows) continue;
      fail(lines_, fmt::format("in run {}, {} has {} values, but MsBetweenPresents has {}",
                               runs_ + 1, name, (run.*array).size(), rows));
    }
    ++runs_;
    rows_ += rows;
    add_rows(std::move(run), presents_);
  }

  Lines& lines_;
  BoundedInput input_;
  Capture capture_{.format = Format::capframex};
  PresentStream presents_{PresentStream::IntervalEnd::present_call};
  std::vector<std::string> path_;  ///< The key in each open object. Empty for an array.
  RunArrays run_;
  Values* array_ = nullptr;  ///< The one of `run_` that is being read.
  std::size_t runs_ = 0;
  std::size_t rows_ = 0;  ///< Of the runs before this one.
};

}  // namespace

Capture read_capframex(Lines& lines, const ReadOptions& options) {
  Capture capture = Importer(lines).read();
  const std::string_view name = note_field(capture.note("process"), "name");
  if (!options.process.empty() && !name.empty() && !is_program_name(options.process, name)) {
    throw UsageError(fmt::format("{}: its one stream is from {}, not {}. Leave out --process.",
                                 lines.name(), quote_cell(name), quote_cell(options.process)));
  }
  return capture;
}

}  // namespace frameledger::analysis
