/// \file
/// `at::Tensor`: the handle of TensorBase, with a method for each operator.
///
/// The methods only forward to the dispatcher. There is one class for every dtype and device, and
/// none of its methods is virtual. See \ref book_tensor.
///
/// In PyTorch: ATen/core/TensorBody.h, which is generated too.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/List.h>
#include <ATen/core/Reduction.h>
#include <ATen/core/TensorBase.h>
#include <c10/core/Scalar.h>
#include <c10/core/Stream.h>
#include <c10/util/MaybeOwned.h>
#include <c10/util/Optional.h>

#include <array>
#include <functional>
#include <string_view>
#include <tuple>
#include <vector>

namespace torch::autograd {
struct Node;
}  // namespace torch::autograd

namespace at {

namespace indexing {
class TensorIndex;
}  // namespace indexing

/// Borrows a run of tensors.
using TensorList = ArrayRef<Tensor>;

/// A handle to an array of any number of dimensions, on any device, of any dtype.
class Tensor : public TensorBase {
 public:
  using TensorBase::TensorBase;
  /// An undefined tensor.
  Tensor() = default;
  /// Another handle to the same tensor.
  Tensor(const Tensor&) = default;
  /// Takes over from another handle, which becomes undefined.
  Tensor(Tensor&&) = default;
  /// Adds the operator methods to a plain handle.
  Tensor(TensorBase base) : TensorBase(std::move(base)) {}
  ~Tensor() = default;

  // [assignment]
  /// Assigning to a variable makes it a handle to another tensor.
  Tensor& operator=(const Tensor&) & = default;
  /// Assigning to a variable makes it a handle to another tensor.
  Tensor& operator=(Tensor&&) & = default;
  /// Assigning to a temporary, as in `x[0] = y`, writes its elements.
  Tensor& operator=(const Tensor& source) && { return copy_(source); }
  /// Assigning a number to a temporary, as in `x[0] = 1`, fills it.
  Tensor& operator=(const Scalar& value) && { return fill_(value); }
  // [assignment]

  /// The view `select(0, index)`.
  Tensor operator[](int64_t index) const { return select(0, index); }
  /// The view `select(0, index)`, for an index held in a 0-dim tensor.
  Tensor operator[](const Tensor& index) const;

  /// \name Python's indexing
  /// `x.index({1, Slice(), None})` is `x[1, :, None]`, and `index_put_` assigns to it.
  /// @{
  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& value) const;
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& value) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value) const;
  /// @}

  /// The only element, as a `T`.
  template <class T>
  T item() const {
    return item().to<T>();
  }
  /// An older name of `data_ptr<T>()`.
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }

  /// This tensor if it lies in `format` already, and otherwise a copy that does.
  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// Like contiguous(), but borrows this handle where no copy is needed.
  MaybeOwned<Tensor> expect_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const&;
  /// A borrowed handle would outlive a temporary tensor.
  MaybeOwned<Tensor> expect_contiguous(MemoryFormat format = MemoryFormat::Contiguous) && = delete;

  /// \name Short forms of to()
  /// @{
  Tensor cpu() const { return to(TensorOptions(kCPU)); }
  Tensor cuda() const { return to(TensorOptions(kCUDA)); }
  Tensor meta() const { return to(TensorOptions(kMeta)); }
  Tensor toType(ScalarType dtype) const { return to(dtype); }
  Tensor to(Device device, caffe2::TypeMeta dtype, bool non_blocking = false, bool copy = false) const {
    return to(device, dtype.toScalarType(), non_blocking, copy);
  }
  /// @}

  /// Says that `stream` uses its memory too. Once that is freed, the allocator holds it back until
  /// `stream` has finished what it had queued by then.
  void record_stream(Stream stream) const;

  /// Says whether gradients should flow to this leaf.
  const Tensor& set_requires_grad(bool wanted) const;
  /// The same as set_requires_grad().
  const Tensor& requires_grad_(bool wanted = true) const { return set_requires_grad(wanted); }
  /// The gradient that backward passes have summed into it; undefined before the first.
  const Tensor& grad() const;
  /// The same as grad(), to assign to.
  Tensor& mutable_grad() const;
  /// The backward node of the operator that made it; null for a leaf.
  const c10::intrusive_ptr<torch::autograd::Node>& grad_fn() const;
  /// Which of that operator's results it is.
  int64_t output_nr() const;
  /// Whether no recorded operator made it.
  bool is_leaf() const;
  /// Whether autograd knows it as a view of another tensor.
  bool is_view() const;
  /// The tensor that it is a view of.
  const Tensor& _base() const;
  /// Makes backward passes fill grad() although it is no leaf.
  void retain_grad() const;
  /// Whether retain_grad() has taken effect.
  bool retains_grad() const;
  /// Cuts it off from its history, so that it is a leaf that needs no gradient.
  Tensor& detach_() const;
  /// The same memory with no history and a version counter of its own, so that autograd does not
  /// notice writes through it. detach() is the safe form.
  Tensor data() const;
  /// The same as data().
  Tensor variable_data() const { return data(); }
  /// Makes every handle to it look at the memory of `data`, and keeps its history.
  void set_data(const Tensor& data) const;

  /// Calls `hook` with each gradient that reaches it. A tensor that the hook returns replaces the
  /// gradient. The result identifies the hook to remove_hook().
  template <class Hook>
  unsigned register_hook(Hook hook) const {
    return add_hook([hook = std::move(hook)](const Tensor& gradient) mutable -> Tensor {
      if constexpr (std::is_void_v<decltype(hook(gradient))>) {
        hook(gradient);
        return {};
      } else {
        return hook(gradient);
      }
    });
  }
  /// Stops calling a hook.
  void remove_hook(unsigned position) const;

  /// Adds the gradient of this tensor to the grad() of each leaf that it came from, or of `inputs`.
  /// `gradient` weights its elements, and may be left out if there is only one.
  void backward(const Tensor& gradient = {}, std::optional<bool> retain_graph = std::nullopt,
                bool create_graph = false, std::optional<TensorList> inputs = std::nullopt) const;

  /// Prints its type and sizes on stderr, for use from a debugger.
  void print() const;

  /// \name Along one dimension. Without these, an `int` would be taken for `unbiased`.
  /// @{
  Tensor var(int dim) const { return var(IntArrayRef{dim}); }
  Tensor std(int dim) const { return std(IntArrayRef{dim}); }
  /// @}

  $methods

 private:
  unsigned add_hook(std::function<Tensor(const Tensor&)> hook) const;
};

/// \name Along one dimension. Without these, an `int` would be taken for `unbiased`.
/// @{
inline Tensor var(const Tensor& self, int dim) { return self.var(dim); }
inline Tensor std(const Tensor& self, int dim) { return self.std(dim); }
std::tuple<Tensor, Tensor> var_mean(const Tensor& self, int dim);
std::tuple<Tensor, Tensor> std_mean(const Tensor& self, int dim);
/// @}

}  // namespace at
