/// \file
/// Deep copies of modules.
///
/// A module holds each tensor twice: in a member, and under the name that it registered. Copying
/// the class copies both handles, and nothing outside it can find the members to point them at new
/// tensors. So the class does that itself, in `reset()`, and `clone()` then fills in the values.
#pragma once

#include <torch/nn/module.h>

namespace torch::nn {
namespace impl {

/// The part of Cloneable that does not depend on the module's class.
class Resettable : public Module {
 public:
  using Module::Module;

  /// Makes and registers every parameter, buffer and child.
  virtual void reset() = 0;

 protected:
  /// Gives this shallow copy of `original` tensors and children of its own. Containers have no
  /// recipe for theirs in reset(), and override this.
  virtual void deepen(const Resettable& original, const std::optional<Device>& device);
  /// Makes this shallow copy forget all that was registered, hooks included.
  void become_empty_copy();
  /// Its children, under their names.
  OrderedDict<std::string, std::shared_ptr<Module>>& own_children() { return children_; }
  const OrderedDict<std::string, std::shared_ptr<Module>>& own_children() const {
    return children_;
  }
  static void finish_clone(Resettable& copy, const Resettable& original,
                           const std::optional<Device>& device) {
    copy.deepen(original, device);
  }
  [[noreturn]] void fail_class(const Module& other) const;
};

}  // namespace impl

/// The base of a module `Derived` that can be cloned. It must make its members in `reset()`.
/// Our own modules put what a family shares into `Base`.
template <class Derived, class Base = impl::Resettable>
class Cloneable : public Base {
 public:
  /// The constructors of the base.
  using Base::Base;

  // [clone]
  std::shared_ptr<Module> clone(const std::optional<Device>& device = std::nullopt) const override {
    const auto copy = std::make_shared<Derived>(static_cast<const Derived&>(*this));
    impl::Resettable::finish_clone(*copy, *this, device);
    return copy;
  }
  // [clone]

 private:
  void become_clone_of(const Module& original, const std::optional<Device>& device) override {
    const std::shared_ptr<Module> copy = original.clone(device);
    const auto* typed = dynamic_cast<const Derived*>(copy.get());
    if (typed == nullptr) this->fail_class(original);
    static_cast<Derived&>(*this) = *typed;
  }
};

}  // namespace torch::nn
