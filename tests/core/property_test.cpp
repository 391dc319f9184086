// Any sequence of marks and calls, against a model that charges each nanosecond as it passes.
#include <rapidcheck.h>

#include <utility>
#include <vector>

#include "scripted_host.hpp"

namespace {

enum Event {
  begin_frame,
  end_frame,
  begin_texture,
  end_texture,
  begin_sleep,
  end_sleep,
  first_call,
  event_count = first_call + 6
};

/// A mark may end in the frame after its own. One that has not by then never counted there.
struct Marks {
  int open = 0;
  int carried = 0;

  /// True if it ends one from the frame before.
  bool end() {
    if (open == 0) return carried != 0 && carried-- != 0;
    --open;
    return false;
  }
  void carry() { carried = std::exchange(open, 0); }
};

struct Model {
  struct Stretch {
    std::uint64_t ns;
    Call call;
    bool in_frame;
    bool in_texture;
    bool in_sleep;
  };

  std::vector<Row> rows;
  std::vector<Stretch> stretches;
  bool in_frame = false;
  bool anchored = false;
  Marks textures;
  Marks sleeps;

  void pass(std::uint64_t ns, Call call) {
    stretches.push_back({ns, call, in_frame, textures.open != 0, sleeps.open != 0});
  }

  void end_mark(Marks& marks, bool Stretch::*in_mark) {
    if (!marks.end()) return;
    for (Stretch& stretch : stretches) stretch.*in_mark = true;
  }

  Row row() const {
    Row row{};
    for (const auto& [ns, call, framed, texture, sleep] : stretches) {
      const bool own_phase = framed && !texture && call != Call{} && call <= Call::wait;
      const std::size_t phase = own_phase ? 3 + static_cast<std::size_t>(call)
                                : texture ? 2
                                : framed  ? 3
                                          : 1;
      row.*columns[phase].cell += ns;
      row.interval_ns += ns;
      if (call == Call{} && sleep) row.sleep_ns += ns;
      if ((call == Call::wait || call == Call::present) && !own_phase) row.outside_wait_ns += ns;
      if (call == Call::pipeline) row.pipeline_ns += ns;
      if (call == Call::allocate) row.allocate_ns += ns;
      if (call == Call::present) ++row.present_calls;
    }
    return row;
  }

  void close() {
    if (!in_frame) return;
    if (anchored) rows.push_back(row());
    stretches.clear();
    textures.carry();
    sleeps.carry();
    in_frame = false;
    anchored = true;
  }
};

using Events = std::vector<std::pair<int, std::uint64_t>>;

Events random_events() {
  // Frame marks are made common, so that most sequences have rows.
  const auto event = rc::gen::oneOf(rc::gen::element<int>(begin_frame, end_frame, end_frame),
                                    rc::gen::resize(100, rc::gen::inRange<int>(0, event_count)));
  return *rc::gen::container<Events>(
      rc::gen::pair(event, rc::gen::inRange<std::uint64_t>(0, 40 * ms)));
}

template <class Host>
Model play(Host& host, const Events& events) {
  Model model;
  host.recorder.start({.warmup_frames = 0});
  for (const auto& [event, ns] : events) {
    const Call call = event >= first_call ? static_cast<Call>(1 + event - first_call) : Call{};
    model.pass(ns, call);
    call == Call{} ? host.spend(ns) : static_cast<void>(host.call(call, ns));
    if (event == begin_frame) {
      host.recorder.begin_frame();
      if (std::exchange(model.in_frame, true)) model.anchored = false;
    } else if (event == end_frame) {
      host.recorder.end_frame();
      model.close();
    } else if (event == begin_texture) {
      host.recorder.begin_texture();
      ++model.textures.open;
    } else if (event == end_texture) {
      host.recorder.end_texture();
      model.end_mark(model.textures, &Model::Stretch::in_texture);
    } else if (event == begin_sleep) {
      host.recorder.begin_sleep();
      ++model.sleeps.open;
    } else if (event == end_sleep) {
      host.recorder.end_sleep();
      model.end_mark(model.sleeps, &Model::Stretch::in_sleep);
    }
  }
  return model;
}

}  // namespace

TEST_CASE("any sequence of marks and calls gives the model's rows") {
  CHECK(rc::check([] {
    ScriptedHost<Recorder<FakeClock, 256>> host;
    const Model model = play(host, random_events());
    RC_ASSERT(host.recorder.row_count() == model.rows.size());
    for (std::size_t index = 0; index < model.rows.size(); ++index) {
      Row row = host.recorder.row(index);
      RC_ASSERT(sum_of_phases(row) == row.interval_ns);
      row.present_interval_ns = row.start_ns = row.dropped_before = 0;
      for (const Column& column : columns) {
        RC_ASSERT((row.*column.cell) == (model.rows[index].*column.cell));
      }
    }
  }));
}

TEST_CASE("they sum exactly at any tick rate, and no part outgrows its phases") {
  CHECK(rc::check([] {
    ScriptedHost<Recorder<ScriptedCounter, 256>> host;
    host.recorder.clock().ticks_per_ns = *rc::gen::inRange(19, 5000) / 1e3;
    play(host, random_events());
    for (std::size_t index = 0; index < host.recorder.row_count(); ++index) {
      const Row& row = host.recorder.row(index);
      RC_ASSERT(sum_of_phases(row) == row.interval_ns);
      RC_ASSERT(row.outside_wait_ns + row.sleep_ns + row.pipeline_ns + row.allocate_ns <=
                row.outside_ns + row.texture_ns + row.prepare_ns);
    }
  }));
}

TEST_CASE("with polls among the marks, the idle parts never overlap or outgrow the frame") {
  CHECK(rc::check([] {
    ScriptedHost<Recorder<FakeClock, 256>> host;
    auto& recorder = host.recorder;
    recorder.start({.warmup_frames = 0});
    for (const auto& [event, ns] : random_events()) {
      if (event == begin_frame) recorder.begin_frame();
      if (event == end_frame) recorder.end_frame();
      if (event == begin_texture) recorder.begin_texture();
      if (event == end_texture) recorder.end_texture();
      if (event == begin_sleep) recorder.begin_sleep();
      if (event == end_sleep) recorder.end_sleep();
      for (std::uint64_t turn = 0, bits = ns; turn < ns % 7; ++turn, bits /= 5) {
        host.spend(bits % 3 == 0 ? ns : ns % 5000);
        const auto answer = static_cast<Poll::Answer>(1 + bits % 3);
        recorder.end_call(recorder.begin_call(Call::wait), {.poll = {answer, bits % 2, bits % 5}});
      }
    }
    for (std::size_t index = 0; index < recorder.row_count(); ++index) {
      const Row& row = recorder.row(index);
      RC_ASSERT(sum_of_phases(row) == row.interval_ns);
      RC_ASSERT(row.sleep_ns <= row.interval_ns);
      RC_ASSERT(row.outside_wait_ns + row.sleep_ns + row.between_polls_ns <=
                row.outside_ns + row.texture_ns + row.prepare_ns);
    }
  }));
}
