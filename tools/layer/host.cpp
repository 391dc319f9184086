#include "layer/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <span>

namespace frameledger::layer {
namespace {

std::string build_id_in(const char* notes, std::size_t size, std::size_t alignment) {
  const auto padded = [alignment](std::size_t at) { return (at + alignment - 1) & -alignment; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    ElfW(Nhdr) note;
    std::memcpy(&note, notes + at, sizeof note);
    const std::string_view owner(notes + at + sizeof note, note.n_namesz);
    const std::size_t content = padded(at + sizeof note + note.n_namesz);
    if (content + note.n_descsz > size) break;
    if (note.n_type == NT_GNU_BUILD_ID &&
        owner == std::string_view(ELF_NOTE_GNU, sizeof ELF_NOTE_GNU)) {
      const auto* bytes = reinterpret_cast<const unsigned char*>(notes + content);
      return fmt::format("{:02x}", fmt::join(bytes, bytes + note.n_descsz, ""));
    }
    at = padded(content + note.n_descsz);
  }
  return {};
}

std::string executable_build_id() {
  dl_phdr_info executable{};
  const auto take_first = [](dl_phdr_info* object, std::size_t, void* into) {
    *static_cast<dl_phdr_info*>(into) = *object;
    return 1;
  };
  dl_iterate_phdr(take_first, &executable);
  for (const auto& segment : std::span(executable.dlpi_phdr, executable.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE) continue;
    const auto* notes = reinterpret_cast<const char*>(executable.dlpi_addr + segment.p_vaddr);
    std::string id = build_id_in(notes, segment.p_memsz, segment.p_align == 8 ? 8 : 4);
    if (!id.empty()) return id;
  }
  return {};
}

[[gnu::cold]] Host read_host() {
  std::vector<std::string> environment;
  // A set-uid program must not write where its caller says.
  char** entry = getauxval(AT_SECURE) != 0 ? nullptr : environ;
  while (entry != nullptr && *entry != nullptr) environment.emplace_back(*entry++);
  ParsedSettings parsed = parse_settings(environment);
  for (const std::string& problem : parsed.problems) say(problem + ". The layer stays off.");
  Settings& settings = parsed.settings;
  std::error_code error;
  if (auto path = std::filesystem::absolute(settings.output, error); !error) settings.output = path;

  const std::string_view invoked = program_invocation_name;
  std::string name(invoked.substr(invoked.find_last_of("/\\") + 1));  // Wine gives a Windows path
  if (!settings.process.empty() && settings.process != name) settings.enabled = false;
  return {std::move(settings), std::move(name), executable_build_id()};
}

}  // namespace

const Host& host() {
  static const Host& the_host = *new Host(read_host());
  return the_host;
}

void announce_process() {
  static std::atomic<pid_t> announced = 0;
  if (announced.exchange(getpid()) == getpid()) return;
  ReportFile().publish(host().settings.enabled ? Report::Stage::loaded : Report::Stage::ignored);
}

void say(std::string_view text) noexcept {
  const auto piece = [](std::string_view of) {
    return iovec{const_cast<char*>(of.data()), of.size()};
  };
  const iovec line[] = {piece("frameledger: "), piece(text), piece("\n")};
  [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, line, 3);
}

ReportFile::ReportFile() {
  if (host().settings.run_folder.empty()) return;
  report.pid = getpid();
  report.name.assign(host().name);
  report.build.assign(host().build);
  std::string path = fmt::format("{}/{}XXXXXX", host().settings.run_folder, report_prefix);
  file_ = mkostemp(path.data(), O_CLOEXEC);
}

ReportFile::~ReportFile() {
  if (file_ >= 0) close(file_);
}

void ReportFile::publish(Report::Stage stage) noexcept {
  if (file_ < 0) return;
  report.stage = stage;
  report.checksum = report.expected_checksum();
  [[maybe_unused]] const ssize_t written = pwrite(file_, &report, sizeof report, 0);
}

}  // namespace frameledger::layer
