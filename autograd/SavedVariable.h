/// \file
/// A tensor that a node keeps for its backward step.
///
/// It remembers the tensor's version, so an in-place write in between is caught and does not give a
/// wrong gradient. It never holds a result itself: the result owns the node, and the two would keep
/// each other alive. It holds a detached alias, and a dispatch mode sees the `detach` that makes
/// it.
///
/// Note [Saving an input]
/// An input is held itself, so that backward is given the very tensor that forward was, with its
/// Python class and attributes. But a recorded write, as in `x += x.sin()`, would make `x` own the
/// node that holds it. So the hold is a SavedInput that `x` knows of, and such a write swaps an
/// alias into it. The write has spoilt the saved value anyway. PyTorch leaks that cycle.
///
/// In PyTorch: torch/csrc/autograd/saved_variable.h. See \ref book_graph.
#pragma once

#include <autograd/SavedTensorHooks.h>
#include <autograd/Variable.h>

namespace torch::autograd {

/// The elements of a tensor, its version, and enough to restore its history.
class SavedVariable {
 public:
  /// Holds an undefined tensor.
  SavedVariable() = default;
  /// Saves `tensor`. `is_output` says that it is a result of the node that will hold this.
  SavedVariable(const Variable& tensor, bool is_output);
  /// Saves `tensor`, if there is one.
  SavedVariable(const std::optional<Variable>& tensor, bool is_output);

  /// The tensor again, for the node `owner`. Throws if it has been changed or released. Outside
  /// grad mode, where nothing could use its history, it may come without.
  Variable unpack(Node* owner) const;
  /// What it holds, if anything, with no check and perhaps no history. For traces and pictures.
  const Variable& peek() const { return input_ ? input_->tensor : data_; }
  /// Gives up the tensor, and returns what keeps it alive.
  SavedVariable release();
  /// Shows itself to `visitor`.
  void visit(const char* name, impl::SavedVisitor visitor) { visitor(name, *this); }
  /// Hands the tensor to `hook`, and keeps what that returns. Changes are then no longer noticed.
  void pack(const impl::PackHook& hook);

 private:
  void save(const Variable& tensor, bool is_output);
  void pack(const impl::PackHook& hook, const Variable& tensor);
  Variable with_history(const Variable& elements, Node* owner) const;

  enum class Kind : uint8_t { Leaf, Input, Output, Released };

  // It has one of these three.
  Variable data_;  // A leaf itself, or the alias of an output.
  c10::intrusive_ptr<impl::SavedInput> input_;
  c10::intrusive_ptr<impl::PackedTensor> packed_;  // What a hook made of the tensor.

  Edge history_;  // For an output, only the number; for an input, only once it is packed.
  uint32_t version_ = 0;
  Kind kind_ = Kind::Leaf;
};

namespace impl {

/// Says whether this thread saves a copy of an inference tensor, or refuses it, and returns the
/// earlier answer. Nothing counts the writes to such a tensor, so it cannot be saved itself.
bool set_copies_inference_tensors(bool copies);

/// Makes the nodes that hold `written`, its base or a view of that hold aliases instead.
void release_saved_inputs(const Variable& written);

}  // namespace impl
}  // namespace torch::autograd
