// ResNet-18, of He and others, "Deep Residual Learning for Image Recognition". It uses libtorch's
// API alone, and names its tensors as timm and torchvision do.
#pragma once

#include <torch/torch.h>

namespace resnet {

namespace nn = torch::nn;
using torch::Tensor;

// The batch norm that follows each convolution has a bias, so the convolution needs none.
inline nn::Conv2d convolution(int64_t in, int64_t out, int64_t size, int64_t stride) {
  return nn::Conv2d(nn::Conv2dOptions(in, out, size).stride(stride).padding(size / 2).bias(false));
}

// Two convolutions, whose result is added to their input.
struct BlockImpl : nn::Module {
  BlockImpl(int64_t in, int64_t out, int64_t stride)
      : conv1(register_module("conv1", convolution(in, out, 3, stride))),
        bn1(register_module("bn1", nn::BatchNorm2d(out))),
        conv2(register_module("conv2", convolution(out, out, 3, 1))),
        bn2(register_module("bn2", nn::BatchNorm2d(out))) {
    if (stride == 1 && in == out) return;
    // The input must be brought to the result's sizes before the two can be added.
    downsample = register_module(
        "downsample", nn::Sequential(convolution(in, out, 1, stride), nn::BatchNorm2d(out)));
  }

  Tensor forward(const Tensor& x) {
    const Tensor change = bn2(conv2(bn1(conv1(x)).relu_()));
    return change.add_(downsample ? downsample->forward(x) : x).relu_();
  }

  nn::Conv2d conv1;
  nn::BatchNorm2d bn1;
  nn::Conv2d conv2;
  nn::BatchNorm2d bn2;
  nn::Sequential downsample = nullptr;
};
TORCH_MODULE(Block);

struct ResNet18Impl : nn::Module {
  explicit ResNet18Impl(int64_t width = 64, int64_t classes = 1000)
      : conv1(register_module("conv1", convolution(3, width, 7, 2))),
        bn1(register_module("bn1", nn::BatchNorm2d(width))) {
    // Each stage after the first halves the height and the width, and doubles the channels.
    for (int stage = 1; stage <= 4; ++stage) {
      const int64_t stride = stage == 1 ? 1 : 2, out = width * stride;
      stages.emplace_back(
          register_module("layer" + std::to_string(stage),
                          nn::Sequential(Block(width, out, stride), Block(out, out, 1))));
      width = out;
    }
    fc = register_module("fc", nn::Linear(width, classes));
  }

  // From normalised images, [batch, 3, height, width], to logits, [batch, classes].
  Tensor forward(const Tensor& images) {
    Tensor x = torch::max_pool2d(bn1(conv1(images)).relu_(), 3, /*stride=*/2, /*padding=*/1);
    for (nn::Sequential& stage : stages) x = stage->forward(x);
    return fc(x.mean({2, 3}));
  }

  nn::Conv2d conv1;
  nn::BatchNorm2d bn1;
  std::vector<nn::Sequential> stages;
  nn::Linear fc = nullptr;
};
TORCH_MODULE(ResNet18);

}  // namespace resnet
