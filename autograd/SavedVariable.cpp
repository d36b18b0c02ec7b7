#include <ATen/native/views/ViewGeometry.h>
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

// The node knows the operator that saved the tensor, and the version counter the last that wrote
// it.
[[noreturn]] C10_COLD void fail_changed(const Variable& tensor, uint32_t version,
                                        const Node& node) {
  const char* saver = node.forward_name();
  const char* writer = tensor.unsafeGetTensorImpl()->version_counter().last_writer();
  const bool was_written_once = tensor._version() == int64_t{version} + 1;
  AT_ERROR("a ", tensor.toString(), " with sizes ", tensor.sizes(), " that ",
           saver != nullptr ? c10::str(saver, " saved for ", node.name()) : node.name() + " saved",
           " has been changed in place since",
           writer != nullptr ? c10::str(was_written_once ? ", by " : ", last by ", writer) : "",
           ": its version was ", version, " and is ", tensor._version(),
           "; use the form of that operation that returns a new tensor");
}

}  // namespace

SavedVariable::SavedVariable(const Variable& tensor, bool is_output) {
  if (!tensor.defined()) return;
  TORCH_CHECK(!tensor.is_inference(), "backward would need a ", tensor.toString(), " with sizes ",
              tensor.sizes(), " that was made in inference mode; clone() it first");
  version_ = static_cast<uint32_t>(tensor._version());
  if (!tensor.requires_grad() || !impl::grad_fn(tensor)) {
    data_ = tensor;
  } else {
    // An input is not held either. A later in-place write could make it own this very node.
    data_ = bare_alias(tensor);
    kind_ = is_output ? Kind::Output : Kind::Input;
    history_ = is_output ? Edge{nullptr, impl::get_autograd_meta(tensor)->output_nr}
                         : impl::gradient_edge(tensor);
  }
  if (C10_UNLIKELY(impl::pack_hooks != nullptr) &&
      !tensor.unsafeGetTensorImpl()->is_wrapped_number())
    pack(impl::pack_hooks->hook, tensor);
}

void SavedVariable::pack(const impl::PackHook& hook, const Variable& tensor) {
  TORCH_CHECK(!packed_, "this saved tensor has been through a pack hook already");
  TORCH_CHECK(data_.defined(), "there is no tensor to pack: it was not needed, or has been freed");
  packed_ = impl::run_pack_hook(hook, tensor);
  // What comes back is another tensor, so a leaf must be remembered as any other input is.
  if (kind_ == Kind::Leaf && data_.requires_grad()) {
    kind_ = Kind::Input;
    history_ = impl::gradient_edge(data_);
  }
  data_.reset();
}

Variable SavedVariable::unpack(Node* owner) const {
  TORCH_CHECK(kind_ != Kind::Released, "the tensors that ", owner->name(),
              " saved were freed by an earlier backward pass; give that pass retain_graph=true to "
              "run another");
  if (!data_.defined()) return packed_ ? unpack_through_hook(owner) : Variable();
  if (C10_UNLIKELY(data_._version() != version_)) fail_changed(data_, version_, *owner);
  if (kind_ == Kind::Leaf || !c10::GradMode::is_enabled()) return data_;
  return with_history(data_, owner);
}

Variable SavedVariable::unpack_through_hook(Node* owner) const {
  const Variable elements = packed_->unpack();
  if (kind_ == Kind::Leaf || !c10::GradMode::is_enabled()) return bare_alias(elements);
  return with_history(elements, owner);
}

Variable SavedVariable::with_history(const Variable& elements, Node* owner) const {
  Variable tensor = bare_alias(elements);
  const bool is_output = kind_ == Kind::Output;
  impl::set_gradient_edge(
      tensor, is_output ? Edge{c10::intrusive_ptr<Node>::reclaim_copy(owner), history_.input_nr}
                        : history_);
  return tensor;
}

SavedVariable SavedVariable::release() {
  SavedVariable held = std::move(*this);
  if (held.data_.defined() || held.packed_) kind_ = Kind::Released;
  return held;
}

}  // namespace torch::autograd
