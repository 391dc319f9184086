// What one process of the benchmark measures, and prints in this order.
#pragma once

#include <algorithm>
#include <vector>

struct Figures {
  double frame_ns = 0;      ///< on the presenting thread, or on each thread that records
  double process_ns = 0;    ///< CPU time of all threads, a frame
  double start_up_ms = 0;   ///< from the loader to the second present
  double memory_kib = 0;    ///< resident, after a tenth of the frames
  double growth_bytes = 0;  ///< a frame, from there on
  double dropped = 0;       ///< frames that the writer was too slow for. Not printed
};

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}
