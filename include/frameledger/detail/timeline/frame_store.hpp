// Where the frames that keep their detail are kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/detail/timeline/frame.hpp"

namespace frameledger::detail {

/// Frames in no order, each in a chain of small blocks. So letting one go moves no spans, and takes
/// the same time whatever its size.
template <std::size_t Capacity>
class FrameStore {
  static constexpr std::uint32_t block_size = 16;
  static constexpr std::uint32_t block_count = Capacity / block_size;

 public:
  struct Frame {
    FrameHeader header;
    std::uint32_t first_block;
    std::uint32_t last_block;
    bool was_streamed;
  };

  static constexpr std::uint64_t room = std::uint64_t{block_count} * block_size;

  /// What a frame takes of that room.
  static constexpr std::uint32_t room_for(const FrameHeader& header) noexcept {
    return (header.size + block_size - 1) / block_size * block_size;
  }

  void clear() noexcept { count_ = used_blocks_ = touched_blocks_ = 0; }
  std::uint32_t count() const noexcept { return count_; }
  std::uint64_t used() const noexcept { return std::uint64_t{used_blocks_} * block_size; }
  Frame& operator[](std::uint32_t at) noexcept { return frames_[at]; }
  const Frame& operator[](std::uint32_t at) const noexcept { return frames_[at]; }

  bool has_room_for(const FrameHeader& header) const noexcept {
    return used() + room_for(header) <= room;
  }

  /// It must have room, and a span at least.
  void add(const FrameHeader& header, const PackedSpan* spans, bool was_streamed) noexcept {
    Frame& frame = frames_[count_++] = {header, 0, 0, was_streamed};
    for (std::uint32_t at = 0; at < header.size; at += block_size) {
      const std::uint32_t block = take_block();
      (at == 0 ? frame.first_block : next_[frame.last_block]) = block;
      frame.last_block = block;
      std::memcpy(blocks_[block], spans + at, sizeof blocks_[block]);
    }
    prefetch_next_block();
  }

  /// For a frame that is there. It is quick for a recent one.
  Frame& find(std::uint64_t serial) noexcept {
    std::uint32_t at = count_ - 1;
    while (frames_[at].header.serial != serial) --at;
    return frames_[at];
  }

  /// The last frame takes its place.
  void remove(std::uint32_t at) noexcept {
    const Frame& frame = frames_[at];
    (has_free_blocks() ? next_[last_free_] : first_free_) = frame.first_block;
    last_free_ = frame.last_block;
    used_blocks_ -= room_for(frame.header) / block_size;
    frames_[at] = frames_[--count_];
  }

  /// Calls `visit(spans, count)` for each piece of the frame.
  template <class Visit>
  void for_each_piece(const Frame& frame, Visit&& visit) const {
    std::uint32_t block = frame.first_block;
    for (std::uint32_t at = 0; at < frame.header.size; at += block_size, block = next_[block]) {
      visit(blocks_[block], smaller(block_size, frame.header.size - at));
    }
  }

 private:
  /// Of those that were used before. They are taken again in the order in which they were freed.
  bool has_free_blocks() const noexcept { return used_blocks_ != touched_blocks_; }

  /// Freed blocks lie anywhere, and a copy to one that is not in the cache holds up all later
  /// stores.
  FRAMELEDGER_INLINE void prefetch_next_block() const noexcept {
    if (!has_free_blocks()) return;
    prefetch(&next_[first_free_]);
    for (std::uint32_t at = 0; at < block_size; at += 4) prefetch(&blocks_[first_free_][at]);
  }

  std::uint32_t take_block() noexcept {
    if (used_blocks_++ == touched_blocks_) return touched_blocks_++;
    const std::uint32_t block = first_free_;
    first_free_ = next_[block];
    return block;
  }

  std::uint32_t count_;
  std::uint32_t used_blocks_;
  std::uint32_t touched_blocks_;
  std::uint32_t first_free_;
  std::uint32_t last_free_;
  std::uint32_t next_[block_count];
  alignas(64) Frame frames_[block_count];
  alignas(64) PackedSpan blocks_[block_count][block_size];
};

/// Frames one after another, each header before its spans.
inline constexpr std::size_t header_size = sizeof(FrameHeader) / sizeof(PackedSpan);
static_assert(sizeof(FrameHeader) % sizeof(PackedSpan) == 0);

}  // namespace frameledger::detail
