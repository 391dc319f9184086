#include "run/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "analysis/error.hpp"
#include "analysis/text.hpp"

namespace frameledger::run {

namespace fs = std::filesystem;

std::string read_whole(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(text).str();
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); at != fs::end(at); at.increment(error)) {
    paths.push_back(at->path());
  }
  return paths;
}

namespace {

fs::path folder_in(const char* parent) {
  return fs::path(parent) / fmt::format("frameledger-{}", geteuid());
}

bool make_own(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat about {};
  return lstat(folder.c_str(), &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid();
}

}  // namespace

fs::path user_folder() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  const bool usable = runtime != nullptr && runtime[0] == '/' && access(runtime, W_OK) == 0;
  fs::path folder = folder_in(usable ? runtime : "/tmp");
  if (make_own(folder)) return folder;
  throw analysis::Error(fmt::format("{} is not a folder of yours. Set XDG_RUNTIME_DIR to one.",
                                    analysis::printable_path(folder)));
}

fs::path shared_user_folder() { return make_own(folder_in("/tmp")) ? folder_in("/tmp") : ""; }

/// Byte 0 of the file stands for the machine, and each other one for an output's path.
RunLock::RunLock(const fs::path& output, bool concurrent) {
  const fs::path path = user_folder() / "lock";
  const auto lock = [this](int command, short kind, off_t byte) {
    const struct flock range = {.l_type = kind, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(file_, command, &range) == 0;
  };
  file_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  std::string refusal;
  if (file_ < 0) {
    refusal = fmt::format("cannot create {}: {}. Set XDG_RUNTIME_DIR to another folder.",
                          analysis::printable_path(path), std::strerror(errno));
  } else if (!concurrent && !lock(F_OFD_SETLK, F_WRLCK, 0)) {
    refusal =
        "another 'frameledger run' of yours is measuring, and each would disturb the other. Wait "
        "for it, or add --concurrent.";
  } else if (!lock(F_OFD_SETLK, F_WRLCK, 1 + static_cast<off_t>(fs::hash_value(output) / 4))) {
    refusal = fmt::format("another 'frameledger run' is writing {}. Give -o another path.",
                          analysis::printable_path(output));
  } else {
    lock(F_OFD_SETLKW, F_RDLCK, 0);
    return;
  }
  close(file_);
  throw analysis::Error(refusal);
}

RunLock::~RunLock() { close(file_); }

double MachineLoad::others_cpu_seconds() {
  std::istringstream totals(read_whole("/proc/stat"));
  std::string heading;
  double user = 0;
  double niced = 0;
  double kernel = 0;
  totals >> heading >> user >> niced >> kernel;
  tms own{};
  times(&own);
  const auto ours = own.tms_utime + own.tms_stime + own.tms_cutime + own.tms_cstime;
  return (user + niced + kernel - static_cast<double>(ours)) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

std::string MachineLoad::warning(double uncollected_cpu_seconds) const {
  constexpr double busy_share = 0.25;
  constexpr double shortest_seconds = 0.25;  // the kernel counts in hundredths
  const double seconds = since_.seconds();
  const double cores_used =
      (others_cpu_seconds() - uncollected_cpu_seconds - before_seconds_) / seconds;
  const auto cores = static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  if (seconds < shortest_seconds || cores_used < busy_share * cores) return {};
  return fmt::format("the machine was busy: other programs used {:.1f} of its {:.0f} CPU cores",
                     cores_used, cores);
}

}  // namespace frameledger::run
