// Numbers for the names in a table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace frameledger::analysis {

/// A number as a key, or as the start of one.
template <class Number>
std::string_view bytes_of(const Number& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// Numbers keys from 0, as they first appear.
class Numbering {
 public:
  /// The key's number, and whether it is new.
  std::pair<std::uint32_t, bool> number_of(std::string_view key) {
    // A frame mostly repeats the order of the one before, and in a large table a search is slow.
    if (next_ < numbers_.size() && key_at(next_) == key) return {next_++, false};
    sought_ = key;
    const auto [place, is_new] = numbers_.try_emplace(sought_, std::uint32_t(numbers_.size()));
    if (is_new) starts_.push_back(keys_.append(key).size());
    next_ = place->second + 1;
    return {place->second, is_new};
  }

 private:
  std::string_view key_at(std::uint32_t number) const {
    return {keys_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }

  std::string keys_;                       ///< All of them, in order.
  std::vector<std::size_t> starts_ = {0};  ///< In `keys_`, and then its end.
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::string sought_;  ///< Kept for its memory.
  std::uint32_t next_ = 0;
};

}  // namespace frameledger::analysis
