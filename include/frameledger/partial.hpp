// Turns a streamed FILE.partial into a capture, whether or not its writer lived to finish it.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "frameledger/detail/capture/chunks.hpp"
#include "frameledger/detail/capture/render.hpp"
#include "frameledger/file.hpp"

namespace frameledger {

struct PartialOptions {
  /// The stream has no end record, but it is known that its program ended normally.
  bool complete = false;
  /// A further `warning` note.
  std::string_view warning{};
  /// The `side_stream_of` note: the name of the main capture of the same run.
  std::string_view side_stream_of{};
};

namespace detail {

/// Takes the whole chunks that the file has at the first for_each_row(), up to the first that is
/// damaged. The header and the names are known after that call, since the last of each holds.
class PartialSource {
 public:
  PartialSource(const std::filesystem::path& path, const PartialOptions& options)
      : options_(options), file_(open_file(path, Open::read)) {
    if (!file_) {
      result_ = {Error::cannot_read, errno};
    } else if (!rewind()) {
      result_ = {Error::bad_partial};
    }
  }

  /// An error too if the file changed while it was read. After one, nothing more is visited.
  Result status() const noexcept { return result_; }
  const Header& header() const noexcept { return header_; }

  /// Reads afresh, from the chunk that starts at this byte. Of what was read, only names stay.
  void restart_at(std::uint64_t offset) {
    if (!file_) return;
    first_chunk_ = offset;
    chunks_ = 0;
    was_read_ = false;
    notes_.clear();
    result_ = {rewind() ? Error::none : Error::bad_partial};
  }

  template <class Visit>
  void for_each_row(Visit&& visit) {
    const auto ignore = [](const Span& /*span*/, std::uint64_t /*serial*/) {};
    if (std::exchange(was_read_, true)) return read_again(visit, ignore);
    if (result_) result_ = read_first(visit, ignore);
  }
  template <class Visit>
  std::uint64_t for_each_span(Visit&& visit) {
    read_again([](const Row& /*row*/, std::span<const std::uint64_t> /*named*/) {}, visit);
    return 0;  // a stream is not thinned
  }
  void put_column(Text& out, std::size_t index) const { out.append(name_at(columns_, index)); }
  std::string_view label(LabelId id) const noexcept { return name_at(labels_, id); }
  LabelId parent(LabelId id) const noexcept { return id < parents_.size() ? parents_[id] : 0; }

 private:
  static std::string_view name_at(const std::vector<std::string>& names, std::size_t index) {
    return index < names.size() ? std::string_view(names[index]) : std::string_view();
  }

  bool read_bytes(std::size_t size) {
    return std::fread(bytes_.data(), 1, size, file_.get()) == size;
  }

  bool rewind() {
    return std::fseek(file_.get(), 0, SEEK_SET) == 0 && read_bytes(partial_magic.size()) &&
           std::string_view(bytes_.data(), partial_magic.size()) == partial_magic &&
           (first_chunk_ == 0 ||
            std::fseek(file_.get(), static_cast<long>(first_chunk_), SEEK_SET) == 0);
  }

  bool next_chunk(std::string_view& payload) {
    if (!read_bytes(chunk_prefix_bytes)) return false;
    const auto size = word_at<std::uint32_t>(bytes_.data());
    const auto checksum = word_at<std::uint32_t>(bytes_.data() + sizeof size);
    if (size == 0 || size > max_chunk_bytes || !read_bytes(size)) return false;
    payload = {bytes_.data(), size};
    return hash(payload) == checksum;
  }

  template <class VisitRow, class VisitSpan>
  Result read_first(VisitRow& visit_row, VisitSpan& visit_span) {
    for (std::string_view payload; next_chunk(payload); ++chunks_) {
      if (!read_records(payload, visit_row, visit_span, true)) return {Error::bad_partial};
    }
    if (std::ferror(file_.get()) != 0) return {Error::cannot_read, errno};
    header_.notes.append(std::string_view(notes_));
    put_note(header_.notes, "warning", options_.warning);
    put_note(header_.notes, "side_stream_of", options_.side_stream_of);
    if (header_.counters.size() == 0) put_counters(header_.counters, {});
    put_counter(header_.counters, "incomplete", ended_ || options_.complete ? 0 : 1);
    return {};
  }

  template <class VisitRow, class VisitSpan>
  void read_again(VisitRow&& visit_row, VisitSpan&& visit_span) {
    if (!result_) return;
    bool is_whole = rewind();
    std::string_view payload;
    for (std::uint64_t chunk = 0; is_whole && chunk < chunks_; ++chunk) {
      is_whole = next_chunk(payload) && read_records(payload, visit_row, visit_span, false);
    }
    if (!is_whole) result_ = {Error::cannot_read};
  }

