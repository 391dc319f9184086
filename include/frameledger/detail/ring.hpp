// Fixed storage for one writer and at most one reader on another thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "frameledger/detail/platform.hpp"

namespace frameledger::detail {

/// Items are numbered from 0 for ever. Those from begin() to end() are unread.
template <class T, std::size_t Capacity>
class Ring {
 public:
  static_assert(Capacity > 0);

  void clear() noexcept {
    next_ = 0;
    begin_.release(0);
    end_.release(0);
  }

  std::uint64_t begin() const noexcept { return begin_.acquire(); }
  std::uint64_t end() const noexcept { return end_.acquire(); }
  const T& operator[](std::uint64_t number) const noexcept { return items_[number % length]; }

  /// For the writer: the oldest item that is still there, read or not.
  std::uint64_t oldest() const noexcept { return end() - smaller<std::uint64_t>(end(), Capacity); }

  /// For the writer. With `overwrite` there must be no reader, and the oldest items make way.
  bool make_room(std::size_t count, bool overwrite) noexcept {
    const std::uint64_t new_end = end_.load() + count;
    if (new_end - begin() <= Capacity) {
      return true;
    }
    if (!overwrite || count > Capacity) return false;
    begin_.store(new_end - Capacity);
    return true;
  }

  /// A spare item, so the writer may fill it before it knows whether there is room.
  T& next() noexcept { return items_[next_]; }
  /// How many items from next() on are adjacent in memory.
  std::size_t adjacent() const noexcept { return length - next_; }
  /// Moves next() past `count` filled items, at most adjacent().
  void step(std::size_t count) noexcept { next_ = count == adjacent() ? 0 : next_ + count; }
  /// Shows the reader `count` items that were stepped over.
  void publish(std::size_t count) noexcept { end_.release(end_.load() + count); }

  /// For the writer, once it has made room.
  void push(const T& item) noexcept {
    next() = item;
    step(1);
    publish(1);
  }

  /// For the writer, once it has made room: steps over copies of `items`.
  void write(const T* items, std::size_t count) noexcept {
    for (std::size_t piece = 0; count != 0; items += piece, count -= piece) {
      piece = smaller(count, adjacent());
      std::memcpy(&next(), items, piece * sizeof(T));
      step(piece);
    }
  }

  /// For a writer that has no reader: changes an item, or takes back those from `number` on.
  T& at(std::uint64_t number) noexcept { return items_[number % length]; }
  void truncate(std::uint64_t number) noexcept {
    next_ = static_cast<std::size_t>(number % length);
    end_.release(number);
  }

  /// For the reader: frees all items before `number`.
  void consume_until(std::uint64_t number) noexcept { begin_.release(number); }

 private:
  static constexpr std::size_t length = Capacity + 1;

  std::size_t next_;
  Shared<std::uint64_t> end_;
  Shared<std::uint64_t> begin_;
  T items_[length];
};

}  // namespace frameledger::detail
