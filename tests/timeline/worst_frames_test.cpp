// The list of the worst frames, beside a plain sorted one.
#include <algorithm>
#include <random>
#include <vector>

#include "frameledger/detail/capture/thinning.hpp"
#include "support/catch.hpp"

namespace {

constexpr std::uint32_t room = 20;

struct SortedFrames {
  struct Frame {
    std::uint64_t serial, score;
  };

  bool note(std::uint64_t serial, std::uint64_t score) {
    if (frames.size() == limit && (limit == 0 || score <= frames.back().score)) return false;
    const auto known = std::find_if(frames.begin(), frames.end(),
                                    [&](const Frame& frame) { return frame.serial == serial; });
    Frame& frame = known != frames.end() ? *known : frames.emplace_back(Frame{serial, 0});
    frame.score = std::max(frame.score, score);
    std::sort(frames.begin(), frames.end(), [](const Frame& a, const Frame& b) {
      return a.score != b.score ? a.score > b.score : a.serial < b.serial;
    });
    keep_worst(limit);
    return true;
  }

  void keep_worst(std::size_t count) {
    limit = std::min(limit, count);
    frames.resize(std::min(frames.size(), limit));
  }

  std::vector<Frame> frames;
  std::size_t limit = room;
};

}  // namespace

TEST_CASE("the worst frames are those that a sorted list would keep") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  frameledger::detail::WorstFrames<room> worst;
  SortedFrames expected;
  const auto low_bits = [](std::uint64_t serial) { return static_cast<std::uint32_t>(serial); };
  constexpr std::uint64_t wrap = std::uint64_t{1} << 32U;
  for (std::uint64_t serial = wrap - 1500; serial < wrap + 1500; ++serial) {
    const std::uint64_t noted = serial - (random() % 4 == 0 ? random() % 8 : 0);
    const std::uint64_t score = random() % 50;
    REQUIRE(worst.note(low_bits(noted), score) == expected.note(noted, score));
    if (serial % 97 == 0) {
      const std::uint32_t count = random() % room;
      worst.keep_worst(count);
      expected.keep_worst(count);
    } else if (serial % 64 == 0) {
      worst.forget_before(low_bits(serial - 100));
      std::erase_if(expected.frames, [&](auto frame) { return frame.serial < serial - 100; });
    } else if (serial % 150 == 0) {
      worst.lift_limit();
      expected.limit = room;
    }
    REQUIRE(worst.count() == expected.frames.size());
    REQUIRE(std::all_of(expected.frames.begin(), expected.frames.end(), [&](auto frame) {
      return worst.has_within(low_bits(frame.serial), 0, 0);
    }));
  }
}
