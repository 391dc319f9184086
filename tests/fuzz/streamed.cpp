// Any bytes as the one chunk of a FILE.partial, with the checksum that lets them be read.
#include <frameledger/detail/capture/chunks.hpp>
#include <frameledger/labels.hpp>

#include "analysis/error.hpp"
#include "exercise.hpp"
#include "support/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ScratchFolder folder;
  const std::string payload = text_of(data, size);
  const std::uint32_t prefix[] = {static_cast<std::uint32_t>(size),
                                  frameledger::detail::hash(payload)};
  write_file(folder / "input",
             std::string(frameledger::detail::partial_magic) +
                 std::string(reinterpret_cast<const char*>(prefix), sizeof prefix) + payload);
  try {
    exercise(frameledger::analysis::read_capture(folder / "input", {.partial = true}));
  } catch (const frameledger::analysis::Error&) {
    // A refusal is a right answer.
  }
  return 0;
}