  template <class VisitRow, class VisitSpan>
  bool read_records(std::string_view payload, VisitRow& visit_row, VisitSpan& visit_span,
                    bool first_pass) {
    ChunkReader in(payload);
    while (!in.at_end()) {
      const auto kind = static_cast<Record>(in.number(0xFF));
      if (kind == Record::row) {
        Row row;
        const std::span<const std::uint64_t> named = in.row(row, named_);
        if (in.sound()) visit_row(row, named);
      } else if (kind == Record::span || kind == Record::counted_span) {
        Span span{};
        const std::uint64_t serial = in.span(kind, span);
        if (in.sound()) visit_span(span, serial);
      } else if (kind == Record::parent) {
        read_parent(in);
      } else {
        read_text_record(kind, in, first_pass);
      }
    }
    return in.sound();
  }

  void read_parent(ChunkReader& in) {
    const auto label = static_cast<std::size_t>(in.number(0xFFFF));
    if (label >= parents_.size()) parents_.resize(label + 1);
    parents_[label] = static_cast<LabelId>(in.number(label - smaller<std::size_t>(label, 1)));
  }

  /// These all have a number and a text.
  void read_text_record(Record kind, ChunkReader& in, bool keep) {
    const std::uint64_t number = in.number(kind == Record::header ? ~std::uint64_t{0} : 0xFFFF);
    const std::string_view text = in.text();
    if (kind < Record::label || kind > Record::end) in.fail();
    if (!keep || !in.sound()) return;
    if (kind == Record::label || kind == Record::column) {
      std::vector<std::string>& names = kind == Record::label ? labels_ : columns_;
      const auto index = static_cast<std::size_t>(number);
      if (index >= names.size()) names.resize(index + 1);
      names[index] = text;
    } else if (kind == Record::note) {
      notes_ += text;
    } else if (kind == Record::header) {
      const std::size_t counters = text.rfind('\n') + 1;
      header_.notes.clear();
      header_.incidents.clear();
      std::string_view notes = text.substr(0, counters);
      const std::size_t last = notes.substr(0, counters - 1).rfind('\n') + 1;
      if (notes.substr(last).starts_with(incidents_prefix)) {
        const std::size_t first = last + incidents_prefix.size();
        header_.incidents.append(notes.substr(first, counters - 1 - first));
        notes = notes.substr(0, last);
      }
      header_.notes.append(notes);
      header_.counters.clear();
      header_.counters.append(text.substr(counters));
      header_.has_gpu = number != 0;
      header_.spans_dropped = number - 1;
    } else {
      ended_ = true;
    }
  }

  PartialOptions options_;
  Result result_;
  std::vector<char> bytes_ = std::vector<char>(max_chunk_bytes);
  std::vector<std::uint64_t> named_ = std::vector<std::uint64_t>(max_named_columns);
  std::vector<std::string> labels_;
  std::vector<LabelId> parents_;
  std::vector<std::string> columns_;
  std::string notes_;
  Header header_;
  std::uint64_t first_chunk_ = 0;
  std::uint64_t chunks_ = 0;
  bool ended_ = false;
  bool was_read_ = false;
  File file_;  ///< opened last, so that errno is its own
};

template <class Put>
Result render_sound_part(PartialSource& source, Put& put) {
  const Result rendered = render(source, [&](std::string_view piece) {
    if (source.status()) put(piece);
  });
  return source.status() ? rendered : source.status();
}

}  // namespace detail

/// True if a file that starts with these bytes is a partial capture.
inline bool is_partial(std::string_view start) noexcept {
  return start.starts_with(detail::partial_magic);
}

/// Hands the text of the capture in the file `partial` to `put(std::string_view)` piece by piece.
/// It has the counter `incomplete` unless its writer finished it.
template <class Put>
Result render_partial(Put&& put, const std::filesystem::path& partial,
                      const PartialOptions& options = {}) {
  detail::PartialSource source(partial, options);
  return detail::render_sound_part(source, put);
}

/// True while a stream has the file open. Windows cannot tell, and gives false.
inline bool is_being_written(const std::filesystem::path& partial) {
  const detail::File file = detail::open_file(partial, detail::Open::read);
  return file && detail::is_held(file.get());
}

/// Reads the end of a growing partial file again and again, at a cost that does not grow with it.
class PartialTail {
 public:
  explicit PartialTail(const std::filesystem::path& partial)
      : source_(partial, {.complete = true}) {}

  /// As render_partial(), for what was written since the file had `size_bytes`, just after a drain.
  /// The rows count from 0. Passes have their names if an earlier call met those.
  template <class Put>
  Result render_since(std::uint64_t size_bytes, Put&& put) {
    source_.restart_at(size_bytes);
    return detail::render_sound_part(source_, put);
  }

 private:
  detail::PartialSource source_;
};

/// Writes `path` from the file `partial`, and removes that. On failure both stay as they were.
inline Result finish_partial(const std::filesystem::path& partial,
                             const std::filesystem::path& path,
                             const PartialOptions& options = {}) {
  const Result result =
      replace_capture(path, [&](auto&& put) { return render_partial(put, partial, options); });
  if (std::error_code ignored; result) std::filesystem::remove(partial, ignored);
  return result;
}

}  // namespace frameledger
