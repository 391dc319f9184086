#include "analysis/read/utf16.hpp"

#include <locale>
#include <utility>

#include "analysis/error.hpp"

namespace frameledger::analysis {

Utf16Text::Utf16Text(std::istream& input, std::string name)
    : input_(input), name_(std::move(name)), is_big_endian_(input.peek() == 0xFE) {}

Utf16Text::int_type Utf16Text::underflow() {
  constexpr std::size_t piece_units = 32'768;
  const std::size_t kept = units_.size();
  units_.resize(kept + piece_units);
  input_.read(reinterpret_cast<char*>(&units_[kept]), 2 * piece_units);
  if (input_.bad()) {
    throw Error(name_ + ": the file cannot be read any further. Check its disk, or copy it again.");
  }
  units_.resize(kept + static_cast<std::size_t>(input_.gcount()) / 2);
  for (std::size_t i = kept; is_big_endian_ && i < units_.size(); ++i) {
    units_[i] = static_cast<char16_t>(units_[i] << 8U | units_[i] >> 8U);
  }

  using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
  text_.resize(3 * units_.size());
  std::mbstate_t state{};
  const char16_t* units_end = nullptr;
  char8_t* text_end = nullptr;
  if (std::use_facet<Converter>(std::locale::classic())
          .out(state, units_.data(), units_.data() + units_.size(), units_end, text_.data(),
               text_.data() + text_.size(), text_end) == Converter::error) {
    throw Error(name_ + ": it starts as UTF-16, but is not valid UTF-16. Save it again as UTF-8.");
  }
  units_.erase(0, static_cast<std::size_t>(units_end - units_.data()));
  auto* const first = reinterpret_cast<char*>(text_.data());
  setg(first, first, reinterpret_cast<char*>(text_end));
  return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*first);
}

}  // namespace frameledger::analysis
