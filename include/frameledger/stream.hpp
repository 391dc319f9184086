// Captures of any length, in constant memory. A thread of the host's drains the recorder:
//
//   frameledger::Stream stream(recorder);
//   if (!stream.start("long.tsv", {.seconds = 3600})) complain();
//   while (!recorder.finished() && stream.drain()) sleep_for(100ms);  // on that thread
//   if (!stream.finish()) complain();              // once the GPU timers have been collected
#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "frameledger/capture.hpp"
#include "frameledger/partial.hpp"

namespace frameledger {

/// What to do where a partial file is there already.
enum class EarlierPartial : std::uint8_t {
  set_aside,
  refuse,  ///< with EEXIST: for writers that compete for a name
};

/// start() is called like Recorder::start. The rest may run on any thread, one call at a time, and
/// never holds up a frame: when the recorder is full, it drops frames and counts them. No call may
/// overlap a start of the recorder.
template <class Recorder>
class Stream {
 public:
  explicit Stream(Recorder& of) noexcept : recorder_(of) {}

  /// Creates `path`.partial, and starts the capture. A partial file that an earlier run left there
  /// is kept, as `path`.partial.N.
  ///
  /// After a failure, a recorder that was never started is finished(), so that no loop waits for it
  /// for ever, and finish() gives the failure again.
  [[nodiscard]] Result start(const std::filesystem::path& path, const RequestArgument& asked = {},
                             const CaptureInfo& info = {}) {
    Request request = asked;
    if (const Result valid = request.validate(); !valid) return fail_start(valid);
    if (file_) drain();  // an unfinished capture keeps its last rows
    if (const Result opened = open(path); !opened) return fail_start(opened);
    describe(info);
    request.when_full = WhenFull::drop;
    const Result started = recorder_.start(request);
    capture_ = recorder_.captures();
    return started;
  }

  /// The first half of start(), for a host that starts the recorder itself, with WhenFull::drop.
  /// If the file cannot be created, the stream goes on as before.
  Result open(const std::filesystem::path& path,
              EarlierPartial earlier = EarlierPartial::set_aside) {
    if (const Result usable = check_destination(path); !usable) return usable;
    std::error_code error;
    std::filesystem::path whole =
        std::filesystem::absolute(path, error);  // a host may change folder
    if (error) return {Error::cannot_open, error.default_error_condition().value()};
    if (earlier == EarlierPartial::set_aside) {
      if (has_other_writer(whole)) return {Error::path_in_use};
      if (whole == path_) file_.reset();  // Windows cannot rename a file that is open
      set_aside(partial_path(whole));
    }
    detail::File file = detail::open_file(partial_path(whole), detail::Open::create_new);
    if (!file) return {Error::cannot_open, errno};
    detail::hold(file.get());
    file_ = std::move(file);
    path_ = std::move(whole);
    has_partial_ = true;
    failed_start_ = {};
    process_ = detail::process_id();
    capture_ = 0;
    static_cast<void>(chunk_.take());
    labels_written_ = columns_written_ = cpu_names_written_ = threads_written_ = 0;
    passes_ = {};
    rows_written_ = last_serial_ = 0;
    return result_ = detail::write_all(file_.get(), detail::partial_magic);
  }

