// Writes a JSON document whose longest lists are never in memory as a whole.
#pragma once

#include <functional>

#include "analysis/callbacks.hpp"
#include "analysis/write/json_object.hpp"

namespace frameledger::analysis {

class JsonOutput {
 public:
  using Add = std::function<void(const Json&)>;
  using MakeItems = std::function<void(const Add&)>;

  explicit JsonOutput(const Sink& put) : put_(put) {}

  /// Stands for a list as the member of an object. Its items are made as it is written.
  Json long_list(MakeItems make_items);
  void write(const Json& document);

 private:
  /// `new_line` ends in the value's indentation.
  void write(const Json& value, const std::string& new_line);
  /// The same for a value with no long list in it.
  void append(const Json& value, const std::string& new_line);

  const Sink& put_;
  std::vector<MakeItems> lists_;
  std::string text_;
};

}  // namespace frameledger::analysis
