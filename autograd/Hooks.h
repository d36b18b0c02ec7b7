/// \file
/// What users attach to tensors and nodes, and how it is run.
#pragma once

#include <autograd/Node.h>

#include <map>

namespace torch::autograd::impl {

using TensorHook = std::function<at::Tensor(const at::Tensor&)>;

/// A hook that is called even when the gradient that arrives is undefined.
struct EveryArrival {
  at::Tensor operator()(const at::Tensor& gradient) const { return hook(gradient); }
  TensorHook hook;
};

/// The hooks of one tensor, in the order in which they were added.
class TensorHooks {
 public:
  /// Returns a position that no other hook has had.
  unsigned add(TensorHook hook);
  /// Gives up the hook at `position`, which is empty if it has been removed before.
  TensorHook remove(unsigned position);
  const std::map<unsigned, TensorHook>& by_position() const { return hooks_; }

 private:
  std::map<unsigned, TensorHook> hooks_;
  unsigned added_ = 0;
};

/// What runs around a node, and what else few nodes have.
struct NodeHooks {
  struct ForInput {
    uint32_t input_nr;
    std::shared_ptr<TensorHooks> hooks;
  };
  struct Retained {
    uint32_t input_nr;
    c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl> tensor;
    const c10::TensorImpl* identity;  ///< Tells which it is, with no need to become an owner.
  };

  std::vector<ForInput> of_tensors;
  std::vector<Retained> retained;
  /// These may change the list that they are given first.
  std::vector<std::function<void(variable_list& inputs)>> before;
  std::vector<std::function<void(variable_list& outputs, const variable_list& inputs)>> after;
  /// Where the forward call was made, if anomaly mode was on then.
  std::string site;
  /// What Python keeps for the node, since its object for that comes and goes.
  std::shared_ptr<void> python_notes;
};

/// Adds a hook for the gradient of `tensor`, and returns its position.
unsigned register_hook(const Variable& tensor, TensorHook hook);
void remove_hook(const Variable& tensor, unsigned position);

/// Passes the gradients that have arrived at `node` through their tensors' hooks, and fills the
/// `grad()` of the tensors that retain it. This happens even if the node itself need not run.
void run_tensor_hooks(Node& node, variable_list& inputs);

/// Runs `node` between its own hooks.
variable_list run_with_hooks(Node& node, variable_list&& inputs);

}  // namespace torch::autograd::impl
