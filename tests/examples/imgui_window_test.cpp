// The window for Dear ImGui, read back as text.
#include <frameledger/gpu/spans.hpp>
#include <frameledger/imgui.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/fake_driver.hpp"

namespace {

frameledger::GpuRecorder<frameledger::FakeClock, 1024, frameledger::Timeline<>> recorder;

std::string window_text() {
  static std::string text;
  ImGui::GetIO().SetClipboardTextFn = [](void*, const char* logged) { text = logged; };
  ImGui::NewFrame();
  ImGui::Begin("frameledger");
  ImGui::SetWindowSize({600, 900});
  ImGui::End();
  ImGui::LogToClipboard();
  frameledger::imgui::show_window(recorder);
  ImGui::LogFinish();
  ImGui::Render();
  return text;
}

struct Gui {
  Gui() {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().DisplaySize = {1000, 1000};
    ImGui::GetIO().Fonts->Build();
  }
  Gui(const Gui&) = delete;
  Gui& operator=(const Gui&) = delete;
  ~Gui() { ImGui::DestroyContext(); }
};

}  // namespace

TEST_CASE_METHOD(Gui,
                 "the window shows names as they are, and holds still while passes take turns") {
  fake::Driver driver;
  fake::Commands commands(driver);
  frameledger::vulkan::Timer<16> timer;
  REQUIRE(timer.open(driver.pool()));
  REQUIRE(timer.attach(recorder, "graphics"));
  recorder.route_passes(timer);
  CHECK_THAT(window_text(), contains("No capture"));

  recorder.start({.warmup_frames = 0});
  std::set<std::string> trees;
  int control_frames = 0;
  for (int frame = 0; frame < 400; ++frame) {
    recorder.begin_frame();
    {
      FRAMELEDGER_SCOPE("100%s %n##load");
      recorder.clock().advance_ns(frame == 50 ? 90'000'000 : 10'000'000);
    }
    commands.clear();
    const frameledger::gpu::Frame timed = timer.begin_frame(commands);
    {
      FRAMELEDGER_PASS(VkCommandBuffer(commands), "bloom %d");
      commands.work(2'000'000);
    }
    timer.end_frame(commands);
    driver.submit(commands);
    driver.run();
    timer.collect(timed);
    recorder.end_frame();
    const std::string text = window_text();
    if (frame < 200) continue;
    control_frames += timer.results().empty() ? 1 : 0;
    REQUIRE_THAT(text, contains("90.0 ms, ") && contains("Phases"));
    trees.insert(text.substr(text.find("Phases")));
  }
  CHECK(control_frames > 0);
  REQUIRE(trees.size() == 1);
  CHECK_THAT(*trees.begin(), contains("100%s %n##load") && contains("10.000") &&
                                 contains("bloom %d") && contains("2.000") && contains("prepare") &&
                                 !contains("texture"));
  recorder.route_passes({});
}

TEST_CASE_METHOD(Gui, "the means of the window's phases add up to that of the frame") {
  recorder.start({.warmup_frames = 0});
  std::string text;
  for (int frame = 0; frame < 120; ++frame) {
    recorder.begin_frame();
    recorder.clock().advance_ns(frame % 5 == 0 ? 5'000'000 : 10'000'000);
    if (frame % 5 == 0) {
      const frameledger::TextureScope upload(recorder);
      recorder.clock().advance_ns(5'000'000);
    }
    recorder.end_frame();
    text = window_text();
  }
  CHECK_THAT(text, contains(" 9.000") && contains(" 1.000"));
}
