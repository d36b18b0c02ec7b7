// The backward graph. It is recorded as the forward pass runs, and the engine walks it in reverse.
#pragma once

#include <Operators.h>

namespace tiny {

// A tensor that a formula will need, with the version that it had when it was saved.
class SavedTensor {
 public:
  explicit SavedTensor(const Tensor& tensor);
  Tensor unpack() const;

 private:
  Tensor tensor_;
  int64_t version_ = 0;
};

struct Node;

// [node]
// Given the gradient of a call's result, returns that of its tensor number `input`.
using Formula = Tensor (*)(const Node& node, const Tensor& grad, size_t input);

// One recorded call, or a leaf: a tensor whose gradient was asked for.
struct Node : Counted {
  std::string name;
  Sizes sizes;                  // Those of the result, and so of the gradient that comes in.
  std::vector<Ref<Node>> next;  // For each tensor of the call, its node, or null if it has none.
  Formula formula = nullptr;    // Null for a leaf.
  Stack arguments;              // Without the tensors.
  std::vector<SavedTensor> saved;
  bool is_released = false;  // Whether a backward pass has dropped what it saved.
  Tensor grad;               // Only a leaf keeps one.
};

enum class Saves { Nothing, Inputs, Result };

struct Derivative {
  Saves saves;
  Formula formula;
};
// [node]

// Null if the tensor needs no gradient.
inline Node* node_of(const Tensor& self) { return static_cast<Node*>(self.impl().node.get()); }

// The same elements, as a tensor whose gradient is wanted.
inline Tensor leaf(const Tensor& self) {
  const Tensor result = detach(self);
  result.impl().node = Ref<Counted>(new Node);
  node_of(result)->name = "leaf";
  node_of(result)->sizes = self.sizes();
  return result;
}

// Undefined until a backward pass has reached the leaf.
inline Tensor grad_of(const Tensor& self) {
  require(node_of(self) != nullptr, "this tensor needs no gradient, so it has none");
  return node_of(self)->grad;
}

// Nothing is recorded while one of these lives.
struct NoGrad : KeyGuard {
  NoGrad() : KeyGuard(excluded, Key::Autograd) {}
};

// In Derivatives.cpp. Null for an operator through which no gradient flows.
const Derivative* find_derivative(const std::string& name);

// In Engine.cpp.
Tensor sum_to(Tensor grad, const Sizes& sizes);
std::map<Node*, int> count_dependencies(Node* root);
void backward(const Tensor& loss, bool retain_graph = false);

}  // namespace tiny
