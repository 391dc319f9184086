// Any bytes as a control file, and as a log.
#include <algorithm>
#include <cstdlib>
#include <frameledger/control.hpp>

#include "embed/memory_log.hpp"
#include "support/files.hpp"

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace frameledger;
  static const ScratchFolder folder;
  const std::string text(data, data + size);
  const std::string control = folder / "control";
  write_file(control, text);

  MemoryLog log;
  log.start("fuzz");
  const std::optional<Request> request = take_control(control, log);
  require(std::filesystem::exists(control) == (size > max_control_bytes));
  if (request) {
    // The C library reads the same number, whatever surrounds it.
    std::string plain = text;
    std::erase(plain, '\0');
    std::replace(plain.begin(), plain.end(), ',', '.');
    const double expected = std::strtod(&plain[plain.find_first_of("0123456789")], nullptr);
    require(request->seconds >= 1 && request->seconds <= 60);
    require(std::abs(request->seconds - expected) < 1e-9);
  }

  // Either way the log gains one line of plain text, which cannot pass for a start.
  require(log.lines.size() == 2);
  require(log.levels[1] == (request ? LogLevel::info : LogLevel::warning));
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; };
  require(std::count_if(log.lines[1].begin(), log.lines[1].end(), is_control) == 1);
  require(last_build(log.text()) == "fuzz");
  require(last_build(text + "\n" + log.text()) == "fuzz");
  require(last_build(text).value_or("").find('\n') == std::string::npos);
  return 0;
}
