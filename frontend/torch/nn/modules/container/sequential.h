/// \file
/// Modules in a row, each fed the result of the one before.
#pragma once

#include <torch/nn/cloneable.h>
#include <torch/nn/modules/container/any.h>

namespace torch::nn {

/// A list of modules that is called as one. Unless they are given names, they are "0", "1" and so
/// on.
class SequentialImpl : public Cloneable<SequentialImpl> {
 public:
  using Iterator = std::vector<AnyModule>::iterator;             ///< Walks over the modules.
  using ConstIterator = std::vector<AnyModule>::const_iterator;  ///< Only reads them.

  /// An empty one.
  SequentialImpl();
  /// One with these modules, in any form that AnyModule takes.
  template <class... Modules>
    requires(sizeof...(Modules) > 0 &&
             (!std::is_base_of_v<SequentialImpl, std::remove_cvref_t<Modules>> || ... ||
              (sizeof...(Modules) > 1)) &&
             (std::is_constructible_v<AnyModule, Modules> && ...))
  explicit SequentialImpl(Modules&&... modules) : SequentialImpl() {
    (push_back(std::forward<Modules>(modules)), ...);
  }
  /// One with named modules.
  explicit SequentialImpl(std::initializer_list<NamedAnyModule> modules);
  /// One with named modules.
  explicit SequentialImpl(const OrderedDict<std::string, AnyModule>& modules);

  void reset() override;
  void pretty_print(std::ostream& out) const override;

  /// Gives `inputs` to the first module, and returns what the last makes.
  template <class Result = Tensor, class... Inputs>
  Result forward(Inputs&&... inputs) {
    return run_rest(first().any_forward(std::forward<Inputs>(inputs)...)).template get<Result>();
  }

  /// Adds a module at the end.
  template <class M>
  void push_back(M&& module) {
    add(std::to_string(size()), AnyModule(std::forward<M>(module)));
  }
  /// Adds a module at the end, under a name.
  template <class M>
  void push_back(std::string name, M&& module) {
    add(std::move(name), AnyModule(std::forward<M>(module)));
  }
  /// Adds each module of `container`.
  template <class Container>
  void extend(const Container& container) {
    // The container may be this one, so it is read first.
    for (const AnyModule& module : std::vector<AnyModule>(container.begin(), container.end())) {
      push_back(module);
    }
  }

  /// \name The members of a standard container
  /// @{
  Iterator begin() { return modules_.begin(); }
  Iterator end() { return modules_.end(); }
  ConstIterator begin() const { return modules_.begin(); }
  ConstIterator end() const { return modules_.end(); }
  size_t size() const noexcept { return modules_.size(); }
  bool is_empty() const noexcept { return size() == 0; }
  /// @}

  /// \name The module at a place, perhaps as its class `T`
  /// @{
  std::shared_ptr<Module> ptr(size_t index) const;
  std::shared_ptr<Module> operator[](size_t index) const;
  template <class T>
  std::shared_ptr<T> ptr(size_t index) const {
    return impl::module_cast<T>(ptr(index));
  }
  template <class T>
  T& at(size_t index) const {
    return *ptr<T>(index);
  }
  /// @}

 private:
  void add(std::string name, AnyModule module);
  AnyModule& first();
  AnyValue run_rest(AnyValue value);
  void deepen(const Resettable& original, const std::optional<Device>& device) override;

  std::vector<AnyModule> modules_;
};

/// A holder of a SequentialImpl.
class Sequential : public ModuleHolder<SequentialImpl> {
 public:
  /// \name From what a SequentialImpl is made from
  /// @{
  using ModuleHolder::ModuleHolder;
  Sequential();
  Sequential(std::initializer_list<NamedAnyModule> modules);
  /// @}
};

}  // namespace torch::nn
