// A label may be anything that a string_view parameter would take.
#include <array>

#include "rig.hpp"
#include "support/catch.hpp"

namespace {

// NOLINTBEGIN(google-explicit-constructor)
/// Its data() and size() are those of the whole buffer.
struct InBuffer : std::array<char, 16> {
  operator std::string_view() const { return data(); }
};

struct TwoConversions {
  operator std::string_view() const { return "two"; }
  operator const char*() const { return "two"; }
};

struct IntSize {
  static const char* data() { return "int"; }
  static int size() { return 3; }
  operator std::string_view() const { return "int"; }
};

struct MadeOnDemand {
  operator std::string_view() { return text = "late"; }
  std::string text;
};
// NOLINTEND(google-explicit-constructor)

}  // namespace

TEST_CASE("a label may be any text that makes a string_view") {
  Rig rig;
  Timer& timer = rig.timer;
  VkCommandBuffer commands = rig.commands;
  char buffer[16] = "array";
  const std::string text = "string";
  MadeOnDemand on_demand;
  const auto passes = [&] {
    rig.end(timer.begin_pass(commands, buffer));
    rig.end(timer.begin_pass(commands, text));
    rig.end(timer.begin_pass(commands, text.c_str()));
    rig.end(timer.begin_pass(commands, {text.data(), 3}));
    rig.end(timer.begin_pass(commands, {text.begin() + 2, text.end()}));
    rig.end(timer.begin_pass(commands, InBuffer{{"buffer"}}));
    rig.end(timer.begin_pass(commands, TwoConversions{}));
    rig.end(timer.begin_pass(commands, IntSize{}));
    rig.end(timer.begin_pass(commands, on_demand));
    const gpu::PassScope scope(timer, commands, InBuffer{{"scope"}});
  };
  for (int frame = 0; frame < 2; ++frame) {
    CHECK(rig.run(passes) ==
          "array=0 string=0 string=0 str=0 ring=0 buffer=0 two=0 int=0 late=0 scope=0");
  }
}
