/// \file
/// Python's `x[...]`, spelled in C++.
///
///     using namespace at::indexing;
///     x.index({0, Slice(1, None, 2), None, Ellipsis, mask});  // x[0, 1::2, None, ..., mask]
///
/// Integers, slices and `None` give views. Tensors and truth values then pick elements, and give a
/// copy. In PyTorch: ATen/TensorIndexing.h.
#pragma once

#include <ATen/core/TensorBody.h>

/// The vocabulary of Tensor::index.
namespace at::indexing {

/// Adds a dimension of size 1. Inside a Slice, it leaves a bound out.
inline constexpr std::nullopt_t None = std::nullopt;

/// The type of `Ellipsis`.
struct EllipsisIndexType {};
/// Stands for as many whole dimensions as the other indices leave.
inline constexpr EllipsisIndexType Ellipsis;

/// Python's `start:stop:step`.
class Slice {
 public:
  /// Any of the three may be `None`.
  Slice(std::optional<int64_t> start = None, std::optional<int64_t> stop = None,
        std::optional<int64_t> step = None)
      : start_(start.value_or(0)), stop_(stop.value_or(INT64_MAX)), step_(step.value_or(1)) {}

  /// The first index.
  int64_t start() const { return start_; }
  /// The index that it stops short of.
  int64_t stop() const { return stop_; }
  /// The distance between indices.
  int64_t step() const { return step_; }

 private:
  int64_t start_;
  int64_t stop_;
  int64_t step_;
};

/// One of the things between the brackets.
class TensorIndex {
 public:
  /// \name One constructor for each kind
  /// @{
  TensorIndex(std::nullopt_t /*none*/) : kind_(Kind::None) {}
  TensorIndex(EllipsisIndexType /*ellipsis*/) : kind_(Kind::Ellipsis) {}
  TensorIndex(const char* ellipsis);
  template <std::integral T>
  TensorIndex(T value)
      : kind_(std::same_as<T, bool> ? Kind::Boolean : Kind::Integer),
        integer_(static_cast<int64_t>(value)) {}
  TensorIndex(Slice slice) : kind_(Kind::Slice), slice_(slice) {}
  TensorIndex(Tensor tensor) : kind_(Kind::Tensor), tensor_(std::move(tensor)) {}
  /// @}

  /// \name Its kind, and its value if it is of that kind
  /// @{
  bool is_none() const { return kind_ == Kind::None; }
  bool is_ellipsis() const { return kind_ == Kind::Ellipsis; }
  bool is_integer() const { return kind_ == Kind::Integer; }
  bool is_boolean() const { return kind_ == Kind::Boolean; }
  bool is_slice() const { return kind_ == Kind::Slice; }
  bool is_tensor() const { return kind_ == Kind::Tensor; }
  int64_t integer() const { return integer_; }
  bool boolean() const { return integer_ != 0; }
  const Slice& slice() const { return slice_; }
  const Tensor& tensor() const { return tensor_; }
  /// @}

 private:
  enum class Kind : uint8_t { None, Ellipsis, Integer, Boolean, Slice, Tensor };

  Kind kind_;
  int64_t integer_ = 0;
  Slice slice_;
  Tensor tensor_;
};

/// \name Printing, as Python would write the index
/// @{
std::ostream& operator<<(std::ostream& out, const Slice& slice);
std::ostream& operator<<(std::ostream& out, const TensorIndex& index);
std::ostream& operator<<(std::ostream& out, const std::vector<TensorIndex>& indices);
/// @}

}  // namespace at::indexing
