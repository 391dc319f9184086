// The CPU table of a capture, as text. docs/capture-format.md describes its columns.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "frameledger/detail/capture/source.hpp"

namespace frameledger::detail {

/// Numbers threads as they are first met.
class ThreadNumbers {
 public:
  std::uint32_t number_of(ThreadKey key) {
    if (key == last_key_ && !keys_.empty()) return last_number_;
    last_key_ = key;
    // The format has only so many numbers. Later threads share one for each name.
    if (keys_.size() >= most_with_ids && bucket_of(key) == 0) key = without_id(key);
    std::uint16_t& bucket = bucket_of(key);
    if (bucket == 0 && keys_.size() < most) {
      keys_.push_back(key);
      bucket = static_cast<std::uint16_t>(keys_.size());
    }
    return last_number_ = larger<std::uint32_t>(bucket, 1) - 1;
  }

  const std::vector<ThreadKey>& keys() const noexcept { return keys_; }

  /// Scopes of fibers overlap, so they are spread over lanes, each of which passes for a thread.
  static ThreadKey lane(std::size_t index) noexcept {
    return ThreadKey{index} << 48U | fiber_thread;
  }

 private:
  static constexpr std::size_t most = 65000;
  static constexpr std::size_t most_with_ids = 50000;

  static ThreadKey without_id(ThreadKey key) noexcept { return key & ~thread_key(~0U, 0); }

  std::uint16_t& bucket_of(ThreadKey key) {
    buckets_.resize(1U << 17U);
    auto at = static_cast<std::size_t>(key * 0x9E3779B97F4A7C15U >> 47U);
    while (buckets_[at] != 0 && keys_[buckets_[at] - 1U] != key) at = (at + 1) % buckets_.size();
    return buckets_[at];
  }

  std::vector<ThreadKey> keys_;
  std::vector<std::uint16_t> buckets_;  // a number plus 1
  ThreadKey last_key_ = 0;
  std::uint32_t last_number_ = 0;
};

/// Every frame is shown to survey() before any is put.
class CpuTable {
 public:
  static constexpr std::string_view heading =
      "frame\tthread\tdepth\tkind\tlabel\tstart_ns\tduration_ns\tcut\tweight\n";

  explicit CpuTable(const CaptureSource& source) : source_(source) {}

  void survey(const CpuFrame& frame) {
    for (const CpuRow& row : in_lanes(frame.rows)) threads_.number_of(row.thread);
    rows_ += frame.rows.size();
  }
  std::uint64_t rows() const noexcept { return rows_; }

  void put_thread_notes(Text& out) const {
    std::uint64_t number = 0;
    for (const ThreadKey key : threads_.keys()) {
      out.append(std::string_view("# thread_"));
      put_number(out, number++);
      out.push_back(':');
      put_counter(out, "tid", id_in(key));
      const std::string_view name = source_.thread_name(name_in(key));
      out.append(std::string_view(" name="));
      put_escaped(out, name.empty() ? "unnamed" : name);
      out.push_back('\n');
    }
  }

  /// `origin_ns` is where row 0 starts.
  void put_frame(Text& out, const CpuFrame& frame, std::uint64_t number, std::uint64_t origin_ns) {
    for (const CpuRow& row : in_lanes(frame.rows)) {
      put_number(out, number);
      put_cell(out, threads_.number_of(row.thread));
      put_cell(out, row.depth);
      out.append(row.depth == 0 ? "\tframe\tframe" : name_cells(row.name));
      put_cell(out, frame.start_ns - origin_ns + row.offset_ns);
      put_cell(out, row.duration_ns);
      put_cell(out, row.cut);
      row.depth == 0 ? put_cell(out, frame.weight) : out.append(std::string_view("\tNA"));
      out.push_back('\n');
    }
  }

 private:
  std::string_view name_cells(LabelId id) {
    if (id >= name_cells_.size()) name_cells_.resize(id + 1U);
    std::string& cells = name_cells_[id];
    if (!cells.empty()) return cells;
    const CpuName name = source_.cpu_name(id);
    ((cells = "\t") += name_of(name.kind)) += '\t';
    escape(name.text.empty() ? "(unnamed)" : name.text,
           [&cells](std::string_view piece) { cells += piece; });
    return cells;
  }

  /// The rows of fibers come last in a frame.
  std::span<const CpuRow> in_lanes(std::span<const CpuRow> rows) {
    std::size_t first = rows.size();
    while (first != 0 && rows[first - 1].thread == fiber_thread) --first;
    if (rows.size() - first < 2) return rows;
    laned_.assign(rows.begin(), rows.end());
    const std::span<CpuRow> moved = std::span(laned_).subspan(first);
    sort(moved);
    std::vector<std::uint64_t> free_from_ns;
    for (CpuRow& row : moved) {
      constexpr std::size_t most_lanes = 4096;
      std::size_t lane = 0;
      while (lane < free_from_ns.size() && free_from_ns[lane] > row.offset_ns) ++lane;
      lane = smaller(lane, most_lanes);
      if (lane == free_from_ns.size()) free_from_ns.push_back(0);
      free_from_ns[lane] = row.offset_ns + row.duration_ns;
      row.thread = ThreadNumbers::lane(lane);
    }
    sort(moved);
    return laned_;
  }

  /// Not std::sort, which every host would have to compile.
  static void sort(std::span<CpuRow> rows) {
    std::qsort(rows.data(), rows.size(), sizeof(CpuRow), [](const void* left, const void* right) {
      const CpuRow& a = *static_cast<const CpuRow*>(left);
      const CpuRow& b = *static_cast<const CpuRow*>(right);
      if (a.thread != b.thread) return a.thread < b.thread ? -1 : 1;
      return a.offset_ns < b.offset_ns ? -1 : a.offset_ns > b.offset_ns ? 1 : 0;
    });
  }

  const CaptureSource& source_;
  ThreadNumbers threads_;
  std::vector<std::string> name_cells_;
  std::vector<CpuRow> laned_;
  std::uint64_t rows_ = 0;
};

}  // namespace frameledger::detail
