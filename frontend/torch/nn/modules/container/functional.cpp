#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/container/functional.h>

namespace torch::nn {

FunctionalImpl::FunctionalImpl(Function function) : function_(std::move(function)) {
  TORCH_CHECK(function_ != nullptr, "a Functional needs a function, but this one is empty");
}

Tensor FunctionalImpl::forward(Tensor input) {
  const impl::TracedCall call(*this);
  return function_(std::move(input));
}

Tensor FunctionalImpl::operator()(Tensor input) {
  return impl::call_with_hooks(*this, std::move(input));
}

bool FunctionalImpl::is_serializable() const { return false; }

}  // namespace torch::nn
