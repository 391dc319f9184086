// bench-layer-gpu [LOAD]: how much longer the layer makes a frame on a real GPU, by default.
//
// One process opens the GPU three times: with the layer, and twice without. They take turns, and
// the two without show the noise. A frame is some submits of one dispatch each, and a wait.
#include <fmt/format.h>

#include <chrono>
#include <deque>
#include <filesystem>

#include "bench/gpu/scenes.hpp"
#include "figures.hpp"
#include "support/files.hpp"

namespace {

constexpr int rounds = 9;
constexpr int turns_in_round = 8;
constexpr int frames_in_turn = 8;  // so a round has the 64 frames of which the layer samples one

struct Load {
  std::string_view name;
  int submits;
  double scale;          ///< of a dispatch of about 10 µs
  bool signals = false;  ///< a timeline semaphore, in every submit
  bool varies = false;   ///< by up to a quarter of the submits
};

constexpr Load loads[] = {{"3", 3, 150},
                          {"20", 20, 20},
                          {"200", 200, 2},
                          {"200 short", 200, 0.3},
                          {"200 that signal", 200, 2, true},
                          {"150 to 200", 200, 2, false, true},
                          {"150 to 200 that signal", 200, 2, true, true}};

class Player {
 public:
  Player(const example::Device& device, const Load& load)
      : device_(device), load_(load), scenes_(device, load.scale) {
    for (int index = 0; index < load.submits; ++index) {
      const example::Commands& commands = buffers_.emplace_back(device, device.graphics);
      commands.begin(0);
      scenes_.begin(commands, Scene::barriers);
      commands.barrier();
      scenes_.record_pass(commands, Scene::barriers, 0);
      commands.end();
    }
  }

  /// Returns the milliseconds that they took.
  double play(int frames) {
    const auto start = std::chrono::steady_clock::now();
    for (int done = 0; done < frames; ++done) frame();
    const auto took = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::milli>(took).count();
  }

 private:
  static constexpr VkSemaphoreTypeCreateInfo timeline_type{
      .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};

  void frame() {
    const int left_out = load_.varies ? ++frames_ * 37 % (load_.submits / 4) : 0;
    device_.vk.vkResetFences(device_.handle, 1, fence_.address());
    for (int index = left_out; index < load_.submits; ++index) {
      const VkCommandBufferSubmitInfo buffer{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                             buffers_[index]};
      const VkSemaphoreSubmitInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr,
                                         timeline_, ++signalled_,
                                         VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
      const VkSubmitInfo2 batch{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .commandBufferInfoCount = 1,
                                .pCommandBufferInfos = &buffer,
                                .signalSemaphoreInfoCount = load_.signals ? 1U : 0U,
                                .pSignalSemaphoreInfos = &signal};
      const bool has_fence = index + 1 == load_.submits && !load_.signals;
      example::check(device_.vk.vkQueueSubmit2(device_.graphics.handle, 1, &batch,
                                               has_fence ? VkFence(fence_) : VK_NULL_HANDLE));
    }
    if (!load_.signals) return example::wait_for(device_, fence_);
    const VkSemaphoreWaitInfo wait{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, timeline_.address(), &signalled_};
    example::check(device_.vk.vkWaitSemaphores(device_.handle, &wait, UINT64_MAX));
  }

  const example::Device& device_;
  Load load_;
  Scenes scenes_;
  std::deque<example::Commands> buffers_;
  example::Owned<VkFence> fence_ = example::create_fence(device_);
  example::Owned<VkSemaphore> timeline_ = device_.create(
      device_.vk.vkCreateSemaphore, device_.vk.vkDestroySemaphore,
      VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline_type});
  std::uint64_t signalled_ = 0;
  int frames_ = 0;
};

/// The layer is found beside this program, so that both can be copied to a machine with a GPU.
void switch_layer_on(const std::string& capture) {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const char* const folders = std::getenv("XDG_DATA_DIRS");
  const std::string with_layer = fmt::format(
      "{}/share:{}", prefix.string(), folders != nullptr ? folders : "/usr/local/share:/usr/share");
  setenv("XDG_DATA_DIRS", with_layer.c_str(), 1);
  setenv("FRAMELEDGER_LAYER", "1", 1);
  setenv("FRAMELEDGER_LAYER_FRAME_END", "wait", 1);
  setenv("FRAMELEDGER_LAYER_OUTPUT", capture.c_str(), 0);
}

void race(const Load& load, const example::Device& bare, const example::Device& twin,
          const example::Device& layered) {
  Player players[] = {{bare, load}, {twin, load}, {layered, load}};
  // The same number for each, since they vary in step.
  for (Player& player : players) player.play(80);
  std::vector<double> frame_ms;
  std::vector<double> noise;
  std::vector<double> added;
  for (int round = 0; round < rounds; ++round) {
    double ms[3] = {};
    for (int turn = 0; turn < 3 * turns_in_round; ++turn) {
      ms[turn % 3] += players[turn % 3].play(frames_in_turn);
    }
    const double without_ms = (ms[0] + ms[1]) / 2;
    frame_ms.push_back(without_ms / (turns_in_round * frames_in_turn));
    noise.push_back(100 * (ms[1] / ms[0] - 1));
    added.push_back(100 * (ms[2] / without_ms - 1));
  }
  fmt::print("{:<24}{:>9.2f}{:>+9.2f}{:>+9.2f}   target 1.00  {}\n", load.name, median(frame_ms),
             median(noise), median(added), median(added) <= 1 ? "met" : "MISSED");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const ScratchFolder folder;
  const example::Device bare;
  const example::Device twin;
  switch_layer_on(folder / "capture.tsv");
  {
    const example::Device layered;
    fmt::print("{}\nsubmits a frame          frame ms  noise %  added %\n",
               bare.properties.deviceName);
    for (const Load& load : loads) {
      if (argc == 1 || load.name == argv[1]) race(load, bare, twin, layered);
    }
  }
  if (std::filesystem::exists(std::getenv("FRAMELEDGER_LAYER_OUTPUT"))) return 0;
  fmt::print(stderr, "The layer wrote no capture, so these figures are not of the layer.\n");
  return 1;
}
