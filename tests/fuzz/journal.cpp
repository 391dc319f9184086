// Any bytes as the FILE.partial.stacks of a sound capture.
#include "analysis/capture_text.hpp"
#include "analysis/read/stack_journal.hpp"
#include "exercise.hpp"
#include "support/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using frameledger::analysis::Sink;
  static const ScratchFolder folder;
  static const std::string frames = CaptureText{{"process: pid=1 name=game"}}
                                        .add({.prepare = 2}, 4)
                                        .add({.prepare = 32})
                                        .add({.prepare = 2}, 3)
                                        .text();
  write_file(folder / "input", text_of(data, size));
  const auto render = [](const Sink& put) {
    put(frames);
    return frameledger::Result{};
  };
  std::string text;
  const Sink append = [&text](std::string_view piece) { text += piece; };
  if (frameledger::analysis::render_with_stacks(render, folder / "input", append)) {
    read_and_exercise(text);
  }
  return 0;
}
