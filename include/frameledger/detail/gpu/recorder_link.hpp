// A timer's connection to a recorder, of whatever type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "frameledger/detail/gpu/closed_queue.hpp"
#include "frameledger/detail/gpu/prefetch.hpp"
#include "frameledger/gpu/spans.hpp"

namespace frameledger::gpu {

/// `Names` is the timer's own label table, whose ids differ from the recorder's.
template <class Names>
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
    intern_ = [](void* of, std::string_view text, LabelId parent) noexcept {
      return static_cast<Recorder*>(of)->gpu().labels.intern(text, parent);
    };
    add_ = &add_to<Recorder>;
    return true;
  }

  explicit operator bool() const noexcept { return recorder_ != nullptr; }
  std::uint8_t queue() const noexcept { return queue_; }
  Stage stage() const noexcept { return *this ? stage_->load() : Stage::idle; }
  const Position& position() const noexcept { return *this ? *position_ : nowhere; }
  ClosedQueue closed_queue() const noexcept { return {report_, stage_}; }

  /// For add(), and the report. It reads nothing of the recorder's.
  FRAMELEDGER_INLINE void prefetch() const noexcept {
    prefetch_names(ids_);
    if (!*this) return;
    prefetch_front<sizeof(QueueReport)>(*report_);
    prefetch_code<1024>(add_);
    detail::prefetch(position_);
    detail::prefetch(destination_.counts);
    detail::prefetch(destination_.spans);
  }

  // The rest needs a recorder.

  QueueReport& report() const noexcept { return *report_; }
  std::int64_t now_ns() const noexcept { return now_ns_(recorder_); }

  void add(std::uint64_t serial, std::span<const Span> frame, const Names& names) noexcept {
    add_(*this, serial, frame, names);
  }

  /// The recorder's id for a name. 0 if it has no room, and then the writer counts the span.
  LabelId translate(LabelId name, const Names& names) noexcept {
    const LabelId known = ids_[name];
    if (known == 0 && name != 0) [[unlikely]] {
      return learn(name, names);
    }
    return known;
  }

 private:
  template <class Recorder>
  static void add_to(RecorderLink& link, std::uint64_t serial, std::span<const Span> frame,
                     const Names& names) noexcept {
    Recorder& recorder = *static_cast<Recorder*>(link.recorder_);
    if (!recorder.covers(serial)) return;
    const auto translate = [&](LabelId name) { return link.translate(name, names); };
    recorder.gpu().add(frame, recorder.request().when_full, translate);
    link.destination_ = recorder.gpu().destination();
    if constexpr (requires { recorder.live_figures(); }) {
      for (const Span& span : frame) {
        recorder.live_figures().add_pass(translate(span.label), span.duration_ns);
      }
    }
  }

  /// Learns the names around it first, from the outermost in.
  FRAMELEDGER_NOINLINE LabelId learn(LabelId name, const Names& names) noexcept {
    while (ids_[name] == 0) {
      LabelId outermost = name;
      while (names.parent(outermost) != 0 && ids_[names.parent(outermost)] == 0) {
        outermost = names.parent(outermost);
      }
      ids_[outermost] = intern_(recorder_, names[outermost], ids_[names.parent(outermost)]);
      if (ids_[outermost] == 0) return 0;
    }
    return ids_[name];
  }

  static constexpr Position nowhere{};

  void* recorder_ = nullptr;
  QueueReport* report_ = nullptr;
  const Position* position_ = nullptr;
  const detail::Shared<Stage>* stage_ = nullptr;
  std::int64_t (*now_ns_)(void*) noexcept = nullptr;
  LabelId (*intern_)(void*, std::string_view, LabelId) noexcept = nullptr;
  void (*add_)(RecorderLink&, std::uint64_t, std::span<const Span>,
               const Names&) noexcept = nullptr;
  detail::SpanDestination destination_{};
  std::uint8_t queue_ = 0;
  LabelId ids_[1 + Names::capacity]{};
};

}  // namespace frameledger::gpu
