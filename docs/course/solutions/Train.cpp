// The model, the loss and the optimizer, written with nothing but your own operators.
// full({}, 2, x.device()) makes a number into a tensor that broadcasts with x.
#include <tiny/Train.h>

namespace tiny {

// Task 1. relu(images w1 + b1) w2 + b2: a score for each class of each image.
Tensor logits(const Tensors& weights, const Tensor& images) {
  // BEGIN SOLUTION
  const Tensor hidden = relu(add(matmul(images, weights[0]), weights[1]));
  return add(matmul(hidden, weights[2]), weights[3]);
  // END SOLUTION
}

// Tasks 2 and 3. The mean over the batch of log(sum(exp(scores))) less the right class's score, as
// a tensor of one element.
Tensor cross_entropy(const Tensor& scores, const Tensor& targets) {
  // BEGIN SOLUTION
  // A shift of a row changes neither its loss nor its gradient, and keeps exp from overflowing.
  const Tensor shifted = sub(scores, amax(scores, 1));
  const Tensor losses = sub(log(sum(exp(shifted), 1)), sum(mul(shifted, targets), 1));
  return div(sum(losses, 0), full({}, scores.sizes()[0], scores.device()));
  // END SOLUTION
}

// Task 4. Make a leaf() of each weight, find the loss and the gradients, and move each weight
// against its gradient by kLearningRate times it. Overwrite nothing: return new tensors.
Tensors train_step(const Tensors& inputs) {
  const Tensor &images = inputs[4], &targets = inputs[5];
  // BEGIN SOLUTION
  Tensors weights;
  for (size_t i = 0; i < 4; ++i) weights.push_back(leaf(inputs[i]));
  const Tensor loss = cross_entropy(logits(weights, images), targets);
  backward(loss);

  const NoGrad no_grad;
  const Tensor rate = full({}, kLearningRate, images.device());
  Tensors outputs;
  for (const Tensor& weight : weights) outputs.push_back(sub(weight, mul(grad_of(weight), rate)));
  outputs.push_back(detach(loss));
  return outputs;
  // END SOLUTION
}

}  // namespace tiny
