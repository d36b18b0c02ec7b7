/// \file
/// The base of every module: a tree of named parameters, buffers and children.
///
/// C++ cannot see a class's members as Python does, so a module registers each in its constructor.
/// A module is not safe to change from several threads.
///
/// In PyTorch: torch/csrc/api/include/torch/nn/module.h.
#pragma once

#include <torch/nn/pimpl.h>
#include <torch/ordered_dict.h>
#include <torch/types.h>

#include <memory>
#include <string>

namespace torch::nn {

/// A part of a network. Derive from it, and add a `forward` of any signature.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// A module that is named after its class.
  Module() = default;
  /// A module with this name.
  explicit Module(std::string name) : name_(std::move(name)) {}
  /// Shares the parameters, buffers and children of another.
  Module(const Module&) = default;
  /// Shares the parameters, buffers and children of another.
  Module& operator=(const Module&) = default;
  virtual ~Module() = default;

  /// Its name, such as "torch::nn::LinearImpl".
  const std::string& name() const;

  /// Makes `tensor` a parameter, which optimizers update, and returns it.
  Tensor& register_parameter(std::string name, Tensor tensor, bool requires_grad = true);
  /// Makes `tensor` a buffer, which is state that has no gradient, and returns it.
  Tensor& register_buffer(std::string name, Tensor tensor);
  /// Makes `module` a child, and returns it.
  template <class ModuleType>
  std::shared_ptr<ModuleType> register_module(std::string name,
                                              std::shared_ptr<ModuleType> module) {
    add_child(std::move(name), module);
    return module;
  }
  /// Makes `module` a child, and returns it.
  template <class ModuleType>
  std::shared_ptr<ModuleType> register_module(std::string name,
                                              const ModuleHolder<ModuleType>& module) {
    return register_module(std::move(name), module.ptr());
  }

  /// Its parameters, and then with `recurse` those of its children.
  std::vector<Tensor> parameters(bool recurse = true) const {
    return named_parameters(recurse).values();
  }
  /// The same, under names such as "hidden.weight".
  OrderedDict<std::string, Tensor> named_parameters(bool recurse = true) const;
  /// Its buffers, and then with `recurse` those of its children.
  std::vector<Tensor> buffers(bool recurse = true) const { return named_buffers(recurse).values(); }
  /// The same, under their names.
  OrderedDict<std::string, Tensor> named_buffers(bool recurse = true) const;
  /// Its own children.
  std::vector<std::shared_ptr<Module>> children() const { return children_.values(); }
  /// The same, under their names.
  OrderedDict<std::string, std::shared_ptr<Module>> named_children() const { return children_; }

  /// Puts it and its children into training mode, or out of it.
  virtual void train(bool on = true);
  /// Leaves training mode.
  void eval() { train(false); }
  /// Whether it is in training mode, as a new module is.
  virtual bool is_training() const { return is_training_; }

  /// Forgets the gradients of its parameters, or sets them to zero.
  virtual void zero_grad(bool set_to_none = true);

  /// Moves its parameters and buffers, and converts those that are real. Handles to them follow.
  virtual void to(Device device, Dtype dtype, bool non_blocking = false);
  /// Converts its real parameters and buffers.
  virtual void to(Dtype dtype, bool non_blocking = false);
  /// Moves its parameters and buffers.
  virtual void to(Device device, bool non_blocking = false);

  /// Prints one line about this module, without its children.
  virtual void pretty_print(std::ostream& out) const;
  /// Prints it and its children.
  friend std::ostream& operator<<(std::ostream& out, const Module& module);

 private:
  using Tensors = OrderedDict<std::string, Tensor>;

  void add_child(std::string name, std::shared_ptr<Module> module);
  bool encloses(const Module& module) const;
  void collect(Tensors Module::* member, const std::string& prefix, bool recurse,
               Tensors& into) const;
  void convert(TensorOptions options, bool non_blocking);
  void print_tree(std::ostream& out, const std::string& indent) const;

  mutable std::string name_;
  Tensors parameters_{"parameter"};
  Tensors buffers_{"buffer"};
  OrderedDict<std::string, std::shared_ptr<Module>> children_{"submodule"};
  bool is_training_ = true;
};

namespace impl {

/// Forgets the gradients of `parameters`, or sets them to zero.
void clear_gradients(const std::vector<Tensor>& parameters, bool set_to_none);

}  // namespace impl
}  // namespace torch::nn
