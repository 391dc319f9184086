#include "analysis/write/json_output.hpp"

#include <utility>

namespace frameledger::analysis {

// No other value of ours is binary.
Json JsonOutput::long_list(MakeItems make_items) {
  lists_.push_back(std::move(make_items));
  return Json::binary({}, static_cast<std::uint8_t>(lists_.size() - 1));
}

Json JsonOutput::path(const std::vector<std::string_view>& names) {
  Json path = std::exchange(last_path_, Json::array());
  auto& all = path.get_ref<Json::array_t&>();
  all.resize(names.size(), "");
  for (std::size_t i = 0; i < names.size(); ++i) all[i].get_ref<std::string&>() = names[i];
  return path;
}

void JsonOutput::write(const Json& document) {
  write(document, "\n");
  put_(text_ + '\n');
}

void JsonOutput::write(const Json& value, const std::string& new_line) {
  const std::string inner = new_line + "  ";
  if (value.is_binary()) {
    bool is_empty = true;
    text_ += '[';
    lists_[static_cast<std::size_t>(value.get_binary().subtype())]([&](Json item) {
      text_.append(std::exchange(is_empty, false) ? "" : ",") += inner;
      append(item, inner);
      if (item.contains("path")) last_path_ = std::move(item["path"]);
      constexpr std::size_t piece_bytes = std::size_t{1} << 16;
      if (text_.size() >= piece_bytes) put_(std::exchange(text_, {}));
    });
    text_.append(is_empty ? "" : new_line) += ']';
  } else if (value.is_object() && !value.empty()) {
    char before = '{';
    for (const auto& [key, member] : value.items()) {
      (text_ += std::exchange(before, ',')).append(inner).append(dump(key, -1)) += ": ";
      write(member, inner);
    }
    text_.append(new_line) += '}';
  } else {
    append(value, new_line);
  }
}

void JsonOutput::append(const Json& value, const std::string& new_line) {
  const std::string lines = dump(value, 2);
  std::size_t start = 0;
  for (std::size_t end = 0; (end = lines.find('\n', start)) != lines.npos; start = end + 1) {
    text_.append(lines, start, end - start) += new_line;
  }
  text_.append(lines, start);
}

}  // namespace frameledger::analysis
