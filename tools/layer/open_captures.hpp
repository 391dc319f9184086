// Gives each capture the thread that writes it, and finishes those that are open at exit.
#pragma once

#include <memory>

#include "layer/capture.hpp"

namespace frameledger::layer {

/// Null if there can be no thread, or the program is exiting.
std::shared_ptr<Capture> start_capture(std::string device_name, std::string warning);

}  // namespace frameledger::layer
