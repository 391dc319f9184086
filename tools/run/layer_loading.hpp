// Gets the Vulkan loader to load the layer, and finds out why it did not.
#pragma once

#include <filesystem>
#include <string>

#include "run/session.hpp"

namespace frameledger::run {

class LayerLoading {
 public:
  /// Finds the layer beside this program, in its build tree or install prefix. Throws
  /// `analysis::Error`.
  LayerLoading();

  /// The user's own choice of layers stays as it is.
  void add_to(Environment& environment) const;

  /// Notes which graphics libraries a process has loaded, and what would keep the layer out of it.
  void inspect(const Member& process);

  bool saw_vulkan() const { return saw_vulkan_; }
  /// A sentence, if inspect() has seen why a process has no layer. It lacks its full stop.
  std::string obstacle() const { return saw_vulkan_ ? vulkan_obstacle_ : opengl_obstacle_; }

 private:
  std::string obstacle_in(const Member& process) const;
  std::filesystem::path manifest_folder() const { return data_ / "vulkan/implicit_layer.d"; }
  std::filesystem::path manifest(std::size_t bits) const;

  std::filesystem::path data_;  ///< the `share` folder
  bool saw_vulkan_ = false;
  std::string vulkan_obstacle_;
  std::string opengl_obstacle_;
};

}  // namespace frameledger::run
