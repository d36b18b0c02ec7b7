#include <autograd/SavedTensorHooks.h>
#include <c10/core/GradMode.h>

namespace torch::autograd::impl {

C10_FAST_TLS PackHookStack* pack_hooks = nullptr;

void push_pack_hook(PackHook hook) { pack_hooks = new PackHookStack{std::move(hook), pack_hooks}; }

void pop_pack_hook() {
  TORCH_CHECK(pack_hooks != nullptr, "this thread has no hooks for saved tensors to remove");
  delete std::exchange(pack_hooks, pack_hooks->outer);
}

c10::intrusive_ptr<PackedTensor> run_pack_hook(const PackHook& hook, const at::Tensor& tensor) {
  const c10::NoGradGuard no_grad;
  const int64_t version = tensor._version();
  c10::intrusive_ptr<PackedTensor> packed = PackHook(hook)(tensor);  // It may pop itself.
  TORCH_CHECK(tensor._version() == version, "a pack hook changed its ", tensor.toString(),
              " in place, and the forward pass is still using it; change a clone instead");
  return packed;
}

}  // namespace torch::autograd::impl
