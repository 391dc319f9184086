// A host split over shared libraries, on a real driver, under AddressSanitizer.
#include <dlfcn.h>

#include <memory>
#include <set>

#include "common/commands.hpp"
#include "plugin.hpp"
#include "scripted_calls.hpp"
#include "support/catch.hpp"

using namespace frameledger;

// The driver's own leaks cannot be told from ours once the loader has unloaded it.
extern "C" __attribute__((visibility("default"))) const char* __asan_default_options() {
  return "detect_leaks=0";
}

namespace {

class Library {
 public:
  explicit Library(const char* path) : path_(path), handle_(dlopen(path, RTLD_NOW)) {
    REQUIRE(handle_ != nullptr);
  }
  const Plugin* operator->() const { return static_cast<const Plugin*>(dlsym(handle_, "plugin")); }

  void unload() {
    dlclose(handle_);
    REQUIRE(dlopen(path_, RTLD_NOW | RTLD_NOLOAD) == nullptr);
  }

 private:
  const char* path_;
  void* handle_;
};

struct Host {
  Host() { start_anchored(recorder); }

  bool is_timed() {
    const auto wait = [&] { REQUIRE(device.vk.vkDeviceWaitIdle(device.handle) == VK_SUCCESS); };
    return frame_of(recorder, wait).wait_ns != 0;
  }
  bool is_plain() const { return std::memcmp(&plain, &device.vk, sizeof plain) == 0; }

  std::unique_ptr<SharedRecorder> storage = std::make_unique<SharedRecorder>();
  SharedRecorder& recorder = *storage;
  example::Device device;
  const VolkDeviceTable plain = device.vk;
};

}  // namespace

TEST_CASE_METHOD(Host, "a plug-in that hooks and times a pass is reloaded ten times") {
  SharedTimer timer;
  REQUIRE(timer.open({device.vk,
                      {.device = device.handle,
                       .family = device.graphics.properties,
                       .timestamp_period = device.properties.limits.timestampPeriod}},
                     {.every_pass = true}));
  REQUIRE(timer.attach(recorder, "graphics"));
  const example::Commands commands(device, device.graphics);

  for (int load = 0; load < 10; ++load) {
    Library library(FIRST_PLUGIN);
    REQUIRE(library->instrument(device.vk, recorder));
    library->begin_frame(recorder);
    commands.begin();
    const gpu::Frame frame = timer.begin_frame(commands);
    library->draw(timer, commands);
    timer.end_frame(commands);
    commands.end();
    commands.submit_and_wait();
    library.unload();

    REQUIRE(is_plain());
    recorder.end_frame();
    CHECK(recorder.row(recorder.row_count() - 1).submit_ns > 0);
    CHECK(timer.collect(frame) == gpu::Collected::ready);
  }

  std::multiset<std::string> passes;
  recorder.gpu().for_each_span([&](const frameledger::Span& span) {
    if (span.depth != 0) passes.emplace(recorder.gpu().labels[span.label]);
  });
  CHECK(passes.size() == 10);
  CHECK(passes.count("a plug-in's literal") == 10);
}

TEST_CASE_METHOD(Host, "hooks that one library made are used by another") {
  SharedHooks hooks = vulkan::instrument(device.vk, recorder);
  Library library(FIRST_PLUGIN);
  device.vk = plain;
  library->refresh(hooks);
  library.unload();
  CHECK(is_timed());

  library = Library(FIRST_PLUGIN);
  library->unhook(hooks);
  library.unload();
  CHECK(is_plain());
  CHECK(vulkan::instrument(device.vk, recorder));
}

TEST_CASE_METHOD(Host, "libraries that hook one table may go in any order") {
  SharedHooks hooks = vulkan::instrument(device.vk, recorder);
  Library lower(FIRST_PLUGIN);
  Library upper(SECOND_PLUGIN);
  REQUIRE(lower->instrument(device.vk, recorder));
  REQUIRE(upper->instrument(device.vk, recorder));
  hooks.refresh();  // must not make a loop of the three
  CHECK(is_timed());

  lower.unload();
  CHECK(is_timed());
  hooks.reset();
  CHECK(is_timed());
  upper.unload();
  CHECK(is_plain());
}
