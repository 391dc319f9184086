// Text about GPU passes, for an overlay or a log. It allocates nothing.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "frameledger/escape.hpp"
#include "frameledger/labels.hpp"

namespace frameledger {

inline constexpr std::size_t hud_passes = 6;
/// A buffer of this size always holds the whole text.
inline constexpr std::size_t hud_buffer_size = 8 + hud_passes * (4 * max_label_bytes + 24);

struct HudText {
  std::string_view text;  ///< in the caller's buffer, and followed by a NUL
  std::size_t needed;     ///< the buffer size that the whole text takes, with its NUL
  bool truncated;         ///< lines that did not fit were left out whole
};

namespace detail {
template <class Source>
concept HasPasses = requires(const Source& source, void (&visit)(std::string_view, std::uint64_t)) {
  source.for_each_pass(visit);
};
}  // namespace detail

/// `PASSES`, then the six longest passes, one a line. Empty if no pass took any time. `source` is a
/// GPU timer, or anything else with for_each_pass(visit(label, ns)).
template <class Source>
HudText hud_text(std::span<char> buffer, const Source& source) {
  static_assert(detail::HasPasses<Source>,
                "give hud_text a GPU timer, or frameledger::LivePassView(recorder)");
  struct Line {
    std::string_view label;
    std::uint64_t ns;
  };
  Line longest[hud_passes + 1] = {};
  source.for_each_pass([&longest](std::string_view label, std::uint64_t ns) {
    std::size_t at = hud_passes;
    for (; at > 0 && longest[at - 1].ns < ns; --at) longest[at] = longest[at - 1];
    longest[at] = {label, ns};
  });

  fmt::basic_memory_buffer<char, hud_buffer_size> whole;
  const auto put = [&whole](std::string_view piece) { whole.append(piece); };
  for (std::size_t at = 0; at < hud_passes && longest[at].ns != 0; ++at) {
    if (at == 0) put("PASSES\n");
    escape(longest[at].label, put, false);
    const std::uint64_t us = longest[at].ns / 1000 + (longest[at].ns % 1000 >= 500 ? 1 : 0);
    if (us >= 1000) {
      fmt::format_to(fmt::appender(whole), " {:.1f} ms\n",
                     static_cast<double>(longest[at].ns) / 1e6);
    } else if (us != 0) {
      fmt::format_to(fmt::appender(whole), " {} us\n", us);
    } else {
      put(" <1 us\n");
    }
  }

  const std::size_t needed = whole.size() + 1;
  if (buffer.empty()) return {{}, needed, whole.size() != 0};
  std::string_view fits = std::string_view(whole.data(), whole.size()).substr(0, buffer.size() - 1);
  fits = fits.substr(0, fits.rfind('\n') + 1);
  buffer[fits.copy(buffer.data(), fits.size())] = '\0';
  return {{buffer.data(), fits.size()}, needed, fits.size() < whole.size()};
}

}  // namespace frameledger
