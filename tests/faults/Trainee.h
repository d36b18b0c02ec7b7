/// \file
/// A small model whose training step touches much of the library.
#pragma once

#include <tests/support/Support.h>

namespace torch::test {

class Trainee {
 public:
  /// With a `batch` of some hundreds, kernels are worth sharing among threads.
  explicit Trainee(Device device, int64_t batch = 4);

  /// Forward, backward and the optimizer, on inputs that never change.
  void step() { step(images_); }
  /// The same, on one batch with the sizes of images().
  void step(const Tensor& images);
  const Tensor& images() const { return images_; }

  /// Puts the weights back as they were at first. The optimizer keeps its state.
  void rewind();
  /// Replaces the optimizer with one that has no state yet.
  void renew_optimizer();
  /// Every weight, and then every gradient, on the CPU.
  Tensor outcome() const;
  /// How many handles there are to the weights.
  size_t owners() const;

 private:
  Tensor loss(const Tensor& images);

  Device device_;
  nn::Conv2d convolution_{nn::Conv2dOptions(1, 2, 3).padding(1).bias(false)};
  nn::BatchNorm2d norm_{2};
  nn::Linear linear_{32, 8};
  std::vector<Tensor> weights_;
  std::vector<Tensor> first_weights_;
  std::unique_ptr<optim::Optimizer> optimizer_;
  Tensor images_;
  Tensor labels_;
};

}  // namespace torch::test
