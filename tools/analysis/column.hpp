// One value for each frame or sample.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <frameledger/detail/platform.hpp>
#include <memory>
#include <memory_resource>
#include <vector>

namespace frameledger::analysis {

/// What a cell holds when its value is unknown.
inline constexpr std::int64_t absent = -1;

/// Eight bytes, the first of them lowest.
inline std::uint64_t load_word(const char* bytes) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Integers that take only as many bits as they differ from their neighbours by: about 20 for a
/// time, and none for a constant. Nearly all the memory of a capture is in these. A copy shares it.
class Column {
 public:
  std::size_t size() const { return blocks_.size() * block_rows + open_.size(); }
  bool empty() const { return size() == 0; }

  std::int64_t operator[](std::size_t row) const {
    const std::size_t block = row / block_rows;
    return block < blocks_.size() ? blocks_[block][row % block_rows] : open_[row % block_rows];
  }

  FRAMELEDGER_INLINE void push_back(std::int64_t value) {
    open_.push_back(value);
    if (open_.size() == block_rows) pack_open_block();
  }

  /// Does nothing to an empty column.
  void drop_first(std::size_t count);

  /// What is known of some neighbouring rows without reading them, absent ones included.
  struct Digest {
    std::int64_t least = 0;
    std::int64_t most = 0;
    double sum = 0;
  };
  static constexpr std::size_t block_rows = 256;

  /// Calls `visit(value)` for rows [first, last), absent ones included. But a whole block of rows
  /// is passed over if `take(digest)` returns true.
  template <class Visit, class Take>
  void for_each(std::size_t first, std::size_t last, Visit visit, Take take) const {
    const std::size_t packed_last = std::min(last, blocks_.size() * block_rows);
    while (first < packed_last) {
      const Block block = blocks_[first / block_rows];
      const std::size_t from = first % block_rows;
      const std::size_t to = std::min(block_rows, from + (packed_last - first));
      first += to - from;
      if (to - from == block_rows && take(block.digest)) continue;
      for (std::size_t place = from; place < to; ++place) visit(block[place]);
    }
    for (; first < last; ++first) visit(open_[first % block_rows]);
  }
  template <class Visit>
  void for_each(std::size_t first, std::size_t last, Visit visit) const {
    for_each(first, last, visit, [](const Digest& /*digest*/) { return false; });
  }
  template <class Visit>
  void for_each(Visit visit) const {
    for_each(0, size(), visit);
  }

 private:
  /// Each value less the least of them, in `width` bits.
  struct Block {
    const char* bits = nullptr;
    std::size_t width = 0;
    std::uint64_t mask = 0;
    Digest digest;

    std::int64_t operator[](std::size_t place) const {
      const std::size_t bit = place * width;
      const std::uint64_t offset = load_word(bits + bit / 8) >> (bit % 8) & mask;
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(digest.least) + offset);
    }
  };

  void pack_open_block();

  std::vector<Block> blocks_;
  std::vector<std::int64_t> open_;
  /// Keeps a column's blocks side by side, and grows without moving them.
  std::shared_ptr<std::pmr::monotonic_buffer_resource> memory_;
};

/// Rows [first, last).
struct Rows {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t size() const { return last - first; }
};

}  // namespace frameledger::analysis
