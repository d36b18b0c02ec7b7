// Lab: find and mend a stream race. The text is docs/book/labs/race.md.
#include "checks/race.h"

using torch::Tensor;

// Sums the squares of all the batches on the device. While one stream works on a batch, another
// copies the next. The batches are CPU tensors with the same sizes.
Tensor sum_of_squares(const std::vector<Tensor>& batches) {
  const c10::Stream compute = glass::sim::getCurrentStream();
  const c10::Stream copies = glass::sim::getStreamFromPool();
  const Tensor staging = torch::empty_like(batches.front()).pin_memory();
  Tensor total = torch::zeros({}, glass::kSim);

  for (const Tensor& batch : batches) {
    staging.copy_(batch);
    Tensor x;
    {
      const c10::StreamGuard on_copies(copies);
      x = staging.to(glass::kSim, /*non_blocking=*/true);
    }
    total += x.square().sum();
  }
  return total;
}

int main() { return lab::check_race(sum_of_squares); }
