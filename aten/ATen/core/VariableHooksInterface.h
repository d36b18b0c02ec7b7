/// \file
/// How a Tensor reaches autograd, which lies in the layer above it.
///
/// `backward()` is a method of Tensor, yet this layer may not include the engine. So it declares
/// what it needs here, and the autograd layer registers an implementation at start-up.
///
/// In PyTorch: ATen/core/VariableHooksInterface.h.
#pragma once

#include <ATen/core/TensorBody.h>

#include <functional>

namespace at::impl {

/// Each member does the work of the Tensor method of the same name.
class VariableHooksInterface {
 public:
  virtual ~VariableHooksInterface() = default;

  virtual void set_requires_grad(const Tensor& self, bool wanted) const = 0;
  virtual Tensor& mutable_grad(const Tensor& self) const = 0;
  virtual const Tensor& grad(const Tensor& self) const = 0;
  virtual const c10::intrusive_ptr<torch::autograd::Node>& grad_fn(const Tensor& self) const = 0;
  virtual bool is_leaf(const Tensor& self) const = 0;
  virtual int64_t output_nr(const Tensor& self) const = 0;
  /// Undefined if `self` is not a view.
  virtual const Tensor& base(const Tensor& self) const = 0;
  virtual void retain_grad(const Tensor& self) const = 0;
  virtual bool retains_grad(const Tensor& self) const = 0;
  virtual unsigned register_hook(const Tensor& self,
                                 std::function<Tensor(const Tensor&)> hook) const = 0;
  virtual void remove_hook(const Tensor& self, unsigned position) const = 0;
  virtual void set_data(const Tensor& self, const Tensor& data) const = 0;
  virtual void detach_(const Tensor& self) const = 0;
  virtual void backward(const Tensor& self, const Tensor& gradient,
                        std::optional<bool> retain_graph, bool create_graph,
                        TensorList inputs) const = 0;
  /// The name of the node that made `self`, for printing; empty for a leaf.
  virtual std::string grad_fn_name(const Tensor& self) const = 0;
};

void SetVariableHooks(const VariableHooksInterface* hooks);
const VariableHooksInterface* GetVariableHooks();

}  // namespace at::impl
