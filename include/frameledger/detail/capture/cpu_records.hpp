// A timeline's frames in a partial file. docs/capture-format.md describes the records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "frameledger/detail/capture/chunks.hpp"
#include "frameledger/detail/capture/source.hpp"

namespace frameledger::detail {

/// Takes one frame's PackedSpans, and calls `put(kind, {numbers...})` for each record.
template <class Put>
class CpuFrameWriter {
 public:
  CpuFrameWriter(const FrameHeader& header, std::uint32_t weight, Put put)
      : decoder_(header), put_(put) {
    put_(Record::cpu_frame, {header.serial, header.start_ns, weight});
  }

  void add(const PackedSpan& span) {
    decoder_.add(span, [this](const CpuRow& row) {
      // Offsets are written as differences, which are short. They grow within a thread.
      if (row.thread != thread_ || row.offset_ns < offset_ns_) {
        put_(Record::cpu_thread, {row.thread});
        thread_ = row.thread;
        offset_ns_ = 0;
      }
      put_(Record::cpu_span, {row.name, std::uint64_t{row.depth} << 2U | row.cut,
                              row.offset_ns - offset_ns_, row.duration_ns});
      offset_ns_ = row.offset_ns;
    });
  }

  void finish() { put_(Record::cpu_frame_end, {}); }

 private:
  FrameDecoder decoder_;
  Put put_;
  ThreadKey thread_ = 0;
  std::uint64_t offset_ns_ = 0;
};

/// A frame may lie in several chunks. One whose start or end is missing is left out.
class CpuFrameReader {
 public:
  static bool reads(Record kind) noexcept {
    return kind >= Record::cpu_frame && kind <= Record::cpu_frame_end;
  }

  void restart() noexcept { in_frame_ = false; }

  /// Gives the frame that this record ends, or null.
  const CpuFrame* read(Record kind, ChunkReader& in) {
    if (kind == Record::cpu_span) {
      read_span(in);
    } else if (kind == Record::cpu_thread) {
      row_ = {};
      row_.thread = in.number(thread_key(~0U, 0xFFFF));
    } else if (kind == Record::cpu_frame) {
      frame_ = {in.number(), in.number(), static_cast<std::uint32_t>(in.number(~0U)), {}};
      row_ = {};
      rows_.clear();
      in_frame_ = true;
    } else if (in_frame_) {
      in_frame_ = false;
      frame_.rows = rows_;
      return &frame_;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t most_rows = 0x10000;

  void read_span(ChunkReader& in) {
    row_.name = static_cast<LabelId>(in.number(name_mask));
    const std::uint64_t place = in.number(4 * max_span_depth + 3);
    row_.depth = static_cast<std::uint8_t>(place >> 2U);
    row_.cut = place & 3U;
    row_.offset_ns += in.number();
    row_.duration_ns = in.number();
    if (!in_frame_) return;
    if (rows_.size() == most_rows) in.fail();
    rows_.push_back(row_);
  }

  bool in_frame_ = false;
  CpuFrame frame_{};
  CpuRow row_{};
  std::vector<CpuRow> rows_;
};

}  // namespace frameledger::detail
