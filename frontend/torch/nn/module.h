/// \file
/// The base of every module: a tree of named parameters, buffers and children.
///
/// C++ cannot see a class's members as Python does, so a module registers each in its constructor.
/// A module is not safe to change from several threads. See \ref book_modules.
///
/// In PyTorch: torch/csrc/api/include/torch/nn/module.h.
#pragma once

#include <torch/nn/modules/container/any_value.h>
#include <torch/nn/pimpl.h>
#include <torch/ordered_dict.h>
#include <torch/types.h>

#include <functional>
#include <memory>
#include <string>

namespace torch::nn {
namespace impl {
struct Hook;
struct HookAccess;
class Resettable;
}  // namespace impl

/// Stands for a hook that was added to a module. Dropping it leaves the hook there.
class RemovableHandle {
 public:
  /// Stops the hook from being called. It does no harm if the hook or its module is gone.
  void remove();

 private:
  friend class Module;

  std::weak_ptr<impl::Hook> hook_;
};

/// The names that a `state_dict` and a module did not share.
struct IncompatibleKeys {
  std::vector<std::string> missing_keys;     ///< Only the module has these.
  std::vector<std::string> unexpected_keys;  ///< Only the `state_dict` has these.
};

/// A part of a network. Derive from it, and add a `forward` of any signature.
class Module : public std::enable_shared_from_this<Module> {
 public:
  /// A module that is named after its class.
  Module();
  /// A module with this name.
  explicit Module(std::string name);
  /// \name A copy shares the parameters, buffers, children and hooks; see clone()
  /// @{
  Module(const Module&);
  Module& operator=(const Module&);
  /// @}
  virtual ~Module();

  /// Its name, such as "torch::nn::LinearImpl".
  const std::string& name() const noexcept;
  /// A copy with tensors of its own. The class must derive from Cloneable.
  virtual std::shared_ptr<Module> clone(const std::optional<Device>& device = std::nullopt) const;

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
  /// Puts `module` in the place of the child called `name`, and returns it.
  template <class ModuleType>
  std::shared_ptr<ModuleType> replace_module(const std::string& name,
                                             std::shared_ptr<ModuleType> module) {
    replace_child(name, module);
    return module;
  }
  /// Puts `module` in the place of the child called `name`, and returns it.
  template <class ModuleType>
  std::shared_ptr<ModuleType> replace_module(const std::string& name,
                                             const ModuleHolder<ModuleType>& module) {
    return replace_module(name, module.ptr());
  }
  /// Forgets the child called `name`.
  void unregister_module(const std::string& name);

  /// Its parameters, and then with `recurse` those of its children.
  std::vector<Tensor> parameters(bool recurse = true) const;
  /// The same, under names such as "hidden.weight".
  OrderedDict<std::string, Tensor> named_parameters(bool recurse = true) const;
  /// Its buffers, and then with `recurse` those of its children.
  std::vector<Tensor> buffers(bool recurse = true) const;
  /// The same, under their names.
  OrderedDict<std::string, Tensor> named_buffers(bool recurse = true) const;
  /// Its own children.
  std::vector<std::shared_ptr<Module>> children() const;
  /// The same, under their names.
  OrderedDict<std::string, std::shared_ptr<Module>> named_children() const;
  /// The whole tree, parents first. To include itself, a `shared_ptr` or a holder must own it.
  std::vector<std::shared_ptr<Module>> modules(bool include_self = true) const;
  /// The same, under names that start with `name_prefix`.
  OrderedDict<std::string, std::shared_ptr<Module>> named_modules(
      const std::string& name_prefix = std::string(), bool include_self = true) const;

  /// \name What apply() takes
  /// @{
  using ModuleApplyFunction = std::function<void(Module&)>;
  using ConstModuleApplyFunction = std::function<void(const Module&)>;
  using NamedModuleApplyFunction = std::function<void(const std::string&, Module&)>;
  using ConstNamedModuleApplyFunction = std::function<void(const std::string&, const Module&)>;
  using ModulePointerApplyFunction = std::function<void(const std::shared_ptr<Module>&)>;
  using NamedModulePointerApplyFunction =
      std::function<void(const std::string&, const std::shared_ptr<Module>&)>;
  /// @}

  /// \name Calling a function on each module of the tree, parents first
  /// @{
  void apply(const ModuleApplyFunction& function);
  void apply(const ConstModuleApplyFunction& function) const;
  void apply(const NamedModuleApplyFunction& function,
             const std::string& name_prefix = std::string());
  void apply(const ConstNamedModuleApplyFunction& function,
             const std::string& name_prefix = std::string()) const;
  void apply(const ModulePointerApplyFunction& function) const;
  void apply(const NamedModulePointerApplyFunction& function,
             const std::string& name_prefix = std::string()) const;
  /// @}

