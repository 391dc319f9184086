#include "run/family.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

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

std::multimap<pid_t, Member> children_by_parent() {
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  std::multimap<pid_t, Member> children;
  for (const std::filesystem::path& folder : list_folder("/proc")) {
    const pid_t pid = std::atoi(folder.filename().c_str());
    // "PID (NAME) STATE PARENT", nine more fields, and the times. The name may hold anything.
    const std::string line = pid > 0 ? read_whole(folder / "stat") : "";
    const std::size_t name_start = line.find('(') + 1;
    const std::size_t name_end = line.rfind(')');
    if (name_end == std::string::npos) continue;
    std::istringstream fields(line.substr(name_end + 1));
    std::string unused;
    pid_t parent = 0;
    double user_ticks = 0;
    double kernel_ticks = 0;
    fields >> unused >> parent;
    for (int field = 0; field < 9; ++field) fields >> unused;
    fields >> user_ticks >> kernel_ticks;
    children.emplace(parent, Member{pid, line.substr(name_start, name_end - name_start),
                                    (user_ticks + kernel_ticks) / ticks_per_second});
  }
  return children;
}

const char* remedy_for(const std::string& program, int error) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(program, ignored)) return "";
  if (program.find('/') == std::string::npos)
    return " One in this folder needs ./ before its name.";
  if (error == ENOENT) return " The file exists, so the interpreter that it names is missing.";
  const bool may_execute = access(program.c_str(), X_OK) == 0;
  return error == EACCES && !may_execute ? " It is not marked as executable." : "";
}

bool gets_ctrl_c() {
  const auto is_ours = [](int file) { return tcgetpgrp(file) == getpgrp(); };
  return is_ours(STDIN_FILENO) || is_ours(STDOUT_FILENO) || is_ours(STDERR_FILENO);
}

[[noreturn]] void refuse(const std::string& program, int error) {
  throw analysis::Error(fmt::format("cannot start {}: {}.{}", analysis::printable(program),
                                    std::strerror(error), remedy_for(program, error)));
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

void Interrupts::wait(long most_ns) {
  const timespec moment{0, most_ns};
  const int number = sigtimedwait(&held_, nullptr, &moment);
  if (number <= 0 || number == SIGCHLD) return;
  // One request can come twice, as from timeout(1), which signals its child and then its group.
  constexpr double one_request_seconds = 0.1;
  if (count_ == 0 || last_interrupt_.seconds() > one_request_seconds) ++count_;
  last_interrupt_ = {};
}

Family::Family(std::vector<std::string> command, std::vector<std::string> environment,
               const Interrupts& interrupts, bool may_outlive_run) {
  for (const Member& child : members()) earlier_children_.insert(child.pid);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) != 0) refuse(command.front(), errno);

  // It stays in our process group, so that it can use the terminal.
  program_ = fork();
  if (program_ == 0) {
    if (!may_outlive_run) prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (may_outlive_run && gets_ctrl_c()) std::signal(SIGINT, SIG_IGN);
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
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (!WIFSTOPPED(status)) statuses_[ended] = status;  // as when its stack is sampled
  }
  return ended == 0 && (earlier_children_.empty() || !status_of(program_) || !members().empty());
}

std::vector<Member> Family::members() const {
  const std::multimap<pid_t, Member> children = children_by_parent();
  std::vector<Member> found = {{getpid()}};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (auto [child, end] = children.equal_range(found[next].pid); child != end; ++child) {
      if (!earlier_children_.contains(child->second.pid)) found.push_back(child->second);
    }
  }
  found.erase(found.begin());
  return found;
}

void Family::ask_to_end(const std::vector<Member>& members) {
  for (const Member& member : members) {
    if (asked_.insert(member.pid).second) kill(member.pid, SIGTERM);
  }
}

std::optional<int> Family::status_of(pid_t member) const {
  const auto found = statuses_.find(member);
  return found != statuses_.end() ? std::optional(found->second) : std::nullopt;
}

double cpu_seconds_of(const std::vector<Member>& members) {
  double sum = 0;
  for (const Member& member : members) sum += member.cpu_seconds;
  return sum;
}

std::string describe_process(std::string_view name, pid_t pid) {
  return fmt::format("{} (pid {})", analysis::printable(name), pid);
}

std::string describe_members(const std::vector<Member>& members) {
  if (members.empty()) return "no process";
  const std::string first = describe_process(members.front().name, members.front().pid);
  return members.size() == 1 ? first : fmt::format("{} and {} more", first, members.size() - 1);
}

std::string describe_end(int status) {
  if (WIFEXITED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace frameledger::run