  /// Adds notes, or replaces those given before.
  void describe(const CaptureInfo& info) {
    detail::Text text;
    detail::put_info(text, info, recorder_);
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
  Result drain() {
    if (!file_) return {Error::not_started};
    if (!check_process() || !check_capture()) return result_;
    // Names are read after the ends, so that they cover everything before those.
    const std::uint64_t rows_end = recorder_.rows().end();
    if (capture_ == 0 && rows_end != 0) capture_ = recorder_.captures();
    std::uint64_t spans_end = 0;
    if constexpr (detail::KeepsSpans<Recorder>) spans_end = recorder_.gpu().ring.end();
    if (rows_end == 0) spans_end = 0;  // a span's serial is widened from that of a row
    std::uint64_t cpu_end = 0;
    if constexpr (detail::KeepsTimeline<Recorder>)
      cpu_end = recorder_.timeline().keeper().outbox.end();
    if (rows_written_ == 0 && rows_end != 0) first_row_ns_ = recorder_.row(0).start_ns;
    add_header(rows_end != 0);
    add_names();
    add_rows(rows_end);
    spans_end = add_spans(spans_end);
    add_cpu_frames(cpu_end);
    flush();
    if (!result_) return result_;
    rows_written_ += rows_end - recorder_.rows().begin();
    recorder_.rows().consume_until(rows_end);
    if constexpr (detail::KeepsSpans<Recorder>) recorder_.gpu().ring.consume_until(spans_end);
    if constexpr (detail::KeepsTimeline<Recorder>) {
      recorder_.timeline().keeper().outbox.consume_until(cpu_end);
    }
    return {};
  }

  /// Stops the capture, drains it, and marks the partial file as whole, for finish_partial(). On
  /// the frame's thread, a profiler first reads the GPU frames that have finished.
  Result close() {
    if (!has_partial_) return failed_start_ ? Result{Error::not_started} : failed_start_;
    if (!check_process() || !file_) return result_;
    if (check_capture()) recorder_.stop();
    if constexpr (requires { recorder_.collect_on_own_thread(); })
      recorder_.collect_on_own_thread();
    if (drain() && add_unsent_cpu_frames()) add_text(detail::Record::end, 0, {});
    flush();
    file_.reset();
    return result_;
  }

  /// close(), then turns the partial file into the capture. On failure the partial file stays, for
  /// `frameledger analyze --partial`. If only that last step failed, it can be tried again.
  [[nodiscard]] Result finish() {
    if (const Result closed = close(); !closed) return closed;
    const Result result = finish_partial(partial_path(path_), path_);
    if (std::error_code ignored; result.error == Error::no_frames) {
      std::filesystem::remove(partial_path(path_), ignored);
    }
    has_partial_ = !result && result.error != Error::no_frames;
    return result;
  }

  std::uint64_t rows_written() const noexcept { return rows_written_; }
  const std::filesystem::path& path() const noexcept { return path_; }

 private:
  struct PutNumbers {
    Stream& stream;
    void operator()(detail::Record kind, std::initializer_list<std::uint64_t> numbers) const {
      stream.add_numbers(kind, numbers);
    }
  };

  Result fail_start(Result why) noexcept { return failed_start_ = recorder_.fail_start(why); }

  bool has_other_writer(const std::filesystem::path& path) const {
    if (file_ && path == path_ && process_ == detail::process_id()) return false;
    const std::filesystem::path partial = partial_path(path);
    if (std::error_code ignored; !std::filesystem::is_regular_file(partial, ignored)) return false;
    return is_being_written(partial);
  }

  bool require(bool holds, Error otherwise) noexcept {
    if (!holds && result_) result_ = {otherwise};
    return holds;
  }

  /// A child of fork() would write its parent's rows a second time, and take the file away.
  bool check_process() noexcept {
    return require(process_ == detail::process_id(), Error::other_process);
  }

  /// A file holds one capture. The rows of a later one are not the stream's to take.
  bool check_capture() noexcept {
    return require(capture_ == 0 || capture_ == recorder_.captures(), Error::recorder_restarted);
  }

  void flush() {
    if (chunk_.empty()) return;
    const std::string_view bytes = chunk_.take();
    if (file_ && check_process() && result_) result_ = detail::write_all(file_.get(), bytes);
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

  void add_numbers(detail::Record kind, std::initializer_list<std::uint64_t> numbers) {
    make_room((1 + numbers.size()) * detail::max_number_bytes);
    chunk_.begin(kind);
    for (const std::uint64_t number : numbers) chunk_.number(number);
  }

  void add_header(bool has_rows) {
    detail::Header header;
    header.describe(recorder_, recorder_.request(), recorder_.counters());
    if (has_rows) detail::put_start(header.notes, recorder_.axis_origin(), first_row_ns_);
    if (header.incidents.size() != 0) {
      detail::put_pieces(header.notes, detail::incidents_prefix, detail::view(header.incidents),
                         "\n");
    }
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
      for_each_new(labels, labels_written_, [&](LabelId id) {
        add_text(detail::Record::label, id, labels[id]);
        if (labels.parent(id) != 0) add_numbers(detail::Record::parent, {id, labels.parent(id)});
      });
    }
    if constexpr (detail::KeepsTimeline<Recorder>) {
      const auto& names = recorder_.timeline().names();
      for_each_new(names.spans, cpu_names_written_, [&](LabelId id) {
        char text[1 + max_label_bytes] = {static_cast<char>(names.kind_of(id))};
        add_text(detail::Record::cpu_name, id,
                 {text, 1 + names.spans[id].copy(text + 1, max_label_bytes)});
      });
      for_each_new(names.threads, threads_written_, [&](LabelId id) {
        add_text(detail::Record::thread_name, id, names.threads[id]);
      });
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
    for (std::uint64_t at = recorder_.rows().begin(); at < end && result_; ++at) {
      const auto& row = recorder_.rows()[at];
      make_room(detail::ChunkWriter::row_bytes(detail::named_cells(row).size()));
      chunk_.row(row, detail::named_cells(row));
      last_serial_ = row.serial;
      if constexpr (detail::KeepsSpans<Recorder>) passes_.add_row(row.serial, row.interval_ns);
    }
  }

  /// Returns how far it got. The last spans may wait, to see if a slow frame follows them.
  std::uint64_t add_spans(std::uint64_t end) {
    if constexpr (detail::KeepsSpans<Recorder>) {
      const auto& spans = recorder_.gpu().ring;
      if (spans.begin() >= end) return end;
      add_numbers(detail::Record::pass_sampling, {passes_.one_in(), passes_.thinned()});
      const std::uint64_t may_wait = recorder_.running() ? recorder_.gpu().ring_size / 2 : 0;
      std::uint64_t at = spans.begin();
      for (; at < end && result_; ++at) {
        const std::uint64_t serial = spans[at].serial_near(last_serial_);
        if (end - at <= may_wait && !passes_.can_decide(serial, last_serial_)) break;
        if (!passes_.takes(spans[at], serial)) continue;
        make_room(detail::ChunkWriter::span_bytes);
        chunk_.span(spans[at], serial);
      }
      add_numbers(detail::Record::pass_sampling, {passes_.one_in(), passes_.thinned()});
      return at;
    }
    return end;
  }

  void add_cpu_frames([[maybe_unused]] std::uint64_t end) {
    if constexpr (detail::KeepsTimeline<Recorder>) {
      const auto& outbox = recorder_.timeline().keeper().outbox;
      for (std::uint64_t at = outbox.begin(); at < end && result_;) {
        detail::PackedSpan pieces[detail::header_size];
        for (detail::PackedSpan& piece : pieces) piece = outbox[at++];
        const auto header = std::bit_cast<detail::FrameHeader>(pieces);
        detail::CpuFrameWriter writer(header, header.weight, PutNumbers{*this});
        for (std::uint32_t left = header.size; left != 0; --left) writer.add(outbox[at++]);
        writer.finish();
      }
    }
  }

  /// Once the capture has stopped: those that the recorder kept, but could not send.
  Result add_unsent_cpu_frames() {
    if constexpr (detail::KeepsTimeline<Recorder>) {
      const detail::ReaderGate::Reading reading(recorder_.timeline().gate);
      const auto& keeper = recorder_.timeline().keeper();
      keeper.for_each_kept(keeper.policy(), 0, last_serial_,
                           [&](const auto& frame, std::uint32_t weight) {
                             if (frame.was_streamed) return;
                             detail::CpuFrameWriter writer(frame.header, weight, PutNumbers{*this});
                             keeper.store().for_each_piece(
                                 frame, [&](const detail::PackedSpan* spans, std::size_t count) {
                                   for (std::size_t at = 0; at < count; ++at) writer.add(spans[at]);
                                 });
                             writer.finish();
                           });
    }
    return result_;
  }

  Recorder& recorder_;
  std::filesystem::path path_;
  detail::File file_;
  Result result_;
  Result failed_start_;
  bool has_partial_ = false;  // the file beside path_ is this stream's own
  long process_ = 0;
  std::uint32_t capture_ = 0;  // 0 until it is known which one is being streamed
  LabelId labels_written_ = 0;
  LabelId columns_written_ = 0;
  LabelId cpu_names_written_ = 0;
  LabelId threads_written_ = 0;
  detail::PassSampler passes_;
  std::uint64_t rows_written_ = 0;
  std::uint64_t first_row_ns_ = 0;
  std::uint64_t last_serial_ = 0;
  detail::ChunkWriter chunk_;
};

/// With the null recorder no file is made, and there is never anything to drain.
template <detail::RecordsNothing Recorder>
class Stream<Recorder> {
 public:
  constexpr explicit Stream(NullRecorder& of) noexcept : recorder_(of) {}
  template <class Path>
  constexpr Result start(const Path& /*path*/, const RequestArgument& /*request*/ = {},
                         const CaptureInfo& /*info*/ = {}) noexcept {
    return recorder_.start();
  }
  template <class Path>
  static constexpr Result open(const Path& /*path*/, EarlierPartial /*earlier*/ = {}) noexcept {
    return {};
  }
  static constexpr void describe(const CaptureInfo& /*info*/) noexcept {}
  static constexpr void note(std::string_view /*key*/, std::string_view /*value*/) noexcept {}
  /// It fails, so that a loop which drains until finished() ends.
  static constexpr Result drain() noexcept { return {Error::not_started}; }
  static constexpr Result close() noexcept { return {}; }
  static constexpr Result finish() noexcept { return {}; }
  static constexpr std::uint64_t rows_written() noexcept { return 0; }
  static std::filesystem::path path() { return {}; }

 private:
  NullRecorder& recorder_;
};

}  // namespace frameledger
