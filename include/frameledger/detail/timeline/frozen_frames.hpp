// Copies of kept frames, for a thread that writes them while the recorder goes on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "frameledger/detail/capture/detail_policy.hpp"
#include "frameledger/detail/timeline/frame_store.hpp"

namespace frameledger::detail {

/// Hands the frames from `first` to `last` to `put(spans, count)`, each header before its spans.
template <class Keeper, class Put>
void copy_frames(const Keeper& keeper, const DetailPolicy<>& policy, std::uint64_t first,
                 std::uint64_t last, Put&& put) {
  keeper.for_each_kept(policy, first, last, [&](const auto& frame, std::uint32_t weight) {
    FrameHeader header = frame.header;
    header.weight = weight;
    PackedSpan pieces[header_size];
    std::memcpy(pieces, &header, sizeof header);
    put(pieces, header_size);
    keeper.store().for_each_piece(frame, put);
  });
}

/// The frames around a flight recorder's trigger.
template <std::size_t Capacity>
class FrozenFrames {
 public:
  template <class Keeper>
  void freeze(const Keeper& keeper, std::uint64_t first, std::uint64_t last,
              std::uint64_t trigger) noexcept {
    DetailPolicy<> policy = keeper.policy();
    policy.forget_before(first);
    policy.note_slow(trigger, ~std::uint64_t{0});
    // A frame takes a block of the store at least, and its header a fifth of that.
    policy.fit(Capacity / 5 * 4, [&] { return keeper.measure(policy, first, last); });
    size_ = 0;
    copy_frames(keeper, policy, first, last, [this](const PackedSpan* spans, std::size_t count) {
      std::memcpy(spans_ + size_, spans, count * sizeof(PackedSpan));
      size_ += count;
    });
  }

  std::span<const PackedSpan> frames() const noexcept { return {spans_, size_}; }

 private:
  std::size_t size_;
  PackedSpan spans_[Capacity];
};

}  // namespace frameledger::detail
