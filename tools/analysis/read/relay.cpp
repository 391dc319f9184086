#include "analysis/read/relay.hpp"

#include <utility>

namespace frameledger::analysis {
namespace {
constexpr std::size_t most_waiting = 16;
struct ReaderHasGone {};
}  // namespace

Relay::Relay(std::function<void(const Sink&)> write)
    : writer_([this, write = std::move(write)] {
        try {
          write([this](std::string_view piece) { put(piece); });
        } catch (...) {
          failure_ = std::current_exception();
        }
        close();
      }) {}

Relay::~Relay() {
  close();
  writer_.join();
}

void Relay::put(std::string_view piece) {
  if (piece.empty()) return;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_closed_ || waiting_.size() < most_waiting; });
  if (is_closed_) throw ReaderHasGone();
  waiting_.emplace_back(piece);
  changed_.notify_one();
}

void Relay::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_one();
}

Relay::int_type Relay::underflow() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return is_closed_ || !waiting_.empty(); });
  if (waiting_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return traits_type::eof();
  }
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  changed_.notify_one();
  setg(current_.data(), current_.data(), current_.data() + current_.size());
  return traits_type::to_int_type(current_.front());
}

}  // namespace frameledger::analysis
