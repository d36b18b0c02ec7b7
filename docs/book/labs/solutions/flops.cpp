// A solution to the lab "Count FLOPs with a boxed fallback".
#include "checks/flops.h"

constexpr c10::DispatchKey kKey = c10::DispatchKey::Python;

thread_local int64_t flops = 0;

// How many products are summed into each element of the result; 0 for other operators.
int64_t terms(const std::string& name, c10::ArrayRef<c10::IValue> arguments) {
  if (name == "aten::mm" || name == "aten::bmm") return arguments[0].toTensor().size(-1);
  if (name == "aten::addmm" || name == "aten::baddbmm") return arguments[1].toTensor().size(-1);
  if (name == "aten::convolution" && !arguments[6].toBool()) {  // Not a transposed one.
    const torch::Tensor& weight = arguments[1].toTensor();
    return weight.numel() / weight.size(0);
  }
  return 0;
}

// Serves every operator: it counts the call, and passes it on.
void count(const c10::OperatorHandle& op, c10::DispatchKeySet keys, c10::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard not_again(kKey);

  // The call takes its arguments off the stack, so they are read first.
  const size_t first = stack->size() - op.schema().arguments().size();
  const int64_t each = terms(op.operator_name().name, c10::ArrayRef(*stack).slice(first));
  op.redispatchBoxed(keys.remove(kKey), stack);
  if (each > 0) flops += 2 * each * stack->back().toTensor().numel();
}

// The FLOPs of all the products and convolutions that `body` runs.
int64_t flops_of(const std::function<void()>& body) {
  torch::Library library(torch::Library::IMPL, "_", kKey, __FILE__, __LINE__);
  library.fallback(torch::CppFunction::makeFromBoxedFunction<count>());
  const c10::impl::IncludeDispatchKeyGuard counting(kKey);
  flops = 0;
  body();
  return flops;
}

int main() { return lab::check_flops(flops_of); }
