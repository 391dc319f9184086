// Builds JSON whose members keep their order.
#pragma once

#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/statistics.hpp"

namespace frameledger::analysis {

using Json = nlohmann::ordered_json;

inline std::string dump(const Json& json, int indent) {
  // As ASCII, so that no control character of a name reaches a terminal.
  return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

/// Members are collected first, since adding one to an ordered object searches all the others.
class Object {
 public:
  Object& add(std::string_view key, Json value) {
    members_.emplace_back(key, std::move(value));
    return *this;
  }
  Object& add_known(std::string_view key, std::optional<double> value) {
    return value ? add(key, *value) : *this;
  }
  Object& add_ms(std::string_view key, std::optional<double> ns) {
    return ns ? add(key, to_ms(*ns)) : *this;
  }
  Object& add_times(const Statistics& times) {
    return add("samples", times.samples)
        .add("mean_ms", to_ms(times.mean))
        .add("p50_ms", to_ms(times.p50))
        .add("p99_ms", to_ms(times.p99))
        .add("max_ms", to_ms(times.max));
  }
  Object& add_times(std::string_view key, const std::optional<Statistics>& times) {
    return times ? add(key, Object().add_times(*times).take()) : *this;
  }
  Json take() {
    return Json::object_t(std::make_move_iterator(members_.begin()),
                          std::make_move_iterator(members_.end()));
  }

 private:
  std::vector<std::pair<std::string, Json>> members_;
};

template <class Items, class Convert>
Json list(const Items& items, Convert convert) {
  Json json = Json::array();
  for (const auto& item : items) json.push_back(convert(item));
  return json;
}

}  // namespace frameledger::analysis
