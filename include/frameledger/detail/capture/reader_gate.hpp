// Lets another thread read a store that the frame's thread changes, with no wait for the latter.
#pragma once

#include "frameledger/detail/platform.hpp"

namespace frameledger::detail {

class ReaderGate {
 public:
  /// While one lives, the store stays as it is.
  class Reading {
   public:
    explicit Reading(const ReaderGate& gate) noexcept : readers_(gate.readers_) {
      for (int seen = 0; !readers_.replace(seen, seen + 1);) seen = larger(seen, 0);
    }
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading() {
      for (int seen = 1; !readers_.replace(seen, seen - 1);) {
      }
    }

   private:
    Shared<int>& readers_;
  };

  /// False while someone reads. The change is then given up.
  bool begin_change() noexcept {
    int nobody = 0;
    return readers_.replace(nobody, -1);
  }
  void end_change() noexcept { readers_.release(0); }

 private:
  mutable Shared<int> readers_{};  // -1 during a change
};

}  // namespace frameledger::detail
