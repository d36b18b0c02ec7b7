// A plugin that uses the library, through a static or a shared link of its own.
#include <torch/torch.h>

extern "C" float slope_at(float point, const char* device) {
  const torch::Tensor x =
      torch::full({1}, point, torch::device(torch::Device(device)).requires_grad(true));
  (x * x).sum().backward();
  return x.grad().item<float>();
}
