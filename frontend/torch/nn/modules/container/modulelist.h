/// \file
/// A list and a dict of modules. Their owner calls the modules; they only see that each is
/// registered.
#pragma once

#include <torch/nn/cloneable.h>
#include <torch/nn/modules/container/any.h>

namespace torch::nn {

/// Modules that are named "0", "1" and so on.
class ModuleListImpl : public Cloneable<ModuleListImpl> {
 public:
  using Iterator = std::vector<std::shared_ptr<Module>>::iterator;  ///< Walks over the modules.
  using ConstIterator = std::vector<std::shared_ptr<Module>>::const_iterator;  ///< Only reads them.

  /// An empty one.
  ModuleListImpl();
  /// One with these modules, given as holders, as `shared_ptr`s or by value.
  template <impl::ModuleLike First, impl::ModuleLike... Rest>
    requires(sizeof...(Rest) > 0 || !std::is_same_v<std::remove_cvref_t<First>, ModuleListImpl>)
  explicit ModuleListImpl(First&& first, Rest&&... rest) : ModuleListImpl() {
    push_back(std::forward<First>(first));
    (push_back(std::forward<Rest>(rest)), ...);
  }

  void reset() override;
  void pretty_print(std::ostream& out) const override;

  /// Adds a module at the end.
  template <impl::ModuleLike M>
  void push_back(M&& module) {
    add(size(), impl::shared(std::forward<M>(module)));
  }
  /// Adds a module before the one at `index`, and renames those that follow.
  template <impl::ModuleLike M>
  void insert(size_t index, M&& module) {
    add(index, impl::shared(std::forward<M>(module)));
  }
  /// Adds each module of `container`.
  template <class Container>
  void extend(const Container& container) {
    // The container may be this one, so it is read first.
    std::vector<std::shared_ptr<Module>> more;
    for (const auto& module : container) more.push_back(impl::shared(module));
    for (const auto& module : more) push_back(module);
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
  void add(size_t index, std::shared_ptr<Module> module);
  void deepen(const Resettable& original, const std::optional<Device>& device) override;

  std::vector<std::shared_ptr<Module>> modules_;
};
using ModuleList = ModuleHolder<ModuleListImpl>;  ///< Its holder.

/// Modules under names, in the order in which they were added.
class ModuleDictImpl : public Cloneable<ModuleDictImpl> {
  using Dict = OrderedDict<std::string, std::shared_ptr<Module>>;
  using Pairs = std::vector<std::pair<std::string, std::shared_ptr<Module>>>;

 public:
  using Iterator = Dict::Iterator;            ///< Walks over the items.
  using ConstIterator = Dict::ConstIterator;  ///< Only reads them.

  /// \name Empty, or with these modules
  /// @{
  ModuleDictImpl();
  explicit ModuleDictImpl(const Pairs& modules);
  explicit ModuleDictImpl(const Dict& modules);
  /// @}

  void reset() override;
  void pretty_print(std::ostream& out) const override;

  /// Adds these modules, each in the place of any that has its name.
  void update(const Pairs& modules);
  /// The same, from an OrderedDict or another ModuleDictImpl.
  template <class Container>
  void update(const Container& container) {
    for (const auto& item : container) put(item.key(), item.value());
  }
  /// Takes out the module called `key`.
  std::shared_ptr<Module> pop(const std::string& key);

  /// \name The members of a dict
  /// @{
  Pairs items() const;
  std::vector<std::string> keys() const;
  std::vector<std::shared_ptr<Module>> values() const;
  Iterator begin() { return own_children().begin(); }
  Iterator end() { return own_children().end(); }
  ConstIterator begin() const { return own_children().begin(); }
  ConstIterator end() const { return own_children().end(); }
  size_t size() const noexcept { return own_children().size(); }
  bool empty() const noexcept { return size() == 0; }
  bool contains(const std::string& key) const;
  void clear();
  std::shared_ptr<Module> operator[](const std::string& key) const;
  template <class T>
  T& at(const std::string& key) const {
    return *impl::module_cast<T>((*this)[key]);
  }
  /// @}

 private:
  void put(const std::string& key, const std::shared_ptr<Module>& module);
  void deepen(const Resettable& original, const std::optional<Device>& device) override;
};
using ModuleDict = ModuleHolder<ModuleDictImpl>;  ///< Its holder.

}  // namespace torch::nn
