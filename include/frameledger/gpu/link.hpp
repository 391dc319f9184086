// A timer's connection to a recorder, of whatever type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "frameledger/gpu/spans.hpp"

namespace frameledger::gpu {

/// Where the recorder stands. It refers to the position, since a copy would stall on its stores.
struct Moment {
  const Position& position;
  Stage stage;

  FRAMELEDGER_INLINE bool capturing() const noexcept { return stage == Stage::capturing; }
  bool running() const noexcept { return capturing() || stage == Stage::warming_up; }
};

/// `LabelCount` is the size of the timer's own label table.
template <std::size_t LabelCount>
class RecorderLink {
 public:
  /// False if the recorder already has `max_queues` other queues.
  template <class Recorder>
  bool connect(Recorder& recorder, std::string_view queue_name) noexcept {
    static_assert(
        requires { recorder.gpu(); },
        "GPU spans need room: use frameledger::GpuRecorder, or add gpu::Spans<>");
    const LabelId queue = recorder.gpu().queue_names.intern(queue_name);
    if (queue == 0) return false;
    *this = {};
    recorder_ = &recorder;
    queue_ = static_cast<std::uint8_t>(queue - 1);
    report_ = &recorder.gpu().queues[queue_];
    position_ = &recorder.position();
    stage_ = &recorder.stage();
    now_ns_ = [](void* of) noexcept { return static_cast<Recorder*>(of)->now_ns(); };
    publish_ = &publish_to<Recorder>;
    return true;
  }

  explicit operator bool() const noexcept { return recorder_ != nullptr; }
  FRAMELEDGER_INLINE std::uint8_t queue() const noexcept { return queue_; }
  FRAMELEDGER_INLINE QueueReport& report() const noexcept { return *report_; }
  FRAMELEDGER_INLINE Moment moment() const noexcept {
    if (recorder_ == nullptr) [[unlikely]] {
      return {nowhere, Stage::idle};
    }
    return {*position_, stage_->load()};
  }
  std::int64_t now_ns() const noexcept { return now_ns_(recorder_); }

  FRAMELEDGER_INLINE void publish(std::uint64_t serial, const SpanCell* frame,
                                  const Labels<LabelCount>& labels) noexcept {
    publish_(*this, serial, frame, labels);
  }

 private:
  template <class Recorder>
  FRAMELEDGER_HOT static void publish_to(RecorderLink& link, std::uint64_t serial,
                                         const SpanCell* frame,
                                         const Labels<LabelCount>& labels) noexcept {
    Recorder& recorder = *static_cast<Recorder*>(link.recorder_);
    if (!recorder.covers(serial)) return;
    if (link.labels_known_ != labels.count()) [[unlikely]] {
      link.learn_labels(labels, recorder.gpu().labels);
    }
    const LabelId* const ids = link.recorder_labels_;
    const bool overwrite = recorder.request().when_full == WhenFull::overwrite;
    recorder.gpu().add(frame, overwrite, link.ids_differ_ ? ids : nullptr);
    if constexpr (requires { recorder.live_figures(); }) {
      recorder.live_figures().add_passes(FrameSpans(frame), ids);
    }
  }

  /// The writer leaves out a pass whose label found no room, and counts it.
  template <class RecorderLabels>
  FRAMELEDGER_COLD void learn_labels(const Labels<LabelCount>& from, RecorderLabels& to) noexcept {
    for (LabelId id = labels_known_; id++ < from.count();) {
      if (!from.has(id)) continue;  // another thread is adding it, for the open frame
      if (id == labels_known_ + 1) labels_known_ = id;
      recorder_labels_[id] = to.intern(from[id]);
      ids_differ_ = ids_differ_ || recorder_labels_[id] != id;
    }
  }

  static constexpr Position nowhere{};

  void* recorder_ = nullptr;
  QueueReport* report_ = nullptr;
  const Position* position_ = nullptr;
  const detail::Shared<Stage>* stage_ = nullptr;
  std::int64_t (*now_ns_)(void*) noexcept = nullptr;
  void (*publish_)(RecorderLink&, std::uint64_t, const SpanCell*,
                   const Labels<LabelCount>&) noexcept = nullptr;
  std::uint8_t queue_ = 0;
  bool ids_differ_ = false;
  LabelId labels_known_ = 0;
  LabelId recorder_labels_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
