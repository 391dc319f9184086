// Any text as another tool's file, with and without a choice of stream.
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = text_of(data, size);
  if (read_and_exercise(text)) return 0;
  read_and_exercise(text, {.partial = true, .process = "7", .skip_seconds = 0.001});
  return 0;
}
