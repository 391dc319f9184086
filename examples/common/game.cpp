#include "game.hpp"

#include <chrono>
#include <cmath>
#include <frameledger/macros.hpp>
#include <thread>

namespace example {

void Game::update() {
  FRAMELEDGER_SCOPE("update");
  ++frames_;
  {
    FRAMELEDGER_SCOPE("physics");
    for (float& height : heights_) height = std::sin(height + 1);
  }
  FRAMELEDGER_SCOPE("load_assets");
  if (stutter_frames_ != 0 && frames_ % stutter_frames_ == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(150));
  }
}

}  // namespace example
