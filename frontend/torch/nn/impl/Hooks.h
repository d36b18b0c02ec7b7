/// \file
/// Runs a module's hooks around its `forward`, whatever the signature of that is.
///
/// `forward` is not virtual, so nothing can step in when it is called directly. As in Python, the
/// hooks run when the module itself is called: through its holder, or by a container.
#pragma once

#include <ATen/core/TensorBody.h>

#include <tuple>
#include <type_traits>
#include <vector>

namespace torch::nn {

class Module;

namespace impl {

/// Where the tensors lie among some arguments or results, so that a hook may replace them.
struct Slots {
  void add(at::Tensor& tensor) { places.push_back(&tensor); }
  void add(std::vector<at::Tensor>& tensors);
  template <class... Parts>
  void add(std::tuple<Parts...>& tuple) {
    std::apply([&](Parts&... parts) { (add(parts), ...); }, tuple);
  }
  template <class Other>
  void add(const Other& /*no_tensor*/) {}
  template <class Argument>
  void add_if_tensor(Argument& argument) {
    if constexpr (std::is_same_v<Argument, at::Tensor>) add(argument);
  }

  std::vector<at::Tensor*> places;
};

bool has_forward_hooks(const Module& module);
/// Returns the inputs as the hooks left them.
std::vector<at::Tensor> run_pre_hooks(Module& module, const Slots& inputs);
void run_hooks(Module& module, const std::vector<at::Tensor>& inputs, const Slots& outputs);

/// A copy of an argument that is a tensor, so that a hook never changes the caller's variable.
template <class Arg>
using Held =
    std::conditional_t<std::is_same_v<std::remove_cvref_t<Arg>, at::Tensor>, at::Tensor, Arg&&>;

// [call_with_hooks]
template <class ModuleType, class... Args>
decltype(auto) call_with_hooks(ModuleType& module, Args&&... args) {
  using Result = decltype(module.forward(std::forward<Args>(args)...));
  if (!has_forward_hooks(module)) return module.forward(std::forward<Args>(args)...);

  return [&](Held<Args>... held) -> Result {
    Slots inputs, outputs;
    (inputs.add_if_tensor(held), ...);
    const std::vector<at::Tensor> seen = run_pre_hooks(module, inputs);
    if constexpr (std::is_void_v<Result>) {
      module.forward(static_cast<Args&&>(held)...);
      run_hooks(module, seen, outputs);
    } else {
      Result result = module.forward(static_cast<Args&&>(held)...);
      outputs.add(result);
      run_hooks(module, seen, outputs);
      return result;
    }
  }(std::forward<Args>(args)...);
}
// [call_with_hooks]

}  // namespace impl
}  // namespace torch::nn
