#include "run/family.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "analysis/error.hpp"
#include "analysis/text.hpp"
#include "run/system.hpp"

namespace frameledger::run {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1, nullptr);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](auto& of) { return of.data(); });
  return pointers;
}

std::multimap<pid_t, pid_t> children_by_parent() {
  std::multimap<pid_t, pid_t> children;
  for (const std::filesystem::path& folder : list_folder("/proc")) {
    const pid_t pid = std::atoi(folder.filename().c_str());
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string line = pid > 0 ? read_whole(folder / "stat") : "";
    const std::size_t name_end = line.rfind(')');
    if (name_end == std::string::npos || name_end + 4 >= line.size()) continue;
    children.emplace(std::atoi(&line[name_end + 4]), pid);
  }
  return children;
}

[[noreturn]] void refuse(const std::string& program, int error) {
  const char* remedy = error == ENOENT   ? " Check its name. One in this folder needs ./ before it."
                       : error == EACCES ? " Check that it is a file, and executable."
                                         : "";
  throw analysis::Error(fmt::format("cannot start {}: {}.{}", analysis::printable(program),
                                    std::strerror(error), remedy));
}

}  // namespace

Interrupts::Interrupts() {
  std::signal(SIGCHLD, SIG_DFL);  // if ignored, children would leave no status
  sigemptyset(&held_);
  for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGCHLD}) sigaddset(&held_, number);
  struct sigaction on_hangup {};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&held_, SIGHUP);  // as under nohup
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

Interrupts::~Interrupts() {
  const timespec no_wait{};
  while (sigtimedwait(&held_, nullptr, &no_wait) > 0) {
  }
  sigprocmask(SIG_SETMASK, &before_, nullptr);
}

bool Interrupts::pause() const {
  const timespec moment{0, 50'000'000};
  const int number = sigtimedwait(&held_, nullptr, &moment);
  return number > 0 && number != SIGCHLD;
}

Family::Family(std::vector<std::string> command, std::vector<std::string> environment,
               const Interrupts& interrupts)
    : interrupts_(interrupts) {
  strangers_ = members();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) != 0) refuse(command.front(), errno);

  // It stays in our process group, so that it can use the terminal.
  program_ = fork();
  if (program_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &interrupts.mask_before(), nullptr);
    execvpe(arguments.front(), arguments.data(), variables.data());
    const int error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  int error = errno;
  close(failure[1]);
  const bool failed = program_ < 0 || read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  if (!failed) return;
  if (program_ > 0) waitpid(program_, nullptr, 0);
  refuse(command.front(), error);
}

bool Family::is_alive() {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) statuses_[ended] = status;
  return ended == 0 && (strangers_.empty() || !status_of(program_) || !members().empty());
}

std::vector<pid_t> Family::members() const {
  const std::multimap<pid_t, pid_t> children = children_by_parent();
  std::vector<pid_t> found = {getpid()};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (auto [child, end] = children.equal_range(found[next]); child != end; ++child) {
      if (std::count(strangers_.begin(), strangers_.end(), child->second) != 0) continue;
      found.push_back(child->second);
    }
  }
  found.erase(found.begin());
  return found;
}

void Family::end() {
  constexpr double asking_seconds = 3;
  constexpr double killing_seconds = 10;  // one that is stuck in the kernel cannot be ended
  const Stopwatch since;
  std::vector<pid_t> asked;
  for (bool impatient = false; is_alive() && since.seconds() < killing_seconds;) {
    for (const pid_t member : members()) {
      if (impatient) kill(member, SIGKILL);
      if (impatient || std::count(asked.begin(), asked.end(), member) != 0) continue;
      asked.push_back(member);
      kill(member, SIGTERM);
    }
    impatient |= interrupts_.pause() || since.seconds() > asking_seconds;
  }
}

std::optional<int> Family::status_of(pid_t member) const {
  const auto found = statuses_.find(member);
  return found != statuses_.end() ? std::optional(found->second) : std::nullopt;
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace frameledger::run
