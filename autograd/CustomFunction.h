/// \file
/// Gives a computation a derivative of your own.
///
///     struct Cube : torch::autograd::Function<Cube> {
///       static Tensor forward(AutogradContext* ctx, const Tensor& x) {
///         ctx->save_for_backward({x});
///         return x * x * x;
///       }
///       static variable_list backward(AutogradContext* ctx, variable_list grads) {
///         return {grads[0] * 3 * ctx->get_saved_variables()[0].square()};
///       }
///     };
///     Tensor y = Cube::apply(x);
///
/// `forward` runs with recording off, and the call leaves one node. `backward` returns a gradient
/// for each argument of `forward`, and an undefined tensor for one that is not a tensor.
///
/// In PyTorch: torch/csrc/autograd/custom_function.h.
#pragma once

#include <ATen/core/ivalue.h>
#include <autograd/SavedVariable.h>
#include <c10/core/GradMode.h>

#include <unordered_map>

namespace torch::autograd {
namespace impl {
class CustomNode;
}  // namespace impl

/// What `forward` leaves for `backward`.
class AutogradContext {
 public:
  AutogradContext(const AutogradContext&) = delete;
  AutogradContext& operator=(const AutogradContext&) = delete;

  /// Keeps tensors, with a check that nothing changes them in the meantime.
  void save_for_backward(variable_list tensors) { to_save_ = std::move(tensors); }
  /// The tensors that were kept.
  variable_list get_saved_variables() const;
  /// Says that `forward` changed these arguments in place. It must return them too.
  void mark_dirty(const variable_list& inputs) { dirty_ = inputs; }
  /// Says that no gradient flows from these results.
  void mark_non_differentiable(const variable_list& outputs) { non_differentiable_ = outputs; }
  /// Whether `backward` gets zeros, and not undefined tensors, for results that were not used.
  void set_materialize_grads(bool materialize) { materialize_grads_ = materialize; }
  /// Whether a gradient is wanted for the `index`th of the arguments that are tensors.
  bool needs_input_grad(size_t index) const { return node_.task_should_compute_output(index); }

  std::unordered_map<std::string, c10::IValue> saved_data;  ///< For values other than tensors.

 private:
  friend class impl::CustomNode;
  explicit AutogradContext(impl::CustomNode& node);

  Node& node_;
  variable_list to_save_;
  variable_list dirty_;
  variable_list non_differentiable_;
  std::vector<SavedVariable> saved_;
  bool materialize_grads_ = true;
};

namespace impl {

/// All of a custom function's node but the call to its `backward`.
class CustomNode : public Node {
 public:
  CustomNode() : context(*this), is_recording_(c10::GradMode::is_enabled()) {}

  /// Each argument of `forward` is announced, in order, before it runs.
  void add_argument(const Variable& tensor);
  void add_plain_argument() { is_tensor_.push_back(false); }
  template <class T>
  void add_any_argument(const T& argument) {
    if constexpr (std::is_same_v<T, std::optional<Variable>>) {
      argument && argument->defined() ? add_argument(*argument) : add_plain_argument();
    } else if constexpr (std::is_convertible_v<const T&, at::TensorList>) {
      for (const Variable& tensor : at::TensorList(argument)) add_argument(tensor);
    } else {
      add_plain_argument();
    }
  }

  /// Ties the results of `forward` to this node, and returns what the caller should get.
  variable_list finish_forward(variable_list results);

  void for_each_saved(SavedVisitor visitor) override;

  AutogradContext context;

 protected:
  virtual variable_list run_backward(variable_list&& grads) = 0;

 private:
  friend class autograd::AutogradContext;

  variable_list apply(variable_list&& grads) final;
  void record_result(Variable& result, bool is_only_result);

  bool is_recording_;
  bool any_requires_grad_ = false;
  std::vector<bool> is_tensor_;
  variable_list inputs_;  // Held only until forward is over.
};

}  // namespace impl

/// The node that `T::apply` leaves.
template <class T>
class CppNode final : public impl::CustomNode {
  variable_list run_backward(variable_list&& grads) override {
    return T::backward(&context, std::move(grads));
  }
};

/// The base of a custom function `T`, which defines static `forward` and `backward` functions.
template <class T>
struct Function {
  /// Runs `forward`, which returns a tensor or a variable_list, and records the call.
  template <class... Args>
  static auto apply(Args&&... args) {
    const auto node = c10::make_intrusive<CppNode<T>>();
    (node->add_any_argument(args), ...);
    auto results = [&] {
      const c10::NoGradGuard no_grad;
      return T::forward(&node->context, std::forward<Args>(args)...);
    }();
    if constexpr (std::is_same_v<decltype(results), Variable>) {
      return node->finish_forward({std::move(results)}).front();
    } else {
      return node->finish_forward(std::move(results));
    }
  }
};

}  // namespace torch::autograd
