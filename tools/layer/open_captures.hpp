// Gives each capture the thread that writes it, and finishes those that are open at exit.
#pragma once

#include <memory>
#include <span>

#include "layer/capture.hpp"

namespace frameledger::layer {

/// Null if there can be no thread, or the program is exiting.
std::shared_ptr<Capture> start_capture(std::string device_name, std::string warning);

/// Fills `found` with the running captures whose frame belongs to the calling thread, and returns
/// how many there are.
std::size_t captures_of_this_thread(std::span<std::shared_ptr<Capture>> found) noexcept;

}  // namespace frameledger::layer
