// Captures of any length, in constant memory. A thread of the host's drains the recorder:
//
//   frameledger::Stream stream(recorder);
//   stream.start("long.tsv", {.seconds = 3600});
//   while (!recorder.finished()) { stream.drain();  sleep_for(100ms); }   // on that thread
//   stream.finish();                                  // once the GPU timers have been collected
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "frameledger/capture.hpp"
#include "frameledger/partial.hpp"

namespace frameledger {

/// What to do where a partial file is there already.
enum class EarlierPartial : std::uint8_t {
  set_aside,
  refuse,  ///< with EEXIST: for writers that compete for a name
};

/// start() is called like Recorder::start. The rest may run on any thread, one call at a time, and
/// never holds up a frame: when the recorder is full, it drops frames and counts them.
template <class Recorder>
class Stream {
 public:
  explicit Stream(Recorder& of) noexcept : recorder_(of) {}

  /// Creates `path`.partial, and starts the capture. A partial file that an earlier run left there
  /// is kept, as `path`.partial.N.
  Status start(const std::filesystem::path& path, Request request = {},
               const CaptureInfo& info = {}) {
    if (const Status valid = request.check(); !valid) return valid;
    if (const Status opened = open(path); !opened) return opened;
    describe(info);
    request.when_full = WhenFull::drop;
    return recorder_.start(request);
  }

  /// The first half of start(), for a host that starts the recorder itself, with WhenFull::drop.
  Status open(const std::filesystem::path& path,
              EarlierPartial earlier = EarlierPartial::set_aside) {
    if (const Status usable = detail::check_destination(path); !usable) return usable;
    file_.reset();
    std::error_code error;
    path_ = std::filesystem::absolute(path, error);  // the host may change folder
    if (error) return {Error::cannot_open, error.default_error_condition().value()};
    if (earlier == EarlierPartial::set_aside) set_aside(partial_path(path_));
    file_ = detail::open_file(partial_path(path_), detail::Open::create_new);
    if (!file_) return {Error::cannot_open, errno};
    static_cast<void>(chunk_.take());
    labels_written_ = columns_written_ = 0;
    rows_written_ = last_serial_ = 0;
    return status_ = detail::write_all(file_.get(), detail::partial_magic);
  }

  /// Adds notes, or replaces those given before.
  void describe(const CaptureInfo& info) {
    detail::Text text;
    detail::put_info(text, info);
    add_text(detail::Record::note, 0, detail::view(text));
  }

  /// Adds the line `# key: value`.
  void note(std::string_view key, std::string_view value) {
    detail::Text text;
    detail::put_note(text, key, value);
    add_text(detail::Record::note, 0, detail::view(text));
  }

  /// Appends what the recorder has finished, and frees its room. It does not allocate. After a
  /// failure nothing more is written or freed, and each call gives that failure.
  Status drain() {
    if (!file_) return {Error::not_started};
    // Names are read after the ends, so that they cover everything before those.
    const std::uint64_t rows_end = recorder_.rows().end();
    std::uint64_t spans_end = 0;
    if constexpr (detail::KeepsSpans<Recorder>) spans_end = recorder_.gpu().ring.end();
    if (rows_end == 0) spans_end = 0;  // a span's serial is widened from that of a row
    add_header();
    add_names();
    add_rows(rows_end);
    add_spans(spans_end);
    flush();
    if (!status_) return status_;
    rows_written_ += rows_end - recorder_.rows().begin();
    recorder_.rows().consume_until(rows_end);
    if constexpr (detail::KeepsSpans<Recorder>) recorder_.gpu().ring.consume_until(spans_end);
    return {};
  }

  /// Stops the capture, drains it, and marks the partial file as whole, for finish_partial().
  Status close() {
    if (!file_) return status_ && !path_.empty() ? Status{} : failure();
    recorder_.stop();
    if (drain()) add_text(detail::Record::end, 0, {});
    flush();
    file_.reset();
    return status_;
  }

  /// close(), then turns the partial file into the capture. On failure the partial file stays, for
  /// `frameledger analyze --partial`, or for another try.
  Status finish() {
    if (const Status closed = close(); !closed) return closed;
    const Status status = finish_partial(partial_path(path_), path_);
    if (std::error_code ignored; status.error == Error::no_frames) {
      std::filesystem::remove(partial_path(path_), ignored);
    }
    return status;
  }

  std::uint64_t rows_written() const noexcept { return rows_written_; }
  const std::filesystem::path& path() const noexcept { return path_; }

 private:
  Status failure() const noexcept { return status_ ? Status{Error::not_started} : status_; }

  void flush() {
    if (chunk_.empty()) return;
    const std::string_view bytes = chunk_.take();
    if (file_ && status_) status_ = detail::write_all(file_.get(), bytes);
  }

  void make_room(std::size_t bytes) {
    if (chunk_.room() < bytes) flush();
  }

  void add_text(detail::Record kind, std::uint64_t number, std::string_view text) {
    if (text.size() > detail::max_text_bytes) return;  // only a note can be that long
    make_room(3 * detail::max_number_bytes + text.size());
    chunk_.begin(kind);
    chunk_.number(number);
    chunk_.text(text);
  }

  void add_header() {
    detail::Header header;
    header.describe(recorder_, recorder_.counters());
    header.notes.append(detail::view(header.counters));
    add_text(detail::Record::header, header.has_gpu ? header.spans_dropped + 1 : 0,
             detail::view(header.notes));
  }

  /// `written` stops at a name that another thread is still copying, so that it is sent later.
  template <class Table, class Add>
  static void for_each_new(const Table& names, LabelId& written, Add&& add) {
    for (LabelId id = written, last = names.count(); id++ < last;) {
      if (!names.has(id)) continue;
      add(id);
      if (id == written + 1) written = id;
    }
  }

  void add_names() {
    if constexpr (detail::KeepsSpans<Recorder>) {
      const auto& labels = recorder_.gpu().labels;
      for_each_new(labels, labels_written_,
                   [&](LabelId id) { add_text(detail::Record::label, id, labels[id]); });
    }
    if constexpr (detail::HasNamedColumns<Recorder>) {
      for_each_new(recorder_.column_names(), columns_written_, [this](LabelId id) {
        detail::Text name;
        detail::put_column_name(name, recorder_, id);
        add_text(detail::Record::column, id - 1U, detail::view(name));
      });
    }
  }

  void add_rows(std::uint64_t end) {
    static_assert(sizeof(typename Recorder::RowType) <=
                  sizeof(Row) + 8 * detail::max_named_columns);
    for (std::uint64_t at = recorder_.rows().begin(); at < end && status_; ++at) {
      const auto& row = recorder_.rows()[at];
      make_room(detail::ChunkWriter::row_bytes(detail::named_cells(row).size()));
      chunk_.row(row, detail::named_cells(row));
      last_serial_ = row.serial;
    }
  }

  void add_spans([[maybe_unused]] std::uint64_t end) {
    if constexpr (detail::KeepsSpans<Recorder>) {
      const auto& ring = recorder_.gpu().ring;
      for (std::uint64_t at = ring.begin(); at < end && status_; ++at) {
        make_room(detail::ChunkWriter::span_bytes);
        chunk_.span(ring[at], ring[at].serial_near(last_serial_));
      }
    }
  }

  Recorder& recorder_;
  std::filesystem::path path_;
  detail::File file_;
  Status status_;
  LabelId labels_written_ = 0;
  LabelId columns_written_ = 0;
  std::uint64_t rows_written_ = 0;
  std::uint64_t last_serial_ = 0;
  detail::ChunkWriter chunk_;
};

}  // namespace frameledger
