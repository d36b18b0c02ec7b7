/// \file
/// A tensor that a node keeps for its backward step.
///
/// It shares the tensor's memory and remembers its version, so an in-place write in between is
/// caught and does not give a wrong gradient. It never holds a result itself: the result owns the
/// node, and the two would keep each other alive.
///
/// In PyTorch: torch/csrc/autograd/saved_variable.h. See \ref book_graph.
#pragma once

#include <autograd/Node.h>
#include <autograd/SavedTensorHooks.h>

namespace torch::autograd {

/// The elements of a tensor, its version, and enough to restore its history.
class SavedVariable {
 public:
  /// Holds an undefined tensor.
  SavedVariable() = default;
  /// Saves `tensor`. `is_output` says that it is a result of the node that will hold this.
  SavedVariable(const Variable& tensor, bool is_output);
  /// Saves `tensor`, if there is one.
  SavedVariable(const std::optional<Variable>& tensor, bool is_output)
      : SavedVariable(tensor.value_or(Variable()), is_output) {}

  /// The tensor again, for the node `owner`. Throws if it has been changed or released. Outside
  /// grad mode, where nothing could use its history, it may come without.
  Variable unpack(Node* owner) const;
  /// What it holds, if anything, with no check and perhaps no history. For traces and pictures.
  const Variable& peek() const { return data_; }
  /// Gives up the tensor, and returns what keeps it alive.
  SavedVariable release();
  /// Shows itself to `visitor`.
  void visit(const char* name, impl::SavedVisitor visitor) { visitor(name, *this); }
  /// Hands the tensor to `hook`, and keeps what that returns. Changes are then no longer noticed.
  void pack(const impl::PackHook& hook) { pack(hook, data_); }

 private:
  void pack(const impl::PackHook& hook, const Variable& tensor);
  Variable unpack_through_hook(Node* owner) const;
  Variable with_history(const Variable& elements, Node* owner) const;

  enum class Kind : uint8_t { Leaf, Input, Output, Released };

  Variable data_;  // A leaf itself; otherwise a second TensorImpl, with no history.
  Edge history_;   // For an output, only the number.
  c10::intrusive_ptr<impl::PackedTensor> packed_;  // In place of data_, if a hook took that.
  uint32_t version_ = 0;
  Kind kind_ = Kind::Leaf;
};

}  // namespace torch::autograd