  /// This module as a `T`, or null. `T` may be a holder: `as<Linear>()` gives a `LinearImpl*`.
  template <class T>
  auto* as() noexcept {
    if constexpr (requires { typename T::ContainedType; }) {
      return dynamic_cast<typename T::ContainedType*>(this);
    } else {
      return dynamic_cast<T*>(this);
    }
  }
  /// The same, for reading.
  template <class T>
  const auto* as() const noexcept {
    return const_cast<Module*>(this)->as<T>();
  }

  /// Puts it and its children into training mode, or out of it.
  virtual void train(bool on = true);
  /// Leaves training mode.
  void eval() { train(false); }
  /// Whether it is in training mode, as a new module is.
  virtual bool is_training() const noexcept { return is_training_; }

  /// Forgets the gradients of its parameters, or sets them to zero.
  virtual void zero_grad(bool set_to_none = true);

  /// Moves its parameters and buffers, and converts those that are real. Handles to them follow.
  virtual void to(Device device, Dtype dtype, bool non_blocking = false);
  /// Converts its real parameters and buffers.
  virtual void to(Dtype dtype, bool non_blocking = false);
  /// Moves its parameters and buffers.
  virtual void to(Device device, bool non_blocking = false);

  /// Its parameters and buffers, detached, as Python names and orders them. libtorch lacks this.
  OrderedDict<std::string, Tensor> state_dict() const;
  /// Copies in the tensors of a `state_dict`. If any has the wrong sizes, or with `strict` if the
  /// names differ, it lists every such name in an error and changes nothing. libtorch lacks this.
  IncompatibleKeys load_state_dict(const OrderedDict<std::string, Tensor>& state,
                                   bool strict = true);

  /// Writes its tensors, under the names of state_dict(). `torch::save` calls this.
  virtual void save(serialize::OutputArchive& archive) const;
  /// Takes its tensors from `archive`, which may hold more. They keep their dtypes, and go to the
  /// archive's device. If any is missing or has the wrong sizes, none changes.
  virtual void load(serialize::InputArchive& archive);
  /// Whether its parent's save() and load() take it in.
  virtual bool is_serializable() const { return true; }

  /// Is given the arguments of `forward` that are tensors, and may replace them.
  using ForwardPreHook = std::function<void(Module&, std::vector<Tensor>& inputs)>;
  /// Is also given the tensors of the result, and may replace those.
  using ForwardHook =
      std::function<void(Module&, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs)>;
  /// \name Hooks, which libtorch lacks
  /// They run when the module is called as `module(x)` or by a container, and as in Python not when
  /// `forward` is called directly.
  /// @{
  RemovableHandle register_forward_pre_hook(ForwardPreHook hook);
  RemovableHandle register_forward_hook(ForwardHook hook);
  /// @}

  /// Prints one line about this module, without its children.
  virtual void pretty_print(std::ostream& out) const;
  /// Prints it and its children.
  friend std::ostream& operator<<(std::ostream& out, const Module& module);

  /// Internal: the places of the last arguments of `forward`, and their defaults.
  using ForwardDefaults = std::vector<std::pair<unsigned, AnyValue>>;

 protected:
  /// Internal: what #FORWARD_HAS_DEFAULT_ARGS overrides.
  virtual ForwardDefaults forward_defaults() const;

  OrderedDict<std::string, Tensor> parameters_;  ///< Its own parameters.

 private:
  using Tensors = OrderedDict<std::string, Tensor>;
  friend class AnyModule;
  friend class impl::Resettable;
  friend struct impl::HookAccess;

  void add_child(std::string name, std::shared_ptr<Module> module);
  void replace_child(const std::string& name, std::shared_ptr<Module> module);
  void check_child(const std::string& name, const Module* module) const;
  bool encloses(const Module& module) const;
  std::shared_ptr<Module> shared_self() const;
  void walk(const std::string& prefix, const NamedModulePointerApplyFunction& visit) const;
  void collect(Tensors Module::* member, bool recurse, std::vector<Tensor>& into) const;
  Tensors collect_named(std::initializer_list<Tensors Module::*> members, bool recurse) const;
  void convert(TensorOptions options, bool non_blocking);
  void print_tree(std::ostream& out, const std::string& indent) const;
  RemovableHandle add_hook(ForwardPreHook before, ForwardHook after);
  // Makes this module, in place, a clone of another of its class.
  virtual void become_clone_of(const Module& original, const std::optional<Device>& device);

  Tensors buffers_;
  OrderedDict<std::string, std::shared_ptr<Module>> children_;
  std::vector<std::shared_ptr<impl::Hook>> hooks_;
  mutable std::string name_;
  bool is_training_ = true;
};

/// Saves the module.
serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const std::shared_ptr<Module>& module);
/// Loads the module.
serialize::InputArchive& operator>>(serialize::InputArchive& archive,
                                    const std::shared_ptr<Module>& module);

namespace impl {

/// Forgets the gradients of `parameters`, or sets them to zero.
void clear_gradients(const std::vector<Tensor>& parameters, bool set_to_none);

}  // namespace impl
}  // namespace torch::nn
