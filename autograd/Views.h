/// \file
/// Keeps gradients right when memory is written through one tensor and read through another.
///
/// Note [Writing through a view]
/// A view remembers its *base*, the tensor that owns the history of the whole memory. A write
/// through a view is recorded on the base, as a CopySlices node: "these elements came from the
/// write, and the rest from before". Any view, this one included, then finds by the shared version
/// counter that its own history is stale, and makes a new one as an `as_strided` of the base.
///
/// In PyTorch: `DifferentiableViewMeta` in torch/csrc/autograd/variable.h. See \ref book_views.
#pragma once

#include <autograd/Variable.h>

namespace torch::autograd::impl {

/// How a view came about. Only a plain one can have its history made again.
enum class CreationMeta : uint8_t {
  Plain,
  OneOfSeveral,
  InNoGradMode,
  InInferenceMode,
  InCustomFunction
};

struct DifferentiableViewMeta final : AutogradMeta {
  DifferentiableViewMeta(Variable base_tensor, CreationMeta how);

  bool requires_grad() const override {
    return base.requires_grad() || AutogradMeta::requires_grad();
  }

  Variable base;
  uint32_t history_version;  ///< The version of the memory that `grad_fn` describes.
  CreationMeta creation;
};

inline DifferentiableViewMeta& as_view_meta(AutogradMeta& meta) {
  return static_cast<DifferentiableViewMeta&>(meta);
}

/// Null unless `tensor` is a view.
inline DifferentiableViewMeta* get_view_meta(const Variable& tensor) {
  AutogradMeta* meta = get_autograd_meta(tensor);
  return meta != nullptr && meta->is_view ? &as_view_meta(*meta) : nullptr;
}

/// Marks `view`, which an operator has just made from `source`, and returns it.
Variable as_view(const Variable& source, Variable view);
/// The same, for an operator that makes several.
variable_list as_view(const Variable& source, variable_list views);

/// Gives `view` a new `grad_fn` if its memory has been written since it got the one it has.
void refresh_view_history(const Variable& view);

/// Throws unless a write to `tensor` can be recorded.
void check_inplace(const Variable& tensor);

/// Records that `node` has written `tensor`, and with it the base if it is a view.
void rebase_history(const Variable& tensor, const c10::intrusive_ptr<Node>& node);

}  // namespace torch::autograd::impl
