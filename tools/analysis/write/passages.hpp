// Lines that are ranked, so that a screen or a comment with little room shows what matters most.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/write/tables.hpp"

namespace frameledger::analysis {

/// The weightiest first. An `answer` is shown whether it fits or not.
enum class Weight { answer, alarm, context, detail, further_detail, aside };

/// A few sentences under a heading.
struct Passage {
  struct Line {
    std::string text;
    Weight weight = Weight::answer;
    Tone tone = Tone::plain;
    bool runs_on = false;   ///< It goes on in the paragraph of the line before.
    bool is_next = false;   ///< In a list, so it is shown only if the line before is.
    std::string more = "";  ///< Follows it if its list is shown no further.
  };
  /// The lines of one kind.
  struct List {
    std::string_view one;  ///< "cause", for the line that counts those that are left out.
    std::string_view many;
    std::vector<Weight> weights;  ///< Of each line in turn. The last holds for the rest.
    Tone tone = Tone::plain;
    std::size_t most = 5;  ///< However much room there is.
  };
  std::string heading;  ///< May be empty.
  std::vector<Line> lines;
  std::string answer = "";  ///< Stands beside the heading.

  /// `texts` are the first of `count`, or else all.
  void add(const List& list, std::span<const std::string> texts, std::size_t count = 0);
};

/// Each of their lines is a whole paragraph.
struct Fitted {
  std::vector<Passage> shown;
  std::vector<Passage> left_out;
};
/// Shows the weightiest lines, for as long as their `height` is at most `room`.
Fitted fit(const std::vector<Passage>& passages, std::size_t room,
           const std::function<std::size_t(const std::vector<Passage>&)>& height);

/// Of warnings that start with the name of a run, the first of each kind, with the number of the
/// others. So what all runs say does not hide what one says.
std::vector<std::string> one_of_each_kind(const std::vector<std::string>& warnings);

}  // namespace frameledger::analysis
