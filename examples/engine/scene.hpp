// The GPU work of a small renderer: a city with shadows, particles and post-processing. There is
// no instrumentation here; renderer.cpp puts these steps in order and times them.
#pragma once

#include <array>

#include "common/commands.hpp"
#include "common/resources.hpp"

namespace example {

inline constexpr uint32_t frames_in_flight = 3;

/// What a step needs to know of its frame.
struct Moment {
  uint32_t slot;  ///< Which of the frames in flight.
  float seconds;
};

class Scene {
 public:
  static constexpr int shadow_cascades = 2;

  /// A run of boxes that one thread can draw.
  struct Batch {
    const char* name;
    uint32_t first;
    uint32_t count;
  };
  static constexpr std::array<Batch, 3> batches = {
      {{"old town", 0, 64}, {"downtown", 64, 192}, {"sparks", 256, 256}}};

  enum class Effect { occlusion, fog, blur_across, blur_down, tonemap };

  explicit Scene(const Device& device);

  /// For any queue that computes. Drawing reads the result.
  void simulate_particles(const Commands& commands, Moment moment) const;

  void begin_shadows(const Commands& commands) const;
  void draw_cascade(const Commands& commands, Moment moment, int cascade) const;

  /// Begins a render pass that takes secondary command buffers, from `begin_batch`.
  void begin_geometry(const Commands& commands) const;
  void begin_batch(const Commands& secondary) const;
  void draw_batch(const Commands& secondary, Moment moment, const Batch& batch) const;

  /// Waits for all earlier commands, then runs one compute shader over the picture.
  void apply(const Commands& commands, Moment moment, Effect effect) const;

  VkExtent2D extent() const { return color_.extent; }

 private:
  void bind(const Commands& commands, Moment moment, VkPipelineBindPoint point, VkPipeline pipeline,
            int variant) const;

  const Device& device_;
  Image color_, glow_, scratch_, depth_, shadow_atlas_;
  std::vector<Buffer> particles_;  // These two have one for each frame in flight.
  std::vector<Bindings> bindings_;
  Owned<VkPipeline> simulate_, shadow_, geometry_, occlusion_, fog_, blur_, tonemap_;
};

}  // namespace example
