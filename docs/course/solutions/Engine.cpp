// Reverse-mode differentiation: runs each node once, after every node that sends it a gradient.
#include <tiny/Autograd.h>

namespace tiny {

// Task 1. Undo a broadcast from `sizes`: sum over each dimension that it added or made grow.
Tensor sum_to(Tensor grad, const Sizes& sizes) {
  // BEGIN SOLUTION
  if (grad.sizes() == sizes) return grad;
  const int64_t added = grad.dim() - std::ssize(sizes);
  for (int64_t d = 0; d < grad.dim(); ++d) {
    if (d < added || sizes[d - added] != grad.sizes()[d]) grad = sum(grad, d);
  }
  return reshape(grad, sizes);
  // END SOLUTION
}

// Task 2. For each node below `root`, how many edges lead to it from nodes that `root` reaches.
std::map<Node*, int> count_dependencies(Node* root) {
  // BEGIN SOLUTION
  std::map<Node*, int> counts;
  std::vector<Node*> unvisited{root};
  while (!unvisited.empty()) {
    const Node* node = unvisited.back();
    unvisited.pop_back();
    for (const Ref<Node>& next : node->next) {
      if (next.get() != nullptr && ++counts[next.get()] == 1) unvisited.push_back(next.get());
    }
  }
  return counts;
  // END SOLUTION
}

// Tasks 3 to 6. Add the gradient of `loss` to the `grad` of every leaf that it depends on.
void backward(const Tensor& loss, bool retain_graph) {
  require(node_of(loss) != nullptr, "this loss depends on no leaf");
  require(loss.numel() == 1, "a loss is one number, but this has sizes ", loss.sizes());
  const Tensor seed = full(loss.sizes(), 1, loss.device());  // The gradient of the loss by itself.
  // BEGIN SOLUTION
  const auto add_to = [](Tensor& total, const Tensor& term) {
    total = total.defined() ? add(total, term) : term;
  };
  std::map<Node*, int> awaited = count_dependencies(node_of(loss));
  std::map<Node*, Tensor> arrived{{node_of(loss), seed}};
  std::vector<Node*> ready{node_of(loss)};

  while (!ready.empty()) {
    Node& node = *ready.back();
    ready.pop_back();
    const Tensor grad = arrived.extract(&node).mapped();
    if (node.formula == nullptr) {
      add_to(node.grad, grad);
      continue;
    }

    require(!node.is_released, "an earlier backward freed what ", node.name,
            " had saved; pass retain_graph to keep it");
    for (size_t input = 0; input < node.next.size(); ++input) {
      Node* next = node.next[input].get();
      if (next == nullptr) continue;
      add_to(arrived[next], sum_to(node.formula(node, grad, input), next->sizes));
      if (--awaited[next] == 0) ready.push_back(next);
    }
    if (!retain_graph && !node.saved.empty()) {
      node.saved.clear();
      node.is_released = true;
    }
  }
  // END SOLUTION
}

}  // namespace tiny
