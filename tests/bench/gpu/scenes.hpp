// The GPU work that the benchmark times.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/commands.hpp"
#include "common/resources.hpp"

enum class Scene { barriers, independent, graphics };

inline std::string_view name_of(Scene scene) {
  if (scene == Scene::graphics) return "graphics";
  return scene == Scene::barriers ? "barriers" : "independent";
}

/// 64 dispatches of about 10 us on an H100, or 24 render passes of different lengths.
class Scenes {
 public:
  /// `scale` multiplies the work of every pass.
  Scenes(const example::Device& device, double scale);

  static std::uint32_t passes_of(Scene scene) { return scene == Scene::graphics ? 24 : 64; }
  void begin(const example::Commands& commands, Scene scene) const;
  void record_pass(const example::Commands& commands, Scene scene, std::uint32_t pass) const;
  /// What follows a pass, outside its stamps.
  static void separate(const example::Commands& commands, Scene scene) {
    if (scene != Scene::independent) commands.barrier();
  }

 private:
  const example::Device& device_;
  double scale_;
  example::Buffer results_;
  example::Image target_;
  example::Bindings bindings_;
  example::Owned<VkPipeline> compute_;
  example::Owned<VkPipeline> graphics_;
};
