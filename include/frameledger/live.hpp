// Live figures for an overlay. Any thread may read them, with no lock and no allocation.
//
//   static frameledger::Recorder<frameledger::DefaultClock, 1, frameledger::Live<>> recorder;
//   recorder.start({.when_full = frameledger::WhenFull::overwrite});
//   const auto recent = recorder.recent_frames();
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "frameledger/detail/capture/span.hpp"
#include "frameledger/recorder.hpp"

namespace frameledger {

/// The index, in sorted order, of a nearest-rank percentile of `count` values. `count` is not 0.
constexpr std::size_t nearest_rank(std::size_t count, std::uint32_t per_mille) noexcept {
  return static_cast<std::size_t>((std::uint64_t{count} * per_mille + 999) / 1000) - 1;
}

/// A copy of the latest frame times.
template <std::size_t Frames>
struct RecentFrames {
  std::size_t count;
  std::uint64_t storage[Frames];

  /// Oldest first.
  std::span<const std::uint64_t> intervals_ns() const noexcept { return {storage, count}; }
  /// Nearest rank, and nothing before the first frame.
  std::optional<std::uint64_t> p50_ns() const noexcept { return percentile_ns(500); }
  std::optional<std::uint64_t> p99_ns() const noexcept { return percentile_ns(990); }

 private:
  std::optional<std::uint64_t> percentile_ns(std::uint32_t per_mille) const noexcept {
    if (count == 0) return std::nullopt;
    RecentFrames copy = *this;
    std::uint64_t* const rank = copy.storage + nearest_rank(count, per_mille);
    std::nth_element(copy.storage, rank, copy.storage + count);
    return *rank;
  }
};

namespace detail {

/// The latest sample of each GPU pass.
template <std::size_t LabelCount>
class LivePasses {
 public:
  void add_pass(LabelId label, std::uint64_t ns) noexcept {
    if (label == 0 || label > LabelCount) return;
    samples_[label].store(frames_.load() << ns_bits | smaller(ns + 1, ns_mask));
  }

  /// Also forgets one old sample, so that none outlives the bits that hold its age.
  FRAMELEDGER_INLINE void count_frame() noexcept {
    frames_.add_alone(1);
    Shared<std::uint64_t>& sample = samples_[1 + frames_.load() % LabelCount];
    if (sample.load() != 0 && !is_recent(sample.load())) sample.store(0);
  }

  void clear() noexcept {
    for (auto& sample : samples_) sample.store(0);
  }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t label = 1; label <= LabelCount; ++label) {
      const std::uint64_t sample = samples_[label].load();
      if (sample != 0 && is_recent(sample))
        visit(static_cast<LabelId>(label), (sample & ns_mask) - 1);
    }
  }

 private:
  static constexpr unsigned ns_bits = 40;
  static constexpr std::uint64_t ns_mask = (std::uint64_t{1} << ns_bits) - 1;
  static constexpr std::int64_t recent_frames = 144;  // the budget samples each pass within 128

  bool is_recent(std::uint64_t sample) const noexcept {
    const std::uint64_t age = (frames_.load() << ns_bits) - (sample & ~ns_mask);
    return static_cast<std::int64_t>(age) >> ns_bits <= recent_frames;
  }

  Shared<std::uint64_t> frames_;
  Shared<std::uint64_t> samples_[1 + LabelCount];
};

struct NoLiveFigures {
  static constexpr RecentFrames<1> recent_frames() noexcept { return {}; }
  static constexpr std::optional<Window> last_window() noexcept { return std::nullopt; }
};

/// The last closed window. A reader never waits for the writer, which fills the other copy.
class LiveWindow {
 public:
  void publish(const Window& window) noexcept {
    std::uint64_t words[word_count];
    std::memcpy(words, &window, sizeof window);
    const std::uint64_t version = version_.load() + 1;
    for (std::size_t at = 0; at < word_count; ++at) copies_[version % 2][at].release(words[at]);
    version_.release(version);
  }

