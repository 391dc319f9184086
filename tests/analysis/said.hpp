// What the tool says about a capture that was made to order.
#pragma once

#include <nlohmann/json.hpp>
#include <random>

#include "capture_text.hpp"
#include "full_text.hpp"
#include "json_text.hpp"
#include "support/catch.hpp"

/// On one line, so that a test need not know where lines are broken.
inline std::string unwrapped(const std::string& text) { return replaced(text, "\n  ", " "); }

struct Said {
  nlohmann::json json;
  std::string text;

  template <class Text>
  explicit Said(const Text& source, std::optional<double> refresh_hz = std::nullopt) {
    using namespace frameledger::analysis;
    const Capture capture = source.read();
    const Summary summary = summarize(capture, refresh_hz);
    json = nlohmann::json::parse(to_json(summary));
    text = unwrapped(full_text(summary));
    UNSCOPED_INFO(reason());
  }

  double at(const char* pointer) const { return json.at(nlohmann::json::json_pointer(pointer)); }
  bool has(const char* pointer) const {
    return json.contains(nlohmann::json::json_pointer(pointer));
  }
  std::string limit() const { return json.at("verdict").at("limited_by"); }
  std::string reason() const { return json.at("verdict").at("reason"); }
};

template <class Text>
frameledger::analysis::BudgetResult budget_on(const Text& source, const char* budget) {
  using namespace frameledger::analysis;
  const Capture capture = source.read();
  return check_budgets(summarize(capture), {parse_budget(budget)}).at(0);
}

/// Even noise from -1 to 1, the same with every standard library.
class Jitter {
 public:
  explicit Jitter(unsigned seed = 1) : bits_(seed) {}
  double operator()() { return static_cast<double>(bits_() % 2001) / 1000 - 1; }

 private:
  std::mt19937 bits_;
};
