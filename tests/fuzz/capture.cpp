// Any text as a capture, whole and in part.
#include "exercise.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = text_of(data, size);
  if (!read_and_exercise(text)) read_and_exercise(text, {.partial = true});
  return 0;
}
