#include "analysis/read/streamed.hpp"

#include <fmt/format.h>

#include <deque>
#include <frameledger/capture.hpp>
#include <istream>

#include "analysis/derive.hpp"
#include "analysis/error.hpp"
#include "analysis/read/stack_journal.hpp"
#include "analysis/text.hpp"

namespace frameledger::analysis {
namespace {

/// Text that is freed as it is read, so that the columns grow into the memory that it had.
class TextQueue : public std::streambuf {
 public:
  void operator()(std::string_view piece) {
    // Blocks this large go back to the system when they are freed.
    constexpr std::size_t block_bytes = std::size_t{1} << 20;
    if (blocks_.empty() || blocks_.back().size() + piece.size() > block_bytes) {
      blocks_.emplace_back().reserve(block_bytes);
    }
    blocks_.back() += piece;
    size_bytes_ += piece.size();
  }

  std::uint64_t size_bytes() const { return size_bytes_; }

 private:
  int_type underflow() override {
    for (current_.clear(); current_.empty(); blocks_.pop_front()) {
      if (blocks_.empty()) return traits_type::eof();
      current_ = std::move(blocks_.front());
    }
    setg(current_.data(), current_.data(), current_.data() + current_.size());
    return traits_type::to_int_type(current_.front());
  }

  std::deque<std::string> blocks_;
  std::string current_;
  std::uint64_t size_bytes_ = 0;
};

}  // namespace

Capture read_streamed(const std::filesystem::path& path, const ReadOptions& options) {
  const std::string name = printable_path(path);
  const bool is_growing = is_being_written(path);
  if (!is_growing && !options.partial) {
    throw Error(fmt::format(
        "{}: incomplete: this capture was never finished. Use --partial to read the frames that "
        "it has.",
        name));
  }
  TextQueue text;
  const Result rendered = render_with_stacks(
      [&](const Sink& put) { return render_partial(put, path, {.complete = is_growing}); },
      stack_journal_path(path), std::ref(text));
  if (is_growing && rendered.error == frameledger::Error::no_frames) {
    throw Error(fmt::format("{}: it is being recorded, but has no frames yet.", name));
  }
  if (!rendered) {
    throw Error(fmt::format("{}: {}.", name, frameledger::describe(rendered)));
  }
  std::istream input(&text);
  Capture capture = read_capture(input, name, options, text.size_bytes());
  capture.is_growing = is_growing;
  if (is_growing) capture.warnings.emplace_back("this capture is still being recorded");
  return capture;
}

std::optional<Capture> RecentFrames::read_since(Place place) {
  TextQueue text;
  if (!tail_.render_since(place.size_bytes, text)) return std::nullopt;
  try {
    std::istream input(&text);
    Capture capture = parse_capture(input, "", {.partial = true}, text.size_bytes());
    capture.notes.insert(notes_.begin(), notes_.end());
    notes_ = capture.notes;
    capture.is_growing = true;
    capture.first_frame = static_cast<std::size_t>(place.rows);
    derive_columns(capture);
    return capture;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace frameledger::analysis
