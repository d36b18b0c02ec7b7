/// \file
/// A module whose class is forgotten, but whose `forward` can still be called.
///
/// `forward` cannot be virtual, since each module has its own signature. So while the class is
/// still known, AnyModule makes one function that unpacks the arguments for it. A wrong number or
/// type of arguments is then an error at run time.
#pragma once

#include <torch/nn/module.h>

#include <span>

namespace torch::nn {
namespace impl {

/// A module's class, or a reference to one.
template <class T>
concept ModuleClass = std::is_base_of_v<Module, std::remove_cvref_t<T>>;

/// \name A shared pointer to a module that is given as one, as a holder, or by value
/// @{
template <class M>
std::shared_ptr<M> shared(std::shared_ptr<M> module) {
  return module;
}
template <class M>
std::shared_ptr<M> shared(const ModuleHolder<M>& module) {
  return module.ptr();
}
template <ModuleClass M>
std::shared_ptr<std::remove_cvref_t<M>> shared(M&& module) {
  return std::make_shared<std::remove_cvref_t<M>>(std::forward<M>(module));
}
/// @}

/// A module in any of those three forms.
template <class T>
concept ModuleLike = requires(T&& module) { impl::shared(std::forward<T>(module)); };

[[noreturn]] void fail_module_cast(const Module& module, const std::type_info& wanted);

/// `module` as a `T`, which it must be.
template <class T>
std::shared_ptr<T> module_cast(const std::shared_ptr<Module>& module) {
  std::shared_ptr<T> typed = std::dynamic_pointer_cast<T>(module);
  if (typed == nullptr) fail_module_cast(*module, typeid(T));
  return typed;
}

}  // namespace impl

/// Shares ownership of a module that has one `forward`, which is no template and returns a value.
class AnyModule {
 public:
  /// Holds no module yet.
  AnyModule() = default;
  /// Holds a module that is given as a holder, as a `shared_ptr`, or by value.
  template <impl::ModuleLike M>
  explicit AnyModule(M&& module) {
    *this = impl::shared(std::forward<M>(module));
  }
  /// Holds another module.
  template <class M>
  AnyModule& operator=(std::shared_ptr<M> module) {
    hold(std::move(module), typeid(M), signature_of<M>(&M::forward));
    return *this;
  }

  /// One that holds a clone of the module.
  AnyModule clone(std::optional<Device> device = std::nullopt) const;

  /// Calls the module. The arguments must have exactly the types that its `forward` takes.
  template <class... Args>
  AnyValue any_forward(Args&&... args) {
    std::array<AnyValue, sizeof...(Args)> values{AnyValue(std::forward<Args>(args))...};
    return call(values);
  }
  /// The same, for a result whose type is known.
  template <class Result = Tensor, class... Args>
  Result forward(Args&&... args) {
    return any_forward(std::forward<Args>(args)...).template get<Result>();
  }

  /// The module as a `T`, which is its class or its holder.
  template <class T>
  decltype(auto) get() const {
    if constexpr (impl::ModuleClass<T>) {
      return *ptr<T>();
    } else {
      return T(ptr<typename T::ContainedType>());
    }
  }
  /// The module.
  std::shared_ptr<Module> ptr() const;
  /// The module as a `T`.
  template <class T>
  std::shared_ptr<T> ptr() const {
    return impl::module_cast<T>(ptr());
  }
  /// The module's class.
  const std::type_info& type_info() const;
  /// Whether it holds no module.
  bool is_empty() const noexcept { return module_ == nullptr; }

 private:
  struct Signature {
    size_t arity = 0;
    AnyValue (*invoke)(Module&, AnyValue* arguments) = nullptr;
  };

  // [signature_of]
  template <class M, class Result, class Class, class... Args>
  static Signature signature_of(Result (Class::* /*forward*/)(Args...)) {
    static_assert(!std::is_void_v<Result>, "AnyModule needs a forward() that returns a value");
    return {sizeof...(Args), [](Module& module, AnyValue* arguments) {
              return [&]<size_t... I>(std::index_sequence<I...>) {
                return AnyValue(impl::call_with_hooks(dynamic_cast<M&>(module),
                                                      argument<Args>(module, arguments, I)...));
              }(std::index_sequence_for<Args...>());
            }};
  }
  // [signature_of]
  template <class M, class Result, class Class, class... Args>
  static Signature signature_of(Result (Class::* /*forward*/)(Args...) const) {
    return signature_of<M>(static_cast<Result (Class::*)(Args...)>(nullptr));
  }

  template <class Arg>
  static Arg&& argument(const Module& module, AnyValue* arguments, size_t index) {
    auto* value = arguments[index].try_get<std::remove_cvref_t<Arg>>();
    if (value == nullptr) fail_argument(module, index, arguments[index].type_info(), typeid(Arg));
    return static_cast<Arg&&>(*value);
  }

  [[noreturn]] static void fail_argument(const Module& module, size_t index,
                                         const std::type_info& given, const std::type_info& wanted);
  void hold(std::shared_ptr<Module> module, const std::type_info& type, Signature signature);
  AnyValue call(std::span<AnyValue> arguments);

  std::shared_ptr<Module> module_;
  const std::type_info* type_ = nullptr;
  Signature signature_;
};

/// A module and its name, for making a Sequential from braces.
class NamedAnyModule {
 public:
  /// Pairs them. The module may be in any form that AnyModule takes.
  template <class M>
    requires std::is_constructible_v<AnyModule, M>
  NamedAnyModule(std::string name, M&& module)
      : name_(std::move(name)), module_(std::forward<M>(module)) {}

  /// \name The parts
  /// @{
  const std::string& name() const noexcept { return name_; }
  AnyModule& module() noexcept { return module_; }
  const AnyModule& module() const noexcept { return module_; }
  /// @}

 private:
  std::string name_;
  AnyModule module_;
};

}  // namespace torch::nn
