// Verdicts and missed refreshes under vsync, against a simulated display that counts its own.
#include <functional>

#include "said.hpp"

namespace {

/// A program under FIFO, whose present returns when the one before has been shown.
struct Vsync {
  CaptureText text{{"present_mode: fifo"}};
  int missed = 0;

  Vsync(double hz, double seconds, const std::function<double(int)>& work_ms,
        double jitter_ms = 0.05) {
    const double period = 1000 / hz;
    Jitter jitter;
    double now = 0;
    double shown = 1;  // The refresh that shows the last present.
    for (int frame = 0; now < 1000 * seconds; ++frame) {
      const double work = work_ms(frame);
      const double returns =
          std::max(now + work + 0.3, shown * period + jitter_ms * (2 + jitter()));
      const double next = std::max(shown + 1, std::ceil(returns / period));
      missed += static_cast<int>(next - shown) - 1;
      text.add({.prepare = work, .present = returns - now - work, .gpu = 0.4});
      now = returns;
      shown = next;
    }
  }
};

auto spikes(double ms, int every = 30) {
  return [=](int frame) { return frame % every == every - 1 ? ms : 1; };
}

/// Blocked on the compositor's callback, in no graphics call.
CaptureText toolkit(double ms, double asleep = 0) {
  CaptureText text{{"present_mode: fifo", TestThread{.running = 0.03, .asleep = asleep}.note()}};
  Jitter jitter;
  for (int i = 0; i < 290; ++i)
    text.add({.prepare = ms - 0.1 + 0.15 * jitter(), .present = 0.1, .gpu = 3});
  return text;
}

}  // namespace

TEST_CASE("spikes leave the display as the limit, and only those that it shows miss a refresh") {
  const double hz = GENERATE(60.0, 59.94, 144.0, 57.0);
  const double refreshes = GENERATE(1.5, 1.85, 3.3);
  const int every = GENERATE(30, 11);
  const bool is_given = GENERATE(false, true);
  CAPTURE(hz, refreshes, every, is_given);
  const Vsync vsync(hz, 5, spikes(refreshes * 1000 / hz, every));
  const Said said(vsync.text, is_given ? std::optional(std::round(hz)) : std::nullopt);
  CHECK(said.limit() == "display");
  CHECK((vsync.missed == 0) == (refreshes < 2));
  CHECK(said.at("/presentation/missed_refreshes") == Approx(vsync.missed).margin(1));
  CHECK(said.at("/presentation/refresh_hz") == Approx(hz).margin(0.1));
}

TEST_CASE("a display of 59.94 Hz misses nothing in ten minutes, though it is called 60") {
  CHECK(Said(Vsync(59.94, 600, spikes(25)).text, 60).at("/presentation/missed_refreshes") <= 1);
}

TEST_CASE("steady work that is too long misses refreshes, which need the rate to be counted") {
  const Vsync vsync(60, 5, [](int) { return 22; });
  const Said given(vsync.text, 60);
  CHECK(given.limit() == "cpu");
  CHECK(given.at("/presentation/missed_refreshes") == Approx(vsync.missed).margin(1));
  CHECK_THAT(given.text, contains("Missed refreshes: 7"));
  CHECK_FALSE(Said(vsync.text).has("/presentation/missed_refreshes"));

  const Vsync mixed(60, 5, [](int frame) { return frame < 90 ? 2 : 22; });
  CHECK(Said(mixed.text).at("/presentation/missed_refreshes") == Approx(mixed.missed).margin(1));
}

TEST_CASE("refreshes are counted only where FIFO holds") {
  CaptureText text = Vsync(60, 5, spikes(1)).text;
  CHECK_FALSE(Said(text, 30).has("/presentation/missed_refreshes"));
  text.notes = {"present_mode: mailbox"};
  CHECK_FALSE(Said(text, 60).has("/presentation/missed_refreshes"));
}

TEST_CASE("a steady rate that drifts is not taken for an uncommon display") {
  CaptureText text{{"present_mode: fifo"}};
  Jitter jitter;
  for (int i = 0; i < 900; ++i) text.add({.prepare = 1, .present = 6.4 + 0.1 * jitter(), .gpu = 1});
  CHECK(Said(text).limit() == "unknown");
  CHECK_FALSE(Said(text).has("/presentation/refresh_hz"));
}

TEST_CASE("a toolkit that waits for the compositor is never said to pace itself") {
  CHECK(Said(toolkit(17.31), 58).limit() == "display");
  CHECK(Said(toolkit(16.667)).limit() == "display");
  CHECK_THAT(Said(toolkit(16.667)).reason(), contains("would look the same"));
  CHECK_THAT(Said(Vsync(60, 5, spikes(1)).text).reason(), !contains("would look the same"));
  const Said unknown(toolkit(17.31));
  CHECK(unknown.limit() == "unknown");
  CHECK_THAT(unknown.reason(), contains("compositor") && contains("--refresh-hz"));
  CHECK(Said(toolkit(17.31, 0.95)).limit() == "pacing");
  CHECK(Said(toolkit(16.667, 0.95), 60).limit() == "pacing");
}

TEST_CASE("a video that plays evenly is not said to be late") {
  const char* mode = GENERATE("present_mode: fifo", "present_mode: mailbox");
  const CaptureText video = CaptureText{{mode, TestThread{0.06}.note()}}.add(
      {.outside = 39.5, .prepare = 2, .present = 0.167, .gpu = 3}, 120);
  const Said said(video, GENERATE(std::optional<double>(), std::optional(60.0)));
  CHECK(said.limit() == "pacing");
  CHECK_THAT(said.text, !contains("extra") && !contains("issed") && !contains("gaps"));
}

TEST_CASE("presents that return unevenly miss no refresh") {
  const double hz = GENERATE(60.0, 59.94);
  const double jitter_ms = GENERATE(0.5, 1.0, 2.0);
  const Vsync vsync(hz, 60, spikes(1), jitter_ms);
  REQUIRE(vsync.missed == 0);
  CHECK(Said(vsync.text, 60).at("/presentation/missed_refreshes") == 0);
}

TEST_CASE("work that nearly fills a frame of exactly 60 Hz leaves the display as the limit") {
  CHECK(Said(Vsync(60, 10, [](int) { return 15.6; }).text).limit() == "display");
}
