// Those examples of devices.py that C++ can show too. The site has a tab for each.
#include <glass/Sim.h>

#include "book.h"

namespace {

void mixed() {
  // [mixed]
  const torch::Tensor x = torch::ones({3}, glass::kSim);
  print(x * torch::tensor(2.0));
  print_error([&] { return x * torch::ones({3}); });
  // [mixed]
}

void names() {
  // [names]
  print(torch::Device("sim:7"));
  print_error([] { return torch::ones({1}, torch::Device("sim:7")); });
  {
    const c10::DeviceGuard guard(torch::Device("sim:1"));
    print(torch::ones({1}, glass::kSim).device());
  }
  print(torch::ones({1}, glass::kSim).device());
  // [names]
}

void pinned() {
  // [pinned]
  const torch::Tensor batch = torch::ones({4}).pin_memory();
  for (const bool non_blocking : {true, false}) {
    glass::sim::sleep(300);  // Stands for a long kernel.
    batch.to(glass::kSim, non_blocking);
    print("non_blocking:", non_blocking,
          " the stream has finished:", glass::sim::getCurrentStream().query());
  }
  // [pinned]
}

void formats() {
  // [formats]
  const torch::Tensor images = torch::empty({2, 3, 4, 5});
  const torch::Tensor last = images.contiguous(torch::MemoryFormat::ChannelsLast);
  print(images.sizes(), images.strides());
  print(last.sizes(), last.strides());
  print((last + 1).to(glass::kSim).strides());
  print_error([] { return torch::empty({2}, torch::Layout::SparseCsr); });
  // [formats]
}

void same() {
  // [same]
  const torch::Tensor x = torch::ones({2}, torch::Device("sim:1"));
  print(x.to(torch::Device("sim:1")).is_same(x), x.to(torch::Device("sim")).is_same(x));
  // [same]
}

void leaf() {
  // [leaf]
  const torch::Tensor w = torch::ones({2}, torch::requires_grad()).to(glass::kSim);
  print(w.is_leaf(), w.grad_fn()->name());
  // [leaf]
}

void ambiguous() {
  // [ambiguous]
  const torch::Tensor gray = torch::empty({8, 1, 4, 4});
  print(gray.is_contiguous(), gray.is_contiguous(torch::MemoryFormat::ChannelsLast));
  // [ambiguous]
}

}  // namespace

int main() {
  return run_parts({{"mixed", mixed},
                    {"names", names},
                    {"pinned", pinned},
                    {"formats", formats},
                    {"same", same},
                    {"leaf", leaf},
                    {"ambiguous", ambiguous}});
}
