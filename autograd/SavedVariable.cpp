#include <ATen/native/ViewGeometry.h>
#include <autograd/SavedVariable.h>
#include <autograd/Variable.h>
#include <c10/core/GradMode.h>

namespace torch::autograd {
namespace {

// It shares the version counter, and has no autograd metadata.
Variable bare_alias(const Variable& tensor) {
  return at::native::alias_with_geometry(tensor, tensor.sizes(), tensor.strides(),
                                         tensor.storage_offset());
}

}  // namespace

SavedVariable::SavedVariable(const Variable& tensor, bool is_output) {
  if (!tensor.defined()) return;
  TORCH_CHECK(!tensor.is_inference(), "backward would need a ", tensor.toString(), " with sizes ",
              tensor.sizes(), " that was made in inference mode; clone() it first");
  version_ = static_cast<uint32_t>(tensor._version());
  if (!tensor.requires_grad() || !impl::grad_fn(tensor)) {
    data_ = tensor;
    return;
  }
  // An input is not held either. A later in-place write could make it own this very node.
  data_ = bare_alias(tensor);
  kind_ = is_output ? Kind::Output : Kind::Input;
  history_ = is_output ? Edge{nullptr, impl::get_autograd_meta(tensor)->output_nr}
                       : impl::gradient_edge(tensor);
}

Variable SavedVariable::unpack(Node* owner) const {
  TORCH_CHECK(kind_ != Kind::Released, "the tensors that ", owner->name(),
              " saved were freed by an earlier backward pass; give that pass retain_graph=true to "
              "run another");
  if (!data_.defined()) return {};
  TORCH_CHECK(data_._version() == version_, "a ", data_.toString(), " with sizes ", data_.sizes(),
              " that ", owner->name(), " saved has been changed in place since: its version was ",
              version_, " and is ", data_._version(),
              "; use the form of that operation that returns a new tensor");
  if (kind_ == Kind::Leaf || !c10::GradMode::is_enabled()) return data_;

  Variable tensor = bare_alias(data_);
  const bool is_output = kind_ == Kind::Output;
  impl::set_gradient_edge(
      tensor, is_output ? Edge{c10::intrusive_ptr<Node>::reclaim_copy(owner), history_.input_nr}
                        : history_);
  return tensor;
}

SavedVariable SavedVariable::release() {
  SavedVariable held = std::move(*this);
  if (held.data_.defined()) kind_ = Kind::Released;
  return held;
}

}  // namespace torch::autograd
