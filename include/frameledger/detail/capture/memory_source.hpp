// Rows, GPU spans and timelines in memory, with a recorder's names for them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "frameledger/detail/capture/render.hpp"
#include "frameledger/detail/capture/text.hpp"
#include "frameledger/detail/timeline/frame_store.hpp"

namespace frameledger::detail {

/// `Rows` is a ring or the like, and `Spans` the recorder's store of GPU spans, or a copy.
template <class Recorder, class Rows, class Spans>
class MemorySource final : public CaptureSource {
 public:
  MemorySource(const Recorder& owner, const Rows& rows, const Spans* spans)
      : first_row(rows.begin()),
        end_row(rows.end()),
        recorder_(owner),
        rows_(rows),
        spans_(spans) {}

  /// In place of the recorder's timeline: frames one after another, each header before its spans.
  void use_copied_frames(std::span<const PackedSpan> frames) noexcept {
    copied_frames_ = frames;
    has_copy_ = true;
  }

  const Header& header() const noexcept override { return text; }

  void for_each_row(VisitRow visit) override {
    for (std::uint64_t at = first_row; at < end_row; ++at) visit(rows_[at], named_cells(rows_[at]));
  }

  std::uint64_t for_each_span([[maybe_unused]] VisitSpan visit) override {
    if constexpr (KeepsSpans<Recorder>) {
      const std::uint64_t serial = rows_[first_row].serial;
      return spans_->for_each_span(
          [&](const Span& span) { visit(span, span.serial_near(serial)); });
    }
    return 0;
  }

  void for_each_cpu_frame([[maybe_unused]] VisitCpuFrame visit) override {
    if constexpr (KeepsTimeline<Recorder>) {
      FrameHeader frame{};
      for (std::size_t at = 0; at < copied_frames_.size(); at += header_size + frame.size) {
        std::memcpy(&frame, &copied_frames_[at], sizeof frame);
        decode(frame, &copied_frames_[at + header_size], frame.weight, visit);
      }
      if (has_copy_) return;
      const auto& keeper = recorder_.timeline().keeper();
      std::vector<PackedSpan> whole;
      keeper.for_each_kept(
          keeper.policy(), 0, ~std::uint64_t{0}, [&](const auto& kept, std::uint32_t weight) {
            whole.clear();
            keeper.store().for_each_piece(kept, [&](const PackedSpan* spans, std::size_t count) {
              whole.insert(whole.end(), spans, spans + count);
            });
            decode(kept.header, whole.data(), weight, visit);
          });
    }
  }

  void put_column([[maybe_unused]] Text& out, [[maybe_unused]] std::size_t index) const override {
    if constexpr (HasNamedColumns<Recorder>) {
      put_column_name(out, recorder_, static_cast<LabelId>(index + 1));
    }
  }

  LabelId parent([[maybe_unused]] LabelId id) const noexcept override {
    if constexpr (KeepsSpans<Recorder>) return recorder_.gpu().labels.parent(id);
    return 0;
  }

  std::string_view label([[maybe_unused]] LabelId id) const noexcept override {
    if constexpr (KeepsSpans<Recorder>) return recorder_.gpu().labels[id];
    return {};
  }

  CpuName cpu_name([[maybe_unused]] LabelId id) const noexcept override {
    if constexpr (KeepsTimeline<Recorder>) {
      const auto& names = recorder_.timeline().names();
      return {names.kind_of(id), names.spans[id]};
    }
    return {};
  }

  std::string_view thread_name([[maybe_unused]] LabelId id) const noexcept override {
    if constexpr (KeepsTimeline<Recorder>) return recorder_.timeline().names().threads[id];
    return {};
  }

  Header text;
  // After a stop() from another thread, one more row may still arrive between the two passes.
  const std::uint64_t first_row;
  const std::uint64_t end_row;

 private:
  void decode(const FrameHeader& frame, const PackedSpan* spans, std::uint32_t weight,
              VisitCpuFrame visit) {
    cpu_rows_.clear();
    FrameDecoder decoder(frame);
    const auto add = [this](const CpuRow& row) { cpu_rows_.push_back(row); };
    for (std::uint32_t at = 0; at < frame.size; ++at) decoder.add(spans[at], add);
    visit({frame.serial, frame.start_ns, weight, cpu_rows_});
  }

  const Recorder& recorder_;
  const Rows& rows_;
  const Spans* spans_;
  std::span<const PackedSpan> copied_frames_;
  bool has_copy_ = false;
  std::vector<CpuRow> cpu_rows_;
};

template <class Recorder>
auto source_of(const Recorder& recorder) {
  if constexpr (KeepsSpans<Recorder>) {
    return MemorySource(recorder, recorder.rows(), &recorder.gpu());
  } else {
    return MemorySource(recorder, recorder.rows(), static_cast<const void*>(nullptr));
  }
}

template <class Store, class Rows>
void warn_of_overwritten_spans(Header& header, const Store& spans, const Rows& rows,
                               std::uint64_t first_row, std::uint64_t end_row) {
  const std::uint32_t* const newest = spans.overwritten_up_to();
  if (newest == nullptr) return;
  const std::uint64_t serial = serial_near(*newest, rows[end_row - 1].serial);
  std::uint64_t row = first_row;
  while (row < end_row && rows[row].serial <= serial) ++row;
  if (row == first_row) return;
  header.warn("the oldest frames' GPU passes were overwritten, up to frame ", row - first_row - 1,
              ": give gpu::Spans more room");
}

}  // namespace frameledger::detail
