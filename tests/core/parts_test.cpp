// The core's parts, each alone.
#include <vector>

#include "frameledger/labels.hpp"
#include "scripted_host.hpp"

using detail::Accountant;
using detail::FrameEnd;

TEST_CASE("the accountant splits an interval with no clock or recorder") {
  Accountant accountant;
  Row row{};
  accountant.restart(100);
  accountant.begin_frame(110);
  CHECK(accountant.end_frame(120, row) == FrameEnd::anchor);

  accountant.begin_texture(125);
  accountant.end_texture(132);
  CHECK(accountant.begin_frame(135));
  accountant.enter(Call::submit, 140);
  accountant.leave(151);
  CHECK(accountant.end_frame(160, row) == FrameEnd::row);
  CHECK(row.interval_ns == 40);
  CHECK(row.outside_ns == 8);
  CHECK(row.texture_ns == 7);
  CHECK(row.prepare_ns == 14);
  CHECK(row.submit_ns == 11);
}

TEST_CASE("phases sum exactly at a scale that rounds each of them") {
  Accountant accountant;
  Row row{};
  accountant.restart(0);
  accountant.begin_frame(1);
  Ticks now = 1;
  for (const Call call : {Call::end, Call::submit, Call::present, Call::wait}) {
    accountant.enter(call, now);
    accountant.leave(++now);
  }
  accountant.end_frame(++now, row, {0.7, 0});
  CHECK(row.interval_ns == 4);  // six ticks of 0.7 ns, each of which alone rounds down to 0
  CHECK(sum_of_phases(row) == 4);
}

TEST_CASE("the warmup skipper skips what it was told, and at least an anchor") {
  const auto [asked, skipped] = GENERATE(table<unsigned, unsigned>({{0, 1}, {1, 1}, {120, 120}}));
  WarmupSkipper warmup;
  warmup.restart(asked);
  unsigned count = 0;
  while (warmup.skip()) ++count;
  CHECK(count == skipped);
  CHECK_FALSE(warmup.skip());
}

TEST_CASE("a window closes after the frame that reaches five seconds") {
  WindowAggregator aggregator;
  std::vector<Window> windows;
  const auto keep = [&](const Window& window) { windows.push_back(window); };
  const auto add = [&](std::uint64_t prepare_ns, std::uint64_t wait_ns) {
    Row row{};
    row.interval_ns = prepare_ns + wait_ns;
    row.prepare_ns = prepare_ns;
    row.wait_ns = wait_ns;
    aggregator.add(row, keep);
  };
  add(3000 * ms, 0);
  add(0, 2000 * ms - 1);
  CHECK(windows.empty());
  add(1, 0);
  add(0, 7000 * ms);  // the excess is not carried over
  add(4000 * ms, 0);
  REQUIRE(windows.size() == 2);
  aggregator.flush(keep);
  aggregator.flush(keep);
  REQUIRE(windows.size() == 3);

  CHECK(windows[0].frames == 3);
  CHECK(windows[0].seconds() == 5);
  CHECK(windows[0].fps() == Approx(0.6));
  CHECK(windows[0].max_ns[0] == 3000 * ms);
  CHECK(windows[0].max_ns[3] == 3000 * ms);
  CHECK(windows[0].max_ns[7] == 2000 * ms - 1);
  CHECK(windows[1].first_frame == 3);
  CHECK(windows[2].mean_ms(0) == 4000);
  CHECK(windows[2].max_ns[7] == 0);
}

TEST_CASE("labels are told apart by their whole text") {
  const auto labels = std::make_unique<Labels<200>>();
  std::vector<std::string> names;
  for (std::size_t size = 0; size <= 70; ++size) {
    names.emplace_back(size, 'a');
    if (size != 0) names.emplace_back(size, 'a')[size / 3] = 'b';
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    CHECK(labels->intern(names[index]) == index + 1);
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    CHECK(labels->intern(names[index]) == index + 1);
    CHECK((*labels)[static_cast<LabelId>(index + 1)].size() <= max_label_bytes);
  }
}

TEST_CASE("a full label table refuses new names and keeps the old") {
  Labels<2> labels{};
  CHECK(labels.intern("a") == 1);
  CHECK(labels.intern("b") == 2);
  CHECK(labels.intern("c") == 0);
  CHECK(labels.intern("a") == 1);
}
