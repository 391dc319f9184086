// The bytes of FILE.partial. docs/capture-format.md describes them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string_view>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/row.hpp"

namespace frameledger {

/// Where a capture that goes to `path` is streamed until it is finished.
inline std::filesystem::path partial_path(std::filesystem::path path) { return path += ".partial"; }

namespace detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view partial_magic = "frameledger partial 1\n";
inline constexpr std::size_t chunk_prefix_bytes = 8;  // the payload's size and checksum
inline constexpr std::size_t max_chunk_bytes = 65536;
inline constexpr std::size_t max_text_bytes = 32768;
inline constexpr std::size_t max_number_bytes = 10;
inline constexpr std::size_t max_named_columns = 1024;

/// A header record's last note has this start, if the recorder has anything to warn of.
inline constexpr std::string_view incidents_prefix = "# warning: ";

enum class Record : std::uint8_t {
  row = 1,
  span,
  label,
  column,
  note,
  header,
  end,
  parent,
  counted_span,  ///< a span with its number of runs
  cpu_name,
  thread_name,
  cpu_frame,
  cpu_thread,
  cpu_span,
  cpu_frame_end,
  pass_sampling,
};

/// Fills one chunk. The caller makes sure that each record fits.
class ChunkWriter {
 public:
  std::size_t room() const noexcept { return sizeof bytes_ - chunk_prefix_bytes - size_; }
  bool empty() const noexcept { return size_ == 0; }

  void begin(Record kind) noexcept { number(static_cast<std::uint64_t>(kind)); }

  FRAMELEDGER_INLINE void number(std::uint64_t value) noexcept {
    char* const payload = bytes_ + chunk_prefix_bytes;
    std::size_t size = size_;
    for (; value >= 0x80; value >>= 7U) payload[size++] = static_cast<char>(value | 0x80U);
    payload[size++] = static_cast<char>(value);
    size_ = size;
  }

  void text(std::string_view value) noexcept {
    number(value.size());
    size_ += value.copy(bytes_ + chunk_prefix_bytes + size_, value.size());
  }

  static constexpr std::size_t row_bytes(std::size_t named) noexcept {
    return (4 + column_count + named) * max_number_bytes;
  }
  void row(const Row& row, std::span<const std::uint64_t> named) noexcept {
    std::size_t cells = column_count;
    while (cells > 0 && row.*columns[cells - 1].cell == 0) --cells;
    while (!named.empty() && named.back() == 0) named = named.first(named.size() - 1);
    begin(Record::row);
    number(row.serial);
    number(cells);
    for (std::size_t column = 0; column < cells; ++column) number(row.*columns[column].cell);
    number(named.size());
    for (const std::uint64_t cell : named) number(cell);
  }

  static constexpr std::size_t span_bytes = 9 * max_number_bytes;
  void span(const Span& span, std::uint64_t serial) noexcept {
    begin(Record::counted_span);
    number(serial);
    number(span.queue);
    number(span.depth);
    number(span.label);
    number(static_cast<std::uint64_t>(span.start_ns));
    number(span.duration_ns);
    number(span.own_ns + 1);  // unknown becomes 0
    number(span.runs);
  }

  /// The finished chunk, valid until the next record begins.
  std::string_view take() noexcept {
    const std::uint32_t prefix[] = {static_cast<std::uint32_t>(size_),
                                    hash({bytes_ + chunk_prefix_bytes, size_})};
    std::memcpy(bytes_, prefix, sizeof prefix);
    size_ = 0;
    return {bytes_, chunk_prefix_bytes + prefix[0]};
  }

 private:
  std::size_t size_ = 0;
  char bytes_[chunk_prefix_bytes + max_chunk_bytes]{};
};

/// Reads one chunk's payload. After anything malformed, sound() is false and all reads give 0.
class ChunkReader {
 public:
  explicit ChunkReader(std::string_view payload) noexcept : rest_(payload) {}

  bool sound() const noexcept { return sound_; }
  bool at_end() const noexcept { return rest_.empty(); }

  FRAMELEDGER_INLINE std::uint64_t number(std::uint64_t highest = ~std::uint64_t{0}) noexcept {
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < max_number_bytes; ++at) {  // a fixed count, so it is unrolled
      if (at == rest_.size()) break;
      const auto byte = static_cast<unsigned char>(rest_[at]);
      value |= std::uint64_t{byte & 0x7FU} << (7 * at);
      if (byte >= 0x80) continue;
      rest_.remove_prefix(at + 1);
      return value <= highest ? value : fail();
    }
    return fail();
  }

  std::string_view text() noexcept {
    const auto size = static_cast<std::size_t>(number(max_text_bytes));
    if (size > rest_.size()) fail();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(value.size());
    return value;
  }

  /// Returns the named cells, which it puts into `named`.
  std::span<const std::uint64_t> row(Row& row, std::span<std::uint64_t> named) noexcept {
    row = {};
    row.serial = number();
    for (std::uint64_t column = 0, cells = number(column_count); column < cells; ++column) {
      row.*columns[column].cell = number();
    }
    named = named.first(static_cast<std::size_t>(number(named.size())));
    for (std::uint64_t& cell : named) cell = number();
    return named;
  }

  /// Returns the serial.
  std::uint64_t span(Record kind, Span& span) noexcept {
    const std::uint64_t serial = number();
    span.queue = number(0x7F) & 0x7FU;
    span.depth = static_cast<std::uint8_t>(number(0xFF));
    span.label = static_cast<LabelId>(number(0xFFFF));
    span.start_ns = static_cast<std::int64_t>(number());
    span.duration_ns = smaller(number(), Span::longest_ns) & Span::longest_ns;
    span.own_ns = number() - 1;
    if (kind == Record::counted_span) span.runs = number(0xFFFF) & 0xFFFFU;
    span.serial = static_cast<std::uint32_t>(serial);
    return serial;
  }

  std::uint64_t fail() noexcept {
    sound_ = false;
    rest_ = {};
    return 0;
  }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

}  // namespace detail
}  // namespace frameledger
