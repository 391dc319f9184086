// Built with -ffast-math, under which a comparison need not notice NaN.
#include <bit>
#include <memory>

#include "support/catch.hpp"
#include "support/null_driver.hpp"

TEST_CASE("a period or budget that is no finite number is refused under fast math") {
  using frameledger::Error;
  const volatile std::uint64_t bits =
      GENERATE(0x7FF8'0000'0000'0000U, 0xFFF8'0000'0000'0000U, 0x7FF0'0000'0000'0000U);
  const auto odd = std::bit_cast<double>(std::uint64_t{bits});
  const auto timer = std::make_unique<frameledger::vulkan::Timer<>>();
  frameledger::vulkan::Queue queue = null_queue();
  CHECK(timer->open({null_table(), queue}, {.budget_percent = odd}).error == Error::bad_budget);
  CHECK(timer->set_period(odd).error == Error::bad_period);
  queue.timestamp_period = static_cast<float>(odd);
  CHECK(timer->open({null_table(), queue}).error == Error::bad_period);
}