  std::optional<Window> read() const noexcept {
    std::uint64_t words[word_count];
    for (std::uint64_t version = ~std::uint64_t{0}; version != version_.acquire();) {
      version = version_.acquire();
      for (std::size_t at = 0; at < word_count; ++at)
        words[at] = copies_[version % 2][at].acquire();
    }
    Window window;
    std::memcpy(&window, words, sizeof window);
    return window.frames != 0 ? std::optional(window) : std::nullopt;
  }

 private:
  static constexpr std::size_t word_count = sizeof(Window) / sizeof(std::uint64_t);

  Shared<std::uint64_t> version_;
  Shared<std::uint64_t> copies_[2][word_count];
};

}  // namespace detail

/// Keeps the last `Frames` frame times, and the passes with the first `LabelCount` labels.
template <std::size_t Frames = 256, std::size_t LabelCount = 4096>
struct Live {
  template <class RowType>
  class Part : public FeaturePart<Live> {
   public:
    /// Nothing until the first five seconds have passed.
    std::optional<Window> last_window() const noexcept { return window_.read(); }

    RecentFrames<Frames> recent_frames() const noexcept {
      RecentFrames<Frames> recent{};
      const std::uint64_t end = count_.acquire();
      const std::uint64_t first = detail::larger(end - detail::smaller<std::uint64_t>(end, Frames),
                                                 detail::smaller(first_.acquire(), end));
      for (std::uint64_t at = first; at < end; ++at) {
        recent.storage[at - first] = intervals_ns_[at % ring_length].acquire();
      }
      // If this thread was held up, the oldest of them may have been overwritten since.
      const std::uint64_t reach = count_.acquire() + 1 - first;
      const std::uint64_t stale =
          detail::smaller(reach > ring_length ? reach - ring_length : 0, end - first);
      recent.count = static_cast<std::size_t>(end - first - stale);
      std::memmove(recent.storage, recent.storage + stale, recent.count * sizeof(std::uint64_t));
      return recent;
    }

    detail::LivePasses<LabelCount>& live_figures() noexcept { return passes_; }
    const detail::LivePasses<LabelCount>& live_figures() const noexcept { return passes_; }

   protected:
    void on_start() noexcept {
      first_.release(count_.load());
      windows_ = {};
      window_.publish({});
      passes_.clear();
    }

    template <class Recorder>
    FRAMELEDGER_INLINE void on_row(Recorder& /*recorder*/, const RowType& row,
                                   bool /*kept*/) noexcept {
      intervals_ns_[count_.load() % ring_length].release(row.interval_ns);
      count_.release(count_.load() + 1);
      windows_.add(row, [this](const Window& window) { window_.publish(window); });
      passes_.count_frame();
    }

   private:
    static constexpr std::size_t ring_length = 2 * Frames;

    detail::Shared<std::uint64_t> count_{};
    detail::Shared<std::uint64_t> first_{};
    WindowAggregator windows_;
    detail::LiveWindow window_{};
    detail::Shared<std::uint64_t> intervals_ns_[ring_length]{};
    detail::LivePasses<LabelCount> passes_{};
  };
};

/// The latest sample of each pass that ran lately, for a recorder with Live and GPU spans. It is
/// also a source for hud_text().
template <class Recorder>
class LivePassView {
  static_assert(
      requires(const Recorder& of) { of.live_figures(), of.gpu(); },
      "live passes need a frameledger::GpuRecorder with the feature frameledger::Live<>");

 public:
  explicit LivePassView(const Recorder& of) noexcept : recorder_(of) {}

  /// Calls `visit(label, ns)`, in the order in which the labels were first seen.
  template <class Visit>
  void for_each_pass(Visit&& visit) const {
    recorder_.live_figures().for_each([&](LabelId label, std::uint64_t ns) {
      if (recorder_.gpu().labels.has(label)) visit(recorder_.gpu().labels[label], ns);
    });
  }

 private:
  const Recorder& recorder_;
};

template <detail::RecordsNothing Recorder>
class LivePassView<Recorder> {
 public:
  constexpr explicit LivePassView(const NullRecorder& /*of*/) noexcept {}
  template <class Visit>
  static constexpr void for_each_pass(Visit&& /*visit*/) noexcept {}
};

}  // namespace frameledger
