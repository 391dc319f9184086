#include "analysis/column.hpp"

#include <utility>

namespace frameledger::analysis {

void Column::drop_first(std::size_t count) {
  Column rest;
  for_each(count, size(), [&rest](std::int64_t value) { rest.push_back(value); });
  *this = std::move(rest);
}

void Column::pack_open_block() {
  Digest digest{open_.front(), open_.front()};
  for (const std::int64_t value : open_) {
    digest.least = std::min(digest.least, value);
    digest.most = std::max(digest.most, value);
    digest.sum += static_cast<double>(value);
  }
  const auto least = static_cast<std::uint64_t>(digest.least);
  Block block{.digest = digest};
  block.width = std::bit_width(static_cast<std::uint64_t>(digest.most) - least);
  // One load must hold a value, whichever bit of a byte it starts at.
  if (block.width > 56) block.width = 64;
  block.mask = block.width == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << block.width) - 1;

  if (!memory_) memory_ = std::make_shared<std::pmr::monotonic_buffer_resource>();
  std::uint64_t word = 0;
  auto* at = static_cast<char*>(memory_->allocate(block_rows * block.width / 8 + sizeof word, 1));
  block.bits = at;
  blocks_.push_back(block);
  std::size_t used = 0;
  for (const std::int64_t value : open_) {
    word |= (static_cast<std::uint64_t>(value) - least) << used;
    std::memcpy(at, &word, sizeof word);
    used += block.width;
    at += used / 8;
    word = block.width == 64 ? 0 : word >> (used / 8 * 8);
    used %= 8;
  }
  open_.clear();
}

}  // namespace frameledger::analysis
