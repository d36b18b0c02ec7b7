// Records the backward graph. One boxed kernel does it for every operator.
#include <tiny/Autograd.h>

namespace tiny {

// Task 1. Keep the elements and their version, but not the tensor's node.
SavedTensor::SavedTensor(const Tensor& tensor) {
  // BEGIN SOLUTION
  // A result owns its node. Were the node to own the result, neither would ever be freed.
  tensor_ = detach(tensor);
  version_ = tensor.storage()->version;
  // END SOLUTION
}

// Task 1. The tensor, or an Error if it has been overwritten since it was saved.
Tensor SavedTensor::unpack() const {
  // BEGIN SOLUTION
  require(tensor_.storage()->version == version_,
          "backward needs a tensor that was overwritten after the forward pass used it");
  return tensor_;
  // END SOLUTION
}

namespace {

// Tasks 2 and 3. Pass the call on. If the operator has a derivative, give the result a new Node
// with an edge for each tensor, and save what the derivative asks for.
Tensor record(const Operator& op, KeySet keys, const Stack& arguments) {
  // BEGIN SOLUTION
  const Tensor result = redispatch(op, below(keys, Key::Autograd), arguments);
  const Derivative* derivative = find_derivative(op.name);
  if (derivative == nullptr) return result;

  const Ref<Node> node(new Node);
  node->name = op.name;
  node->sizes = result.sizes();
  node->formula = derivative->formula;
  node->arguments = without_tensors(arguments);
  for (const Tensor& input : tensors_in(arguments)) {
    node->next.emplace_back(node_of(input));
    if (derivative->saves == Saves::Inputs) node->saved.emplace_back(input);
  }
  if (derivative->saves == Saves::Result) node->saved.emplace_back(result);
  result.impl().node = Ref<Counted>(node.get());
  return result;
  // END SOLUTION
}

const bool has_fallback = register_fallback(Key::Autograd, record);

}  // namespace
}  // namespace tiny
