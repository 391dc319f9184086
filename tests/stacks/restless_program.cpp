// restless-program HABIT STOP_FILE
//
// Does one thing over and over until the file exists, and aborts if that ever goes wrong.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

namespace {

char** arguments;

bool goes_on() { return access(arguments[2], F_OK) != 0; }

void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, std::strerror(errno));
  std::abort();
}

/// A stop makes each of these fail with EINTR, unless the tracer restarts it.
void block_and_wake() {
  const int events = epoll_create1(0);
  const int ping = eventfd(0, 0);
  const int pong = eventfd(0, 0);
  epoll_event event{EPOLLIN};
  epoll_ctl(events, EPOLL_CTL_ADD, ping, &event);
  std::thread([=] {
    for (eventfd_t count = 0;;) expect(eventfd_read(pong, &count) + eventfd_write(ping, 1) == 0);
  }).detach();
  int pair[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
  const timeval patience{100, 0};
  setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  std::thread([=] {
    for (char byte = 0;;) expect(read(pair[1], &byte, 1) + write(pair[1], &byte, 1) == 2);
  }).detach();
  sigset_t none;
  sigemptyset(&none);
  for (const timespec moment{0, 1000}; goes_on();) {
    eventfd_t count = 0;
    char byte = 0;
    expect(eventfd_write(pong, 1) == 0 && epoll_wait(events, &event, 1, -1) == 1);
    expect(eventfd_read(ping, &count) == 0 && count == 1);
    expect(send(pair[0], &byte, 1, 0) == 1 && recv(pair[0], &byte, 1, 0) == 1);
    expect(sigtimedwait(&none, nullptr, &moment) == -1 && errno == EAGAIN);
    expect(nanosleep(&moment, nullptr) == 0 && ppoll(nullptr, 0, &moment, nullptr) == 0);
  }
}

/// A stop makes each of these return a short count, unless the tracer completes it.
void transfer() {
  static constexpr ssize_t size = 1 << 20;
  static std::vector<int> sent(size / sizeof(int));
  std::iota(sent.begin(), sent.end(), 0);
  int pair[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
  std::thread([=] {
    for (std::vector<int> got(sent.size());;) {
      expect(recv(pair[1], got.data(), size, MSG_WAITALL) == size && got == sent);
    }
  }).detach();
  int ends[2];
  expect(pipe(ends) == 0);
  std::thread([=] {
    for (std::vector<char> got(size); read(ends[0], got.data(), size) > 0;) continue;
  }).detach();
  const int zeros = open("/dev/zero", O_RDONLY);
  iovec halves[] = {{sent.data(), size / 2}, {&sent[sent.size() / 2], size / 2}};
  const msghdr message{.msg_iov = halves, .msg_iovlen = 2};
  for (std::vector<char> room(size); goes_on();) {
    expect(write(pair[0], sent.data(), size) == size &&
           send(pair[0], sent.data(), size, 0) == size);
    expect(writev(pair[0], halves, 2) == size && sendmsg(pair[0], &message, 0) == size);
    expect(write(ends[1], sent.data(), size) == size);
    expect(read(zeros, room.data(), size) == size && getrandom(room.data(), 65536, 0) == 65536);
  }
}

/// Real-time signals are queued, so each must arrive, with its value.
void signal_itself() {
  static std::atomic<long> received = 0;
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) { received += info->si_value.sival_int; };
  sigaction(SIGRTMIN, &action, nullptr);
  for (long sent = 3; goes_on(); sent += 3) {
    expect(sigqueue(getpid(), SIGRTMIN, {.sival_int = 3}) == 0 && received == sent);
  }
}

void start_threads() {
  while (goes_on()) std::thread(goes_on).join();
}

void start_children() {
  while (goes_on()) {
    const pid_t child = fork();
    if (child == 0) _exit(42);
    int status = 0;
    expect(waitpid(child, &status, WUNTRACED) == child && status == 42 << 8);
  }
}

void load_libraries() {
  while (goes_on()) {
    void* library = dlopen(LIBRARY, RTLD_NOW);
    expect(library != nullptr && dlclose(library) == 0);
  }
}

void replace_itself() {
  if (goes_on()) expect(execv(arguments[0], arguments) == 0);
}

/// The thread takes the pid, and the kernel ends the main thread wherever it is.
void replace_from_thread() {
  std::atomic<bool> is_done = false;
  std::thread([&is_done] {
    replace_itself();
    is_done = true;
  }).detach();
  while (!is_done) sched_yield();
}

void end_main_thread() {
  std::thread([] {
    start_threads();
    _exit(0);
  }).detach();
  pthread_exit(nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  expect(argc == 3);
  arguments = argv;
  const std::map<std::string, void (*)()> habits = {
      {"block", block_and_wake},     {"transfer", transfer},
      {"signal", signal_itself},     {"thread", start_threads},
      {"fork", start_children},      {"dlopen", load_libraries},
      {"exec", replace_itself},      {"thread-exec", replace_from_thread},
      {"main-exit", end_main_thread}};
  habits.at(argv[1])();
  _exit(0);
}
