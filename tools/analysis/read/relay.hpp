// Joins code that pushes text to code that pulls it, in constant memory.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <streambuf>
#include <string>
#include <thread>

#include "analysis/callbacks.hpp"

namespace frameledger::analysis {

class Relay : public std::streambuf {
 public:
  /// Runs `write(put)` on a thread. What it throws reaches the reader, after the text before it.
  explicit Relay(std::function<void(const Sink&)> write);
  /// If the reader gives up early, the next `put` throws.
  ~Relay() override;

 private:
  void put(std::string_view piece);
  void close();
  int_type underflow() override;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> waiting_;
  bool is_closed_ = false;
  std::exception_ptr failure_;
  std::string current_;
  std::thread writer_;
};

}  // namespace frameledger::analysis
