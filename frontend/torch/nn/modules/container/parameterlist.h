/// \file
/// A list and a dict of parameters. Each tensor keeps its own `requires_grad`.
#pragma once

#include <torch/nn/cloneable.h>

namespace torch::nn {
namespace impl {

/// What the two share.
class ParameterContainer : public Resettable {
 public:
  using Iterator = OrderedDict<std::string, Tensor>::Iterator;
  using ConstIterator = OrderedDict<std::string, Tensor>::ConstIterator;

  void reset() override;
  void pretty_print(std::ostream& out) const override;

  Iterator begin() { return parameters_.begin(); }
  Iterator end() { return parameters_.end(); }
  ConstIterator begin() const { return parameters_.begin(); }
  ConstIterator end() const { return parameters_.end(); }
  size_t size() const noexcept { return parameters_.size(); }

 protected:
  Tensor& add(std::string name, const Tensor& tensor);

 private:
  void deepen(const Resettable& original, const std::optional<Device>& device) override;
};

}  // namespace impl

/// Parameters that are named "0", "1" and so on.
class ParameterListImpl : public Cloneable<ParameterListImpl, impl::ParameterContainer> {
 public:
  /// One with these tensors.
  template <class... Tensors>
    requires(std::is_convertible_v<Tensors, Tensor> && ...)
  explicit ParameterListImpl(const Tensors&... tensors) {
    (append(tensors), ...);
  }

  /// \name Adding at the end
  /// @{
  void append(const Tensor& tensor);
  void append(const OrderedDict<std::string, Tensor>::Item& item);
  template <class Container>
  void extend(const Container& container) {
    for (const auto& item : std::vector(container.begin(), container.end())) append(item);
  }
  template <class Container>
  ParameterListImpl& operator+=(const Container& container) {
    extend(container);
    return *this;
  }
  /// @}

  /// \name The members of a list
  /// @{
  Tensor& at(size_t index);
  const Tensor& at(size_t index) const;
  Tensor& operator[](size_t index) { return at(index); }
  const Tensor& operator[](size_t index) const { return at(index); }
  bool is_empty() const noexcept { return size() == 0; }
  /// @}
};
using ParameterList = ModuleHolder<ParameterListImpl>;  ///< Its holder.

/// Parameters under names, in the order in which they were added.
class ParameterDictImpl : public Cloneable<ParameterDictImpl, impl::ParameterContainer> {
 public:
  /// An empty one.
  ParameterDictImpl();
  /// One with these tensors.
  explicit ParameterDictImpl(const OrderedDict<std::string, Tensor>& tensors);

  /// Adds a tensor under a new name.
  Tensor& insert(const std::string& key, const Tensor& tensor);
  /// Adds the items of `container`, each in the place of any that has its name.
  template <class Container>
  void update(const Container& container) {
    for (const auto& item : container) {
      (contains(item.key()) ? get(item.key()) : insert(item.key(), item.value())) = item.value();
    }
  }
  /// Takes out the tensor called `key`.
  Tensor pop(const std::string& key);

  /// \name The members of a dict
  /// @{
  std::vector<std::string> keys() const;
  std::vector<Tensor> values() const;
  bool empty() const noexcept { return size() == 0; }
  bool contains(const std::string& key) const;
  void clear();
  Tensor& get(const std::string& key);
  const Tensor& get(const std::string& key) const;
  Tensor& operator[](const std::string& key) { return get(key); }
  const Tensor& operator[](const std::string& key) const { return get(key); }
  /// @}
};
using ParameterDict = ModuleHolder<ParameterDictImpl>;  ///< Its holder.

}  // namespace torch::nn
