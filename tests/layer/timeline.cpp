// The layer's timed calls, in order.
#include "layer/harness.hpp"

TEST_CASE("a frame's timed calls are on its timeline in order, by their functions' names") {
  const Workplace place;
  place.play("frames", 20);
  const std::string text = read_file(place / "game.tsv");
  std::istringstream lines(text.substr(text.find("frame\tthread\tdepth\tkind\tlabel\t")));
  Words calls;
  for (std::string frame, thread, depth, kind, label, rest;
       lines >> frame >> thread >> depth >> kind >> label && std::getline(lines, rest);) {
    if (frame == "10") calls.push_back(kind + " " + label);
  }
  CHECK(calls == Words{"frame frame", "wait vkWaitForFences", "wait vkAcquireNextImageKHR",
                       "end vkEndCommandBuffer", "submit vkQueueSubmit",
                       "present vkQueuePresentKHR"});
}
