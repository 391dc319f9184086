// Runs programs for tests (POSIX).
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "files.hpp"

/// Polls until `condition` holds. False if it still does not at the deadline.
template <class Condition>
bool wait_until(Condition condition, int deadline_seconds = 120) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(deadline_seconds);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

struct ProcessOptions {
  std::vector<std::string> environment = {};  ///< "NAME=value", added to the test's own.
  std::string folder = ".";                   ///< Working directory.
  int deadline_seconds = 240;                 ///< `wait` kills the program after this long.
};

struct ProcessResult {
  int status;  ///< As in a shell: the exit status, 128 + signal, or 127 if it was not found.
  std::string out;
  std::string err;
};

/// A running program, with no input. It is killed if it outlives this object.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {})
      : deadline_seconds_(options.deadline_seconds) {
    // env replaces itself with the program, so the pid is the program's.
    std::vector<std::string> words = {"env", "-C", options.folder};
    words.insert(words.end(), options.environment.begin(), options.environment.end());
    words.insert(words.end(), command.begin(), command.end());
    std::vector<char*> argv(words.size() + 1, nullptr);
    for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

    const std::string out_path = output_ / "out";
    const std::string err_path = output_ / "err";
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, out_path.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, 2, err_path.c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::system_error(error, std::generic_category(), command.at(0));
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill_and_reap(); }

  pid_t pid() const { return pid_; }
  bool running() { return !reap(WNOHANG); }
  void send_signal(int number) {
    if (running()) ::kill(pid_, number);
  }

  /// What it has written so far.
  std::string out() const { return read_file(output_ / "out"); }
  std::string err() const { return read_file(output_ / "err"); }

  ProcessResult wait() {
    const bool in_time = wait_until([this] { return !running(); }, deadline_seconds_);
    kill_and_reap();
    return {status_.value(), out(), err() + (in_time ? "" : "\n[killed at the test's deadline]")};
  }

 private:
  bool reap(int flags) {
    int raw = 0;
    if (!status_ && ::waitpid(pid_, &raw, flags) == pid_) {
      status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
    }
    return status_.has_value();
  }
  void kill_and_reap() {
    send_signal(SIGKILL);
    reap(0);
  }

  ScratchFolder output_;
  int deadline_seconds_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

/// run_program({"frameledger", "analyze", path}, {.environment = {"NO_COLOR=1"}})
inline ProcessResult run_program(const std::vector<std::string>& command,
                                 const ProcessOptions& options = {}) {
  return Process(command, options).wait();
}
