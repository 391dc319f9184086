// Any sequence of marks and calls, against a model that charges each nanosecond as it passes.
#include <rapidcheck.h>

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

struct Model {
  std::vector<Row> rows;
  Row open{};
  bool in_frame = false;
  bool anchored = false;
  int textures = 0;
  int sleeps = 0;

  void pass(std::uint64_t ns, Call call = {}) {
    const bool own_phase = in_frame && textures == 0 && call != Call{} && call <= Call::wait;
    const std::size_t phase = own_phase  ? 3 + static_cast<std::size_t>(call)
                              : textures ? 2
                              : in_frame ? 3
                                         : 1;
    open.*columns[phase].cell += ns;
    open.interval_ns += ns;
    if (call == Call{} && sleeps) open.sleep_ns += ns;
    if ((call == Call::wait || call == Call::present) && !own_phase) open.outside_wait_ns += ns;
    if (call == Call::pipeline) open.pipeline_ns += ns;
    if (call == Call::allocate) open.allocate_ns += ns;
    if (call == Call::present) ++open.present_calls;
  }

  void close() {
    if (!in_frame) return;
    if (anchored) rows.push_back(open);
    open = {};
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
    } else if (event == begin_texture || event == end_texture) {
      event == begin_texture ? host.recorder.begin_texture() : host.recorder.end_texture();
      model.textures = std::max(0, model.textures + (event == begin_texture ? 1 : -1));
    } else if (event == begin_sleep || event == end_sleep) {
      event == begin_sleep ? host.recorder.begin_sleep() : host.recorder.end_sleep();
      model.sleeps = std::max(0, model.sleeps + (event == begin_sleep ? 1 : -1));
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
