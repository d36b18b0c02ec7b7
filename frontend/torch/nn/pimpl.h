/// \file
/// Gives modules the reference semantics that they have in Python.
///
/// `LinearImpl` is the module and `Linear` a shared pointer to it that can be constructed and
/// called directly. Copies of a `Linear` are one layer with one set of weights.
///
/// Most of our own holders are aliases and not classes, so a program compiles only those it uses.
#pragma once

#include <torch/nn/impl/Hooks.h>

#include <memory>
#include <ostream>
#include <type_traits>

namespace torch::serialize {
class InputArchive;
class OutputArchive;
}  // namespace torch::serialize

/// Modules: functions that own their parameters.
namespace torch::nn {

/// Shares ownership of a module.
template <class Contained>
class ModuleHolder {
 public:
  using ContainedType = Contained;  ///< The module's class.
  using Impl = Contained;           ///< The same.

  /// Makes a module with its default constructor.
  ModuleHolder() : impl_(std::make_shared<Contained>()) {}
  /// Holds no module yet.
  ModuleHolder(std::nullptr_t) {}
  /// Holds `module`.
  ModuleHolder(std::shared_ptr<Contained> module) : impl_(std::move(module)) {}
  /// Makes a module from these arguments.
  template <class First, class... Rest>
    requires(sizeof...(Rest) > 0 || !(std::is_base_of_v<ModuleHolder, std::remove_cvref_t<First>> ||
                                      std::is_convertible_v<First, std::shared_ptr<Contained>>))
  explicit ModuleHolder(First&& first, Rest&&... rest)
      : impl_(new Contained(std::forward<First>(first), std::forward<Rest>(rest)...)) {}

  /// Whether it holds no module.
  bool is_empty() const { return impl_ == nullptr; }
  /// Whether it holds one.
  explicit operator bool() const { return !is_empty(); }
  /// The shared pointer, which must not be null.
  const std::shared_ptr<Contained>& ptr() const {
    TORCH_CHECK(!is_empty(), "this module holder is empty; construct the module before using it");
    return impl_;
  }
  /// The module.
  Contained* get() const { return ptr().get(); }
  /// The module.
  Contained* operator->() const { return get(); }
  /// The module.
  Contained& operator*() const { return *get(); }
  /// Calls the module's `forward`, with its hooks.
  template <class... Args>
  decltype(auto) operator()(Args&&... args) const {
    return impl::call_with_hooks(*get(), std::forward<Args>(args)...);
  }
  /// Subscripts the module, which is a container.
  template <class Key>
  decltype(auto) operator[](Key&& key) const {
    return (*get())[std::forward<Key>(key)];
  }

 protected:
  std::shared_ptr<Contained> impl_;  ///< The module.
};

/// Prints the module.
template <class Contained>
std::ostream& operator<<(std::ostream& out, const ModuleHolder<Contained>& module) {
  return out << *module;
}

/// Saves the module.
template <class Contained>
serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const ModuleHolder<Contained>& module) {
  module->save(archive);
  return archive;
}

/// Loads the module.
template <class Contained>
serialize::InputArchive& operator>>(serialize::InputArchive& archive,
                                    const ModuleHolder<Contained>& module) {
  module->load(archive);
  return archive;
}

}  // namespace torch::nn

/// Defines `Name` as the holder of the module `ImplType`.
#define TORCH_MODULE_IMPL(Name, ImplType)                                                     \
  class Name                                                                                  \
      : public ::torch::nn::ModuleHolder<ImplType> { /* NOLINT(bugprone-macro-parentheses) */ \
   public:                                                                                    \
    using ::torch::nn::ModuleHolder<ImplType>::ModuleHolder;                                  \
    using Impl = ImplType;                                                                    \
  }

/// Defines `Name` as the holder of the module `NameImpl`.
#define TORCH_MODULE(Name) TORCH_MODULE_IMPL(Name, Name##Impl)
