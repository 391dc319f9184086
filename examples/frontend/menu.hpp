// The frontend's menu, drawn on the CPU.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace example {

class Menu {
 public:
  static constexpr uint32_t width = 192;
  static constexpr uint32_t height = 108;
  struct Pixel {
    uint8_t red, green, blue, alpha;
  };
  using Pixels = std::array<Pixel, width * height>;

  /// Draws the entries, with a cursor that moves as time goes by, and `status` beside them.
  const Pixels& draw(double seconds, std::string_view status);

 private:
  void fill(uint32_t left, uint32_t top, uint32_t right, uint32_t bottom, Pixel color);
  void print(uint32_t left, uint32_t top, std::string_view text, Pixel color);

  Pixels pixels_ = {};
};

}  // namespace example
