#include "rig.hpp"

template class gpu::Timer<frameledger::vulkan::QueryPool>;

namespace {

void add_field(std::string& text, std::string_view name, std::uint64_t value) {
  text.append(text.empty() ? "" : " ").append(name).append("=" + std::to_string(value));
}

}  // namespace

std::string text_of(const Timer::ResultsType& results) {
  std::string text;
  for (const gpu::PassResult& pass : results) add_field(text, pass.label, pass.duration_ns());
  return text;
}

Rig::Rig(const fake::Features& features, const gpu::TimerOptions& options)
    : driver(features), opened(timer.open(driver.pool(), options)) {}

Rig::~Rig() { driver.run(); }

gpu::Pass Rig::begin(std::string_view label, const gpu::PassOptions& options) {
  return begin(commands, label, options);
}

gpu::Pass Rig::begin(fake::Commands& into, std::string_view label,
                     const gpu::PassOptions& options) {
  return timer.begin_pass(into, label, options);
}

gpu::Pass Rig::begin(gpu::FixedPass pass, const gpu::PassOptions& options) {
  return timer.begin_pass(commands, pass, options);
}

void Rig::end(fake::Commands& into, gpu::Pass pass) { timer.end_pass(into, pass); }

gpu::Pass Rig::pass(std::string_view label, std::uint64_t ticks, const gpu::PassOptions& options) {
  const gpu::Pass begun = begin(label, options);
  commands.work(ticks);
  end(begun);
  return begun;
}

void Rig::pass_at(std::string_view label, std::uint64_t start, std::uint64_t end) {
  commands.at(start);
  pass(label, end - start);
}

gpu::Frame Rig::begin_frame() {
  commands.clear();
  return timer.begin_frame(commands);
}

void Rig::end_frame(fake::Commands& into) { timer.end_frame(into); }

gpu::Frame Rig::record(const Body& body) {
  const gpu::Frame frame = begin_frame();
  body();
  end_frame();
  return frame;
}

gpu::Frame Rig::submit_work(std::uint64_t ticks) {
  const gpu::Frame frame = record([&] { pass("work", ticks); });
  driver.submit(commands);
  return frame;
}

std::string Rig::collect(gpu::Frame frame) {
  const Collected collected = timer.collect(frame);
  if (collected == Collected::ready) return text_of(timer.results());
  return collected == Collected::pending ? "pending" : "none";
}

void Rig::finish() {
  driver.submit(commands);
  driver.run();
}

std::string Rig::run(const Body& body) {
  const gpu::Frame frame = record(body);
  finish();
  return collect(frame);
}

void Rig::warm_up() {
  for (std::uint32_t block = 0; block <= gpu::TimerOptions{}.frames_in_flight; ++block) {
    submit_work(1);
  }
  driver.run();
  timer.collect_all();
}

std::string Rig::losses() const {
  std::string text;
  for (std::size_t loss = 0; loss < frameledger::loss_count; ++loss) {
    const std::uint64_t count = timer.losses(static_cast<Loss>(loss));
    if (count != 0) add_field(text, frameledger::loss_names[loss], count);
  }
  return text;
}
