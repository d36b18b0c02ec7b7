// Those examples of allocator.py that C++ can show too. The site has a tab for each.
#include <c10/device/CachingAllocator.h>
#include <glass/Sim.h>

#include <cstdio>

#include "book.h"

namespace {

constexpr int64_t kMiB = 1 << 20;
const c10::Stream main_stream = glass::sim::getCurrentStream();
const c10::Stream side = glass::sim::getStreamFromPool();

torch::Tensor mebibytes(int64_t count) {
  return torch::empty({count * kMiB}, torch::dtype(torch::kByte).device(glass::kSim));
}

// Prints the totals, and each segment's blocks in MiB. Free ones are in brackets. Only Python has a
// public snapshot of the blocks, so this asks the pool itself.
void show(const char* label) {
  const auto stats = glass::sim::getDeviceStats();
  std::printf("%-14s allocated %-3d reserved %-3d", label,
              static_cast<int>(stats.allocated_bytes[0].current / kMiB),
              static_cast<int>(stats.reserved_bytes[0].current / kMiB));
  const char* bar = "";
  for (const auto& segment : c10::impl::caching_allocator(glass::kSim).pool(-1).snapshot()) {
    std::cout << std::exchange(bar, " |");
    for (const auto& block : segment.blocks) {
      const bool is_free = block.state == c10::impl::Block::State::Free;
      std::printf(is_free ? " (%g)" : " %g", static_cast<double>(block.bytes) / kMiB);
    }
  }
  std::cout << '\n';
}

// Each part starts with an empty cache, and may use this fraction of the device.
void start_afresh(double fraction = 1) {
  glass::sim::synchronize();
  glass::sim::emptyCache();
  glass::sim::setMemoryFraction(fraction);
}

void cached() {
  // [cached]
  torch::Tensor x = mebibytes(100);
  show("x is made");
  x.reset();
  show("x.reset()");
  glass::sim::emptyCache();
  show("emptyCache()");
  // [cached]
}

void blocks() {
  start_afresh();
  // [blocks]
  torch::Tensor a = mebibytes(6), b = mebibytes(6), c = mebibytes(6);
  show("a, b and c");
  a.reset();
  c.reset();
  show("a and c go");
  b.reset();
  show("b goes");
  // [blocks]
}

void fragments() {
  start_afresh();
  // [fragments]
  glass::sim::setMemoryFraction(64.0 / 4096);  // The device has 4096 MiB.
  mebibytes(60);                               // Freed at once, and cached.
  const torch::Tensor kept = mebibytes(2);
  show("kept");
  print_error([] { return mebibytes(60); });
  // [fragments]
}

void emptied_first() {
  start_afresh(64.0 / 4096);
  // [emptied_first]
  for (const bool empties : {false, true}) {
    mebibytes(60);  // Freed at once, and cached.
    if (empties) glass::sim::emptyCache();
    const torch::Tensor kept = mebibytes(12);
    show(empties ? "emptied" : "not emptied");
    try {
      mebibytes(50);
      print("  50 MiB more fit");
    } catch (const c10::OutOfMemoryError&) {
      print("  50 MiB more do not fit");
    }
  }
  // [emptied_first]
}

void reuse() {
  start_afresh();
  // [reuse]
  const auto total_on_side = [](bool records) {
    torch::Tensor x = torch::ones({1000}, glass::kSim), total;
    glass::wait_stream(side, main_stream);
    {
      const c10::StreamGuard on_side(side);
      glass::sim::sleep(300);
      total = x.sum();
    }
    if (records) x.record_stream(side);
    x.reset();
    torch::zeros({1000}, glass::kSim);  // Has nothing to do with x, or so it seems.
    const c10::StreamGuard on_side(side);
    return total.item<float>();
  };
  print("without record_stream:", total_on_side(false));
  print("with it:              ", total_on_side(true));
  // [reuse]
}

void tiny() {
  start_afresh();
  // [tiny]
  std::vector<torch::Tensor> losses(1000);
  for (torch::Tensor& loss : losses) loss = torch::zeros({}, glass::kSim);
  const auto stats = glass::sim::getDeviceStats();
  print(losses.size(), stats.allocated_bytes[0].current, stats.reserved_bytes[0].current);
  // [tiny]
}

void two_streams() {
  start_afresh();
  // [two_streams]
  mebibytes(100);
  {
    const c10::StreamGuard on_side(side);
    mebibytes(100);
  }
  show("afterwards");
  // [two_streams]
}

}  // namespace

int main() {
  return run_parts({{"cached", cached},
                    {"blocks", blocks},
                    {"fragments", fragments},
                    {"emptied_first", emptied_first},
                    {"reuse", reuse},
                    {"tiny", tiny},
                    {"two_streams", two_streams}});
}
