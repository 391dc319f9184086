#include "adapter_race.hpp"
#include "frameledger/d3d12/timestamps.hpp"
#include "ports/d3d12/fake_driver.h"

int main() {
  using namespace frameledger;
  using Timer = d3d12::Timer<64>;
  const FakeD3d12& fake = *fake_d3d12_reset();
  ID3D12GraphicsCommandList* list = fake.null_list;
  const auto heap = [&] {
    return d3d12::QueryHeap(fake.direct_queue, D3D12_COMMAND_LIST_TYPE_DIRECT);
  };

  const auto own_frame = [list](std::uint32_t passes) {
    const std::uint32_t slots = 2 * (passes + 1);
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      list->EndQuery(nullptr, D3D12_QUERY_TYPE_TIMESTAMP, slot);
    }
    list->ResolveQueryData(nullptr, D3D12_QUERY_TYPE_TIMESTAMP, 0, slots, nullptr, 0);
  };
  const auto labelled = [list](Timer& timer, std::string_view label, std::uint32_t /*index*/) {
    const gpu::PassScope pass(timer, list, label);
  };
  const auto fixed = [list](Timer& timer, std::string_view /*label*/, std::uint32_t index) {
    const gpu::PassScope pass(timer, list, gpu::FixedPass{index});
  };

  static Timer timers[2];
  for (const int passes : {16, 64}) {
    const AdapterRace<Timer> adapter(list, passes);
    adapter.run("D3D12", {adapter.floor(own_frame),
                          adapter.timed("labelled", timers[0], heap(), false, labelled),
                          adapter.timed("fixed", timers[1], heap(), true, fixed)});
  }
}
