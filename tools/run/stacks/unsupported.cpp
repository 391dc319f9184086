// Takes the sampler's place on processors whose registers and system calls it does not know.
#include "analysis/error.hpp"
#include "run/stacks/stack_sampling.hpp"

namespace frameledger::run {

std::unique_ptr<StackSampling> start_stack_sampling(const StackOptions& /*options*/) {
  throw analysis::UsageError("--stacks works only on x86-64. Leave it out.");
}

}  // namespace frameledger::run
