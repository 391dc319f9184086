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

  bool capturing() const noexcept { return stage == Stage::capturing; }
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
  std::uint8_t queue() const noexcept { return queue_; }
  QueueReport& report() const noexcept { return *report_; }
  FRAMELEDGER_INLINE Moment moment() const noexcept {
    if (recorder_ == nullptr) [[unlikely]] {
      return {nowhere, Stage::idle};
    }
    return {*position_, stage_->load()};
  }
  std::int64_t now_ns() const noexcept { return now_ns_(recorder_); }

  void publish(std::uint64_t serial, const Span* spans, std::size_t count,
               const Labels<LabelCount>& labels) noexcept {
    publish_(*this, serial, spans, count, labels);
  }

 private:
  template <class Recorder>
  static void publish_to(RecorderLink& link, std::uint64_t serial, const Span* spans,
                         std::size_t count, const Labels<LabelCount>& labels) noexcept {
    Recorder& recorder = *static_cast<Recorder*>(link.recorder_);
    if (!recorder.covers(serial)) return;
    // The writer leaves out a pass whose label found no room, and counts it.
    for (LabelId id = link.labels_known_; id++ < labels.count();) [[unlikely]] {
        if (!labels.has(id)) continue;  // another thread is adding it, for the open frame
        if (id == link.labels_known_ + 1) link.labels_known_ = id;
        link.recorder_labels_[id] = recorder.gpu().labels.intern(labels[id]);
        link.ids_differ_ = link.ids_differ_ || link.recorder_labels_[id] != id;
      }
    const LabelId* const ids = link.recorder_labels_;
    const bool overwrite = recorder.request().when_full == WhenFull::overwrite;
    recorder.gpu().add(spans, count, overwrite, link.ids_differ_ ? ids : nullptr);
    if constexpr (requires { recorder.live_figures(); }) {
      recorder.live_figures().add_spans(spans, count, ids);
    }
  }

  static constexpr Position nowhere{};

  void* recorder_ = nullptr;
  QueueReport* report_ = nullptr;
  const Position* position_ = nullptr;
  const detail::Shared<Stage>* stage_ = nullptr;
  std::int64_t (*now_ns_)(void*) noexcept = nullptr;
  void (*publish_)(RecorderLink&, std::uint64_t, const Span*, std::size_t,
                   const Labels<LabelCount>&) noexcept = nullptr;
  std::uint8_t queue_ = 0;
  bool ids_differ_ = false;
  LabelId labels_known_ = 0;
  LabelId recorder_labels_[1 + LabelCount]{};
};

}  // namespace frameledger::gpu
