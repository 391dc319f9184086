// Writes a JSON document whose longest lists are never in memory as a whole.
#pragma once

#include <functional>

#include "analysis/callbacks.hpp"
#include "analysis/write/json_object.hpp"

namespace frameledger::analysis {

class JsonOutput {
 public:
  using Add = std::function<void(Json)>;
  using MakeItems = std::function<void(const Add&)>;

  explicit JsonOutput(const Sink& put) : put_(put) {}

  /// Stands for a list as the member of an object. Its items are made as it is written.
  Json long_list(MakeItems make_items);
  /// For the member `path` of an item. It has the memory of the last item's, which is much alike.
  Json path(const std::vector<std::string_view>& names);
  void write(const Json& document);

 private:
  /// `new_line` ends in the value's indentation.
  void write(const Json& value, const std::string& new_line);
  /// The same for a value with no long list in it.
  void append(const Json& value, const std::string& new_line);

  const Sink& put_;
  std::vector<MakeItems> lists_;
  std::string text_;
  Json last_path_ = Json::array();
};

}  // namespace frameledger::analysis
