// Reads a streamed FILE.partial, for the writer of capture text.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "frameledger/detail/capture/cpu_records.hpp"
#include "frameledger/detail/capture/render.hpp"
#include "frameledger/detail/capture/streamed_detail.hpp"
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
class PartialSource final : public CaptureSource {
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
  const Header& header() const noexcept override { return header_; }

  /// Reads afresh, from the chunk that starts at this byte. Of what was read, only names stay.
  void restart_at(std::uint64_t offset) {
    if (!file_) return;
    first_chunk_ = offset;
    chunks_ = 0;
    was_read_ = false;
    notes_.clear();
    choice_ = {};
    result_ = {rewind() ? Error::none : Error::bad_partial};
  }

  void for_each_row(VisitRow visit) override {
    if (std::exchange(was_read_, true)) return read_again({.row = &visit});
    if (result_) result_ = read_first(visit);
  }

  std::uint64_t for_each_span(VisitSpan visit) override {
    std::uint64_t thinned = passes_thinned_;
    std::uint64_t judged = 0;
    Keep keep = choice_.gpu().keeps(judged, 1);
    const auto thin = [&](Span span, std::uint64_t serial) {
      if (serial != judged) keep = choice_.gpu().keeps(judged = serial, 1);
      span.extra = keep == Keep::extra ? 1 : 0;
      keep != Keep::no || span.depth == 0 ? visit(span, serial) : static_cast<void>(++thinned);
    };
    const VisitSpan thinning = thin;
    read_again({.span = &thinning});
    return thinned;
  }

  void for_each_cpu_frame(VisitCpuFrame visit) override {
    const auto thin = [&](CpuFrame frame) {
      if (choice_.cpu().keeps(frame.serial, frame.weight) == Keep::no) return;
      frame.weight = choice_.cpu().weight_of(frame.serial, frame.weight);
      visit(frame);
    };
    const VisitCpuFrame thinning = thin;
    read_again({.cpu_frame = &thinning});
  }

  void put_column(Text& out, std::size_t index) const override {
    out.append(name_at(columns_, index));
  }
  std::string_view label(LabelId id) const noexcept override { return name_at(labels_, id); }
  LabelId parent(LabelId id) const noexcept override {
    return id < parents_.size() ? parents_[id] : 0;
  }
  std::string_view thread_name(LabelId id) const noexcept override { return name_at(threads_, id); }

  /// Each follows a byte for its kind.
  CpuName cpu_name(LabelId id) const noexcept override {
    const std::string_view name = name_at(cpu_names_, id);
    if (name.empty() || static_cast<unsigned char>(name[0]) - 1U >= span_kind_count) return {};
    return {static_cast<SpanKind>(name[0]), name.substr(1)};
  }

 private:
  /// What a pass over the file is for.
  struct Visitors {
    const VisitRow* row = nullptr;
    const VisitSpan* span = nullptr;
    const VisitCpuFrame* cpu_frame = nullptr;
    bool is_first = false;
  };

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

  Result read_first(VisitRow visit) {
    const Visitors visitors{.row = &visit, .is_first = true};
    cpu_frames_.restart();
    for (std::string_view payload; next_chunk(payload); ++chunks_) {
      if (!read_records(payload, visitors)) return {Error::bad_partial};
    }
    if (std::ferror(file_.get()) != 0) return {Error::cannot_read, errno};
    choice_.settle();
    header_.has_timeline = !cpu_names_.empty();
    header_.notes.append(std::string_view(notes_));
    put_note(header_.notes, "warning", options_.warning);
    put_note(header_.notes, "side_stream_of", options_.side_stream_of);
    if (header_.counters.size() == 0) put_counters(header_.counters, {});
    put_counter(header_.counters, "incomplete", ended_ || options_.complete ? 0 : 1);
    return {};
  }

  void read_again(const Visitors& visitors) {
    if (!result_) return;
    bool is_whole = rewind();
    cpu_frames_.restart();
    std::string_view payload;
    for (std::uint64_t chunk = 0; is_whole && chunk < chunks_; ++chunk) {
      is_whole = next_chunk(payload) && read_records(payload, visitors);
    }
    if (!is_whole) result_ = {Error::cannot_read};
  }

  bool read_records(std::string_view payload, const Visitors& visitors) {
    ChunkReader in(payload);
    while (!in.at_end()) {
      const auto kind = static_cast<Record>(in.number(0xFF));
      if (kind == Record::row) {
        read_row(in, visitors);
      } else if (kind == Record::span || kind == Record::counted_span) {
        read_span(kind, in, visitors);
      } else if (CpuFrameReader::reads(kind)) {
        read_cpu_record(kind, in, visitors);
      } else if (kind == Record::parent) {
        read_parent(in);
      } else if (kind == Record::pass_sampling) {
        const auto one_in = static_cast<std::uint32_t>(in.number(~0U));
        passes_thinned_ = in.number();
        if (visitors.is_first) choice_.set_pass_sampling(one_in);
      } else {
        read_text_record(kind, in, visitors.is_first);
      }
    }
    return in.sound();
  }

  void read_row(ChunkReader& in, const Visitors& visitors) {
    Row row;
    const NamedCells named = in.row(row, named_);
    if (!in.sound() || visitors.row == nullptr) return;
    if (visitors.is_first) choice_.add_row(row.serial, row.interval_ns);
    (*visitors.row)(row, named);
  }

  void read_span(Record kind, ChunkReader& in, const Visitors& visitors) {
    Span span{};
    const std::uint64_t serial = in.span(kind, span);
    if (!in.sound()) return;
    if (visitors.is_first) choice_.add_span(span, serial);
    if (visitors.span != nullptr) (*visitors.span)(span, serial);
  }

  void read_cpu_record(Record kind, ChunkReader& in, const Visitors& visitors) {
    const CpuFrame* const frame = cpu_frames_.read(kind, in);
    if (frame == nullptr) return;
    if (visitors.is_first) choice_.add_cpu_frame(frame->serial, frame->rows.size(), frame->weight);
    if (visitors.cpu_frame != nullptr) (*visitors.cpu_frame)(*frame);
  }

  /// Null for a record that is no name.
  std::vector<std::string>* names_for(Record kind) noexcept {
    if (kind == Record::label || kind == Record::column)
      return kind == Record::label ? &labels_ : &columns_;
    return kind == Record::cpu_name      ? &cpu_names_
           : kind == Record::thread_name ? &threads_
                                         : nullptr;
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
    std::vector<std::string>* const names = names_for(kind);
    if (names == nullptr && (kind < Record::note || kind > Record::end)) in.fail();
    if (!keep || !in.sound()) return;
    if (names != nullptr) {
      const auto index = static_cast<std::size_t>(number);
      if (index >= names->size()) names->resize(index + 1);
      (*names)[index] = text;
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
  std::vector<std::string> cpu_names_;
  std::vector<std::string> threads_;
  CpuFrameReader cpu_frames_;
  DetailChoice choice_;
  std::uint64_t passes_thinned_ = 0;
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
}  // namespace frameledger
