#include <torch/cuda.h>

namespace torch::cuda {

c10::DeviceIndex device_count() { return 0; }

bool is_available() { return device_count() > 0; }

bool cudnn_is_available() { return false; }

void manual_seed(uint64_t /*seed*/) {}

void manual_seed_all(uint64_t /*seed*/) {}

void synchronize(int64_t /*device_index*/) {
  AT_ERROR("torch::cuda::synchronize: this build of TensorGlass has no backend for cuda devices");
}

}  // namespace torch::cuda
