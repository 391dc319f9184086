// A long capture, with each of the tables that a Shape asks for.
#pragma once

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <string>

#include "frames.hpp"

class CaptureInput {
 public:
  static void write(const std::string& path, const Shape& shape) {
    CaptureInput input(path, shape);
    input.write_notes();
    input.write_counters();
    input.write_frames();
    if (shape.passes > 0) input.write_passes();
    if (shape.cpu_spans > 0) input.write_timelines();
    if (shape.stack_samples > 0) input.write_stacks();
  }

 private:
  /// Stacks share their outer half, and there are this many different inner ones.
  static constexpr int branches = 5000;

  CaptureInput(const std::string& path, const Shape& shape)
      : file_(fmt::output_file(path)), shape_(shape) {}

  bool has_timeline(const Frame& frame) const {
    return shape_.cpu_spans > 0 && (frame.is_hitch() || is_sampled(frame));
  }
  bool is_sampled(const Frame& frame) const { return frame.number % shape_.timeline_rarity == 0; }
  int stack_count() const { return shape_.stack_depth / 2 * (1 + branches); }

  void write_notes() {
    file_.print("# frameledger 1\n# start: monotonic_ns=0\n");
    for (int queue = 0; shape_.passes > 0 && queue < shape_.queues; ++queue) {
      file_.print("# gpu_queue_{}: placement=calibrated\n", queue);
    }
    for (int thread = 0; shape_.cpu_spans > 0 && thread < shape_.threads; ++thread) {
      file_.print("# thread_{0}: tid={1} name=thread {0}\n", thread, 100 + thread);
    }
    for_each_frame(shape_, [this](const Frame& frame) {
      if (shape_.marks > 0 && frame.number % (shape_.frames / shape_.marks) == 0) {
        file_.print("# mark: monotonic_ns={} name=lag\n", frame.start_ns);
      }
      for (int thread = 0; shape_.stack_samples > 0 && thread < shape_.threads; ++thread) {
        const auto note = [&](const std::string& start, std::int64_t frames, std::int64_t ns) {
          file_.print(
              "# {} first_frame={} frames={} wall_ns={} cpu_ns={} queued_ns=9000 major_faults=0 "
              "presenting={:d} tid={} name=thread {}\n",
              start, frame.number, frames, ns, noise_.varied(ns / 3), thread == 0, 100 + thread,
              thread);
        };
        if (frame.number % 300 == 0) note("thread_cpu:", 300, 5'000'000'000);
        if (!frame.is_hitch()) continue;
        note(fmt::format("thread_slow: frame={}", frame.number), 1, frame.times[0]);
      }
    });
  }

  void write_counters() {
    std::int64_t elapsed_ns = 0, timelines = 0, stalls = 0;
    for_each_frame(shape_, [&](const Frame& frame) {
      elapsed_ns += frame.times[0];
      timelines += has_timeline(frame) ? 1 : 0;
      stalls += frame.stall_ns() > 0 ? 1 : 0;
    });
    file_.print("# frames={} elapsed_ns={} capacity_reached=0 api_failures=0", shape_.frames,
                elapsed_ns);
    if (shape_.passes > 0) {
      file_.print(" gpu_spans={}", shape_.frames * (shape_.passes + 1) * shape_.queues);
    }
    if (timelines > 0) {
      file_.print(" cpu_spans={}", timelines * (3 + shape_.threads * shape_.cpu_spans));
    }
    if (shape_.stack_samples > 0) {
      file_.print(" stack_functions={} stacks={} stack_samples={}", shape_.functions, stack_count(),
                  stalls * (1 + shape_.threads * shape_.stack_samples));
    }
  }

  void write_frames() {
    file_.print(
        "\nframe\tinterval_ns\toutside_ns\ttexture_ns\tprepare_ns\tend_ns\tsubmit_ns\tpresent_ns\t"
        "wait_ns\tpresent_interval_ns\tpresent_calls");
    for (int scope = 0; scope < shape_.scopes; ++scope) file_.print("\tscope_system {}_ns", scope);
    for_each_frame(shape_, [this](const Frame& frame) {
      file_.print("\n{}\t{}\t{}\t1", frame.number, fmt::join(frame.times, "\t"), frame.times[0]);
      for (int scope = 0; scope < shape_.scopes; ++scope) {
        file_.print("\t{}", noise_.varied(frame.prepare_ns() / (2 + scope)));
      }
    });
    file_.print("\n");
  }

  /// Calls `visit(index, level, start_ns, duration_ns)` for `count` spans that fill a stretch.
  template <class Visit>
  void nest(int count, std::int64_t start_ns, std::int64_t ns, Visit visit) {
    const std::int64_t chain_ns = ns * shape_.depth / count;
    const std::int64_t margin_ns = chain_ns / 2 / shape_.depth;
    for (int index = 0; index < count; ++index) {
      const int level = index % shape_.depth;
      visit(index, level, start_ns + index / shape_.depth * chain_ns + level * margin_ns,
            chain_ns - margin_ns * 2 * level - noise_.varied(margin_ns / 2));
    }
  }

  void write_passes() {
    const bool has_self = shape_.depth > 1;
    file_.print("\nframe\tqueue\tdepth\tlabel\tstart_ns\tduration_ns{}\n",
                has_self ? "\tself_ns" : "");
    for_each_frame(shape_, [&](const Frame& frame) {
      for (int queue = 0; queue < shape_.queues; ++queue) {
        const std::int64_t first_ns = frame.start_ns + std::int64_t{queue} * 7'000'000;
        file_.print("{}\t{}\t0\tframe\t{}\t{}{}\n", frame.number, queue, first_ns, frame.wait_ns(),
                    has_self ? "\tNA" : "");
        nest(shape_.passes, first_ns, frame.wait_ns(),
             [&](int pass, int level, std::int64_t start_ns, std::int64_t ns) {
               file_.print("{}\t{}\t{}\tpass {}\t{}\t{}", frame.number, queue, 1 + level, pass,
                           start_ns, ns);
               has_self ? file_.print("\t{}\n", noise_.varied(ns / shape_.depth))
                        : file_.print("\n");
             });
      }
    });
  }

  /// The frame's thread ends its work with a wait for the others. One of those has any stall.
  void write_timelines() {
    file_.print("\nframe\tthread\tdepth\tkind\tlabel\tstart_ns\tduration_ns\tcut\tweight\n");
    for_each_frame(shape_, [this](const Frame& frame) {
      if (!has_timeline(frame)) return;
      const auto row = [&](int thread, int depth, const char* kind, const std::string& label,
                           std::int64_t start_ns, std::int64_t ns) {
        file_.print("{}\t{}\t{}\t{}\t{}\t{}\t{}\t0\tNA\n", frame.number, thread, depth, kind, label,
                    start_ns, ns);
      };
      file_.print("{}\t0\t0\tframe\tframe\t{}\t{}\t0\t{}\n", frame.number, frame.start_ns,
                  frame.times[0], is_sampled(frame) ? shape_.timeline_rarity : 0);
      const std::int64_t work_ns = frame.prepare_ns() - frame.stall_ns();
      for (int thread = 0; thread < shape_.threads; ++thread) {
        const bool stalls = thread == 1 + frame.number % std::max(1, shape_.threads - 1);
        nest(shape_.cpu_spans, frame.prepare_start_ns(), work_ns,
             [&](int scope, int level, std::int64_t start_ns, std::int64_t ns) {
               const bool is_last = scope >= shape_.cpu_spans - shape_.depth;
               row(thread, 1 + level, "scope", fmt::format("update system {}", scope), start_ns,
                   ns + (stalls && is_last ? frame.stall_ns() : 0));
             });
        if (thread > 0) continue;
        row(0, 1, "thread_wait", "jobs", frame.prepare_start_ns() + work_ns, frame.stall_ns());
        row(0, 1, "wait", "vkWaitForFences", frame.start_ns + frame.times[0] - frame.wait_ns(),
            frame.wait_ns());
      }
    });
  }

  void write_stacks() {
    file_.print("\nfunction\tname\tlibrary\toffset\tfile\n");
    for (int function = 0; function < shape_.functions; ++function) {
      file_.print("{0}\tengine::System{0}::update\tgame\tNA\tsrc/engine/system_{0}.cpp\n",
                  function);
    }
    file_.print("\nstack\tcaller\tfunction\tline\n0\tNA\t0\t1\n");
    const int half = shape_.stack_depth / 2;
    for (int stack = 1; stack < stack_count(); ++stack) {
      file_.print("{}\t{}\t{}\t{}\n", stack, stack % half == 0 ? half - 1 : stack - 1,
                  stack % shape_.functions, 1 + stack % 997);
    }
    write_samples(half);
  }

  /// The frame's thread runs in one stall, and waits for another thread in the next. A thread stays
  /// in one branch for a stall, at any depth.
  void write_samples(int half) {
    file_.print(
        "\nframe\tstack\ttid\tthread_name\trole\tactivity\tin_wait\tstart_ns\tduration_ns\t"
        "samples\tdue_ns\tusual_ns\n");
    std::minstd_rand random;
    for_each_frame(shape_, [&](const Frame& frame) {
      if (frame.stall_ns() == 0) return;
      const std::int64_t usual_ns = frame.prepare_ns() - hitch_ns;
      const std::int64_t due_ns = frame.prepare_start_ns() + usual_ns;
      const std::int64_t each_ns = hitch_ns / shape_.stack_samples;
      const auto row = [&](auto stack, int thread, const char* role, bool waits, std::int64_t at) {
        file_.print("{}\t{}\t{}\tthread {}\t{}\t{}\t0\t{}\t{}\t1\t{}\t{}\n", frame.number, stack,
                    100 + thread, thread, role, waits ? "waiting" : "running", due_ns + at, each_ns,
                    due_ns, usual_ns);
      };
      for (int thread = 0; thread < shape_.threads; ++thread) {
        const int first = half * (1 + static_cast<int>(random() % branches));
        for (int sample = 0; sample < shape_.stack_samples; ++sample) {
          row(first + static_cast<int>(random() % static_cast<unsigned>(half)), thread,
              thread == 0 ? "frame" : "other", thread == 0 && frame.number % 2 == 0,
              sample * each_ns);
        }
      }
      row(0, 0, "after", false, hitch_ns + each_ns);
    });
  }

  fmt::ostream file_;
  Shape shape_;
  FrameSource noise_;
};
