// A network with one hidden layer, and one step of stochastic gradient descent.
#pragma once

#include <tiny/Autograd.h>

namespace tiny {

constexpr float kLearningRate = 0.1F;

// These are yours, in Train.cpp.
// [train]
// `weights` holds w1 [pixels, hidden], b1 [hidden], w2 [hidden, classes] and b2 [classes].
Tensor logits(const Tensors& weights, const Tensor& images);

// Both are [batch, classes], and a row of `targets` is 1 at the right class and 0 elsewhere.
Tensor cross_entropy(const Tensor& scores, const Tensor& targets);

// Takes the four weights, the images and the targets. Returns the four new weights and the loss.
Tensors train_step(const Tensors& inputs);
// [train]

}  // namespace tiny
