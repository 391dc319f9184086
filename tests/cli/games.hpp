// Captures of a small game, and folders of them.
#pragma once

#include "analysis/said.hpp"
#include "analysis/timeline_text.hpp"
#include "workspace.hpp"

inline std::size_t lines_in(const std::string& text) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

/// Frames of 10 ms, in which a scope may stall.
struct Game {
  struct Stall {
    std::string name;
    double ms = 0;
  };
  std::map<std::size_t, Stall> stalls = {};
  std::vector<std::string> notes = {};

  /// In `count` frames, the first of which is `first`.
  Game& stall(const Stall& stall, std::size_t first, std::size_t count = 1, std::size_t step = 1) {
    for (std::size_t i = 0; i < count; ++i) stalls[first + i * step] = stall;
    return *this;
  }

  std::string text() const {
    TimelineText text;
    text.rows.notes.insert(text.rows.notes.end(), notes.begin(), notes.end());
    for (std::size_t row = 0; row < 1000; ++row) {
      const Stall stall = stalls.contains(row) ? stalls.at(row) : Stall();
      std::vector<TestScope> scopes = {{"update", 0, 10}};
      if (stall.ms > 0) scopes.push_back({stall.name, 10, stall.ms});
      text.add({.prepare = 10 + stall.ms, .gpu = 2, .spans = {{"sky", 1}}}, scopes);
    }
    return text.text();
  }
};

inline void add_runs(const Workspace& here, const std::string& folder,
                     const std::vector<std::string>& runs) {
  std::filesystem::create_directory(here / folder);
  for (std::size_t i = 0; i < runs.size(); ++i)
    write_file(here / fmt::format("{}/{}.tsv", folder, i + 1), runs[i]);
}
