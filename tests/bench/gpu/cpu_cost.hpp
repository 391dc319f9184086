// The CPU time that pass timing adds to recording and reading a frame, on a real driver.
#pragma once

#include <cstdint>

#include "scenes.hpp"

/// Prints it, and returns the number of targets missed.
int report_cpu_cost(const example::Device& device, const Scenes& scenes, std::uint32_t frames);
