// Turns the partial files of a run under the layer into captures, or says why there is none.
#pragma once

#include "run/layer_loading.hpp"
#include "run/layer_reports.hpp"
#include "run/session.hpp"
#include "run/stacks/stack_sampling.hpp"

namespace frameledger::run {

/// A run whose program has ended.
struct LayerRun {
  const Options& options;
  const Request& request;
  const std::vector<SeenReport>& reports;
  const Family& family;
  const Ending& ending;
  const LayerLoading& loading;
  StackSampling* stacks = nullptr;
};

Outcome keep_layer_captures(const LayerRun& run);

}  // namespace frameledger::run
