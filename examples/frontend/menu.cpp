#include "menu.hpp"

#include <algorithm>
#include <cctype>

namespace example {
namespace {

constexpr uint32_t glyph_width = 3;
constexpr uint32_t glyph_height = 5;
constexpr uint32_t line_height = 9;

// One octal digit for each row of three pixels, from the top.
constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.";
constexpr std::array<uint16_t, alphabet.size()> glyphs = {
    025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227, 011152,
    055655, 044447, 057755, 065555, 025552, 065644, 025563, 065655, 034216, 072222,
    055557, 055552, 055775, 055255, 055222, 071247, 075557, 026227, 061247, 061216,
    055711, 074616, 034757, 071222, 075757, 075716, 000002};

constexpr std::array<std::string_view, 6> entries = {"Resume",     "Restart", "Save state",
                                                     "Load state", "Shaders", "Close content"};

uint16_t glyph_of(char character) {
  const auto index = alphabet.find(char(std::toupper(static_cast<unsigned char>(character))));
  return index == std::string_view::npos ? 0 : glyphs[index];
}

}  // namespace

const Menu::Pixels& Menu::draw(double seconds, std::string_view status) {
  constexpr Pixel white{235, 235, 235, 255};
  constexpr Pixel amber{255, 190, 70, 255};
  fill(0, 0, width, height, {16, 20, 36, 255});
  fill(0, 0, width, 15, {44, 60, 110, 255});
  print(8, 5, "Quick menu", white);

  const auto selected = std::size_t(seconds * 2) % entries.size();
  for (uint32_t i = 0; i < entries.size(); ++i) {
    const uint32_t top = 24 + 13 * i;
    if (i == selected) fill(4, top - 3, 88, top + glyph_height + 3, {60, 120, 90, 255});
    print(8, top, entries[i], white);
  }
  print(104, 24, status, amber);
  return pixels_;
}

void Menu::fill(uint32_t left, uint32_t top, uint32_t right, uint32_t bottom, Pixel color) {
  for (uint32_t y = top; y < std::min(bottom, height); ++y) {
    for (uint32_t x = left; x < std::min(right, width); ++x) pixels_[y * width + x] = color;
  }
}

void Menu::print(uint32_t left, uint32_t top, std::string_view text, Pixel color) {
  constexpr uint32_t bits = glyph_width * glyph_height;
  uint32_t pen = left;
  for (const char character : text) {
    if (character == '\n') {
      pen = left;
      top += line_height;
      continue;
    }
    const uint16_t glyph = glyph_of(character);
    for (uint32_t bit = 0; bit < bits; ++bit) {
      const uint32_t x = pen + bit % glyph_width;
      const uint32_t y = top + bit / glyph_width;
      if (glyph >> (bits - 1 - bit) & 1) fill(x, y, x + 1, y + 1, color);
    }
    pen += glyph_width + 1;
  }
}

}  // namespace example
