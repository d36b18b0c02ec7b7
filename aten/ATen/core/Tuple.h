/// \file
/// Python's `tuple`, as an IValue holds it. Checkpoints have these; operators do not.
///
/// In PyTorch: `ivalue::Tuple`, ATen/core/ivalue_inl.h.
#pragma once

#include <ATen/core/ivalue.h>

namespace c10::ivalue {

/// A fixed sequence of values of any types.
class Tuple final : public intrusive_ptr_target {
 public:
  /// Holds `elements`.
  explicit Tuple(std::vector<IValue> elements) : elements_(std::move(elements)) {}

  /// \name A new tuple of the given values
  /// @{
  static intrusive_ptr<Tuple> create(std::vector<IValue> elements) {
    return make_intrusive<Tuple>(std::move(elements));
  }
  static intrusive_ptr<Tuple> create(std::initializer_list<IValue> elements) {
    return create(std::vector<IValue>(elements));
  }
  template <class... T>
  static intrusive_ptr<Tuple> create(const T&... elements) {
    return create(std::initializer_list<IValue>{IValue(elements)...});
  }
  /// @}

  /// The values.
  const std::vector<IValue>& elements() const { return elements_; }
  /// How many there are.
  size_t size() const { return elements_.size(); }

 private:
  std::vector<IValue> elements_;
};

}  // namespace c10::ivalue
