/// \file
/// Where a structured operator puts a result.
///
/// Note [Meta and impl]
/// A structured operator is two functions. *Meta* checks the arguments and describes each result to
/// an Output. It reads no element and launches nothing, so it is all that runs on the Meta device,
/// and a call that it refuses has written nothing. *Impl* computes into the tensors that the
/// Outputs then hold. `add`, `add_` and `add_out` differ only in the kind of Output that their
/// generated wrappers make.
///
/// Impl writes straight into a tensor that the caller gave, if that has the layout that meta asked
/// for. If it has not, impl gets a new tensor, a *proxy*, which finish() copies into it.
///
/// In PyTorch: `MetaBase::set_output_strided`, ATen/TensorMeta.h, and the classes that override it
/// in the generated RegisterCPU.cpp.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

class Output {
 public:
  /// A new tensor.
  Output() = default;
  /// `self`, whose sizes the result must have. It may share a storage with another argument.
  static Output in_place(const Tensor& self, bool is_shared = false) {
    return {&self, /*may_resize=*/false, is_shared};
  }
  /// `out`, which is resized if need be.
  static Output out(const Tensor& out, bool is_shared) {
    return {&out, /*may_resize=*/true, is_shared};
  }

  // [describe]
  /// Impl gets a tensor that is dense in `order`, and that shares no memory with an argument.
  void set(IntArrayRef sizes, ScalarType dtype, Device device,
           MemoryFormat order = MemoryFormat::Contiguous);
  /// The same, with the dtype and device of `model`.
  void set(IntArrayRef sizes, const Tensor& model, MemoryFormat order = MemoryFormat::Contiguous) {
    set(sizes, model.scalar_type(), model.device(), order);
  }
  /// The same, with these strides.
  void set_strided(IntArrayRef sizes, IntArrayRef strides, ScalarType dtype, Device device);
  /// For an impl that can write with any strides: these are only for a tensor that is new or
  /// resized. In place, it gets `self`. It shares no memory with any other argument.
  void set_any_strides(IntArrayRef sizes, IntArrayRef strides, ScalarType dtype, Device device);
  /// The same, for a result that starts as a copy of `self`, and is laid out as a clone of it is.
  void set_like(const Tensor& self);
  // [describe]

  /// The tensor for impl to write. Before meta has described it, this is the one that the caller
  /// gave, if any. A new one that meta does not describe stays undefined.
  const Tensor& tensor() const { return given_ != nullptr && !made_.defined() ? *given_ : made_; }

  /// \name For a meta that hands tensor() to TensorIterator, which has its own checks
  /// @{
  bool may_resize() const { return may_resize_; }
  void adopt(Tensor made) {
    if (given_ == nullptr) made_ = std::move(made);
  }
  /// @}

  /// \name For the wrapper, once impl has run
  /// @{
  Tensor take() { return std::move(made_); }
  void finish() const {
    if (C10_UNLIKELY(made_.defined())) copy_from_proxy();
  }
  /// @}

 private:
  Output(const Tensor* given, bool may_resize, bool is_shared)
      : given_(given), may_resize_(may_resize), is_shared_(is_shared) {}

  bool may_write_given(IntArrayRef sizes, ScalarType dtype, Device device) const;
  void copy_from_proxy() const;

  const Tensor* given_ = nullptr;
  bool may_resize_ = true;
  bool is_shared_ = false;
  Tensor made_;
};

/// Throws unless a result of this dtype, on this device, may be written into `target`.
void check_can_hold(const Tensor& target, ScalarType dtype, Device device);

/// Gives an `out=` tensor these sizes and strides if its sizes differ. Warns unless it was empty.
void resize_output(const Tensor& out, IntArrayRef sizes, IntArrayRef strides);

/// Gives `tensor` this geometry, growing its storage if need be. On failure it is unchanged.
void resize_with_strides(const Tensor& tensor, IntArrayRef sizes, IntArrayRef strides);

}  // namespace at::native
