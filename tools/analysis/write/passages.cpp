#include "analysis/write/passages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace frameledger::analysis {
namespace {

/// For each line of each passage.
using Choice = std::vector<std::vector<bool>>;

Fitted split(const std::vector<Passage>& passages, const Choice& choice) {
  Fitted fitted;
  for (std::size_t at = 0; at < passages.size(); ++at) {
    const auto& [heading, lines, answer] = passages[at];
    Passage& shown = fitted.shown.emplace_back(Passage{heading, {}, answer});
    Passage& left_out = fitted.left_out.emplace_back(Passage{heading});
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const bool is_shown = choice[at][i];
      std::vector<Passage::Line>& part = is_shown ? shown.lines : left_out.lines;
      if (lines[i].runs_on && !part.empty()) {
        part.back().text += " " + lines[i].text;
      } else {
        part.push_back(lines[i]);
      }
      const bool goes_on =
          i + 1 < lines.size() && lines[i + 1].is_next && choice[at][i + 1] == is_shown;
      if (!goes_on && !lines[i].more.empty()) part.push_back({lines[i].more});
    }
  }
  return fitted;
}

}  // namespace

void Passage::add(const List& list, std::span<const std::string> texts, std::size_t count) {
  count = std::max(count, texts.size());
  for (std::size_t i = 0; i < std::min(list.most, texts.size()); ++i) {
    const std::size_t more = count - i - 1;
    lines.push_back({.text = texts[i],
                     .weight = list.weights[std::min(i, list.weights.size() - 1)],
                     .tone = list.tone,
                     .is_next = i > 0,
                     .more = more == 0 ? ""
                                       : fmt::format("And {} more {}.", more,
                                                     more == 1 ? list.one : list.many)});
  }
}

Fitted fit(const std::vector<Passage>& passages, std::size_t room,
           const std::function<std::size_t(const std::vector<Passage>&)>& height) {
  Choice choice;
  std::vector<std::tuple<Weight, std::size_t, std::size_t>> order;
  for (const Passage& passage : passages) {
    for (std::size_t i = 0; i < passage.lines.size(); ++i)
      order.emplace_back(passage.lines[i].weight, choice.size(), i);
    choice.emplace_back(passage.lines.size());
  }
  std::sort(order.begin(), order.end());
  std::size_t taken = 0;
  for (const auto& [weight, at, i] : order) {
    if (passages[at].lines[i].is_next && !choice[at][i - 1]) continue;
    choice[at][i] = true;
    const std::size_t needed = height(split(passages, choice).shown);
    if (weight == Weight::answer || needed <= std::max(room, taken)) {
      taken = needed;
    } else {
      // No lighter line may take the room that this one could not have.
      choice[at][i] = false;
      room = 0;
    }
  }
  return split(passages, choice);
}

std::vector<std::string> one_of_each_kind(const std::vector<std::string>& warnings) {
  std::vector<std::string> firsts;
  std::map<std::string, std::pair<std::size_t, std::size_t>> kinds;
  for (const std::string& warning : warnings) {
    const std::size_t colon = warning.find(": ");
    std::string kind = warning.substr(colon == std::string::npos ? 0 : colon);
    std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
    const auto [entry, is_new] = kinds.try_emplace(std::move(kind), firsts.size(), 0);
    if (is_new) {
      firsts.push_back(warning);
    } else {
      ++entry->second.second;
    }
  }
  for (const auto& entry : kinds) {
    const auto [place, others] = entry.second;
    if (others > 0) firsts[place] += fmt::format(" (and {} like it)", others);
  }
  return firsts;
}

}  // namespace frameledger::analysis
