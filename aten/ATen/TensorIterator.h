/// \file
/// Works out how to loop over several tensors at once.
///
/// It broadcasts the inputs, promotes their dtypes, makes or checks the outputs, puts the
/// dimensions into memory order and merges those that it can. What is left for a kernel is a few
/// long runs.
///
///     auto iter = at::TensorIteratorConfig().add_output(out).add_input(a).add_input(b).build();
///     iter.for_each([](char** data, const int64_t* strides, int64_t count) { ... });
///
/// In PyTorch: ATen/TensorIterator.h. See \ref book_iterator.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/Parallel.h>
#include <ATen/core/TensorBody.h>

namespace at {

class TensorIterator;

/// The operands of a loop and the rules for them. Add the outputs first.
class TensorIteratorConfig {
 public:
  /// Adds a tensor to write. For an undefined one, the iterator makes its own.
  TensorIteratorConfig& add_output(const TensorBase& output);
  /// Adds a tensor to read.
  TensorIteratorConfig& add_input(const TensorBase& input);
  /// Internal: adds an input that takes no part in promotion, such as a mask or an index.
  TensorIteratorConfig& add_unpromoted_input(const TensorBase& input);

  /// \name Other names for those, since the configuration always shares its tensors
  /// @{
  TensorIteratorConfig& add_const_input(const TensorBase& input) { return add_input(input); }
  TensorIteratorConfig& add_owned_input(const TensorBase& input) { return add_input(input); }
  TensorIteratorConfig& add_owned_output(const TensorBase& output) { return add_output(output); }
  /// @}

  /// Whether all operands must have one dtype. On by default.
  TensorIteratorConfig& check_all_same_dtype(bool on) { return set(same_dtype_, on); }
  /// Whether to refuse outputs that overlap themselves or an input. On by default.
  TensorIteratorConfig& set_check_mem_overlap(bool on) { return set(check_overlap_, on); }
  /// Whether an output of the wrong sizes is resized, and not refused. On by default.
  TensorIteratorConfig& resize_outputs(bool on) { return set(resize_outputs_, on); }
  /// Whether 0-dim CPU inputs may join operands on another device.
  TensorIteratorConfig& allow_cpu_scalars(bool on) { return set(cpu_scalars_, on); }
  /// Whether the inputs are converted to the dtype that they promote to.
  TensorIteratorConfig& promote_inputs_to_common_dtype(bool on) {
    same_dtype_ &= !on;
    return set(promote_, on);
  }
  /// Whether a common dtype that is not a real one becomes the default dtype.
  TensorIteratorConfig& promote_integer_inputs_to_float(bool on) { return set(to_float_, on); }
  /// Whether to refuse an output that cannot hold the result's kind of value.
  TensorIteratorConfig& enforce_safe_casting_to_output(bool on) { return set(safe_cast_, on); }
  /// Whether outputs have size 1 in the dimensions that are to be reduced.
  TensorIteratorConfig& is_reduction(bool on) { return set(reduction_, on); }
  /// Internal: whether the kernel converts each operand itself, so that promotion makes no copies.
  TensorIteratorConfig& kernel_converts_dtypes(bool on) { return set(kernel_converts_, on); }
  /// The dtype of the result, where it is not the common dtype.
  TensorIteratorConfig& declare_static_dtype(ScalarType dtype) {
    result_dtype_ = dtype;
    return *this;
  }

  /// Checks the operands and plans the loop.
  TensorIterator build() const;

 private:
  friend class TensorIterator;

  TensorIteratorConfig& set(bool& flag, bool on) {
    flag = on;
    return *this;
  }

  SmallVector<Tensor, 4> tensors_;
  size_t outputs_ = 0;
  uint64_t unpromoted_ = 0;  // A bit for each operand.
  std::optional<ScalarType> result_dtype_;
  bool same_dtype_ = true;
  bool check_overlap_ = true;
  bool resize_outputs_ = true;
  bool cpu_scalars_ = false;
  bool promote_ = false;
  bool to_float_ = false;
  bool safe_cast_ = false;
  bool reduction_ = false;
  bool kernel_converts_ = false;
};

/// A planned loop. Operands are numbered from 0, outputs first.
class TensorIterator {
 public:
  /// The same as TensorIteratorConfig::build().
  explicit TensorIterator(const TensorIteratorConfig& config);

  /// \name Loops of the usual forms
  /// @{
  static TensorIterator nullary_op(const TensorBase& out);
  static TensorIterator unary_op(const TensorBase& out, const TensorBase& a);
  static TensorIterator binary_op(const TensorBase& out, const TensorBase& a, const TensorBase& b);
  static TensorIterator reduce_op(const TensorBase& out, const TensorBase& a);
  /// @}

  /// The number of dimensions that are left after merging.
  int ndim() const { return static_cast<int>(plan_.shape.size()); }
  /// Their sizes, the fastest first.
  IntArrayRef shape() const { return plan_.shape; }
  /// The number of steps.
  int64_t numel() const { return plan_.numel(); }
  /// The number of operands.
  int ntensors() const { return static_cast<int>(tensors_.size()); }
  /// The number of outputs.
  int noutputs() const { return static_cast<int>(outputs_); }
  /// The number of inputs.
  int ninputs() const { return ntensors() - noutputs(); }

  /// An operand.
  const Tensor& tensor(int64_t operand) const { return TensorList(tensors_).at(operand); }
  /// An output, which the iterator may have made.
  const Tensor& output(int64_t index = 0) const {
    return TensorList(tensors_).slice(0, outputs_).at(index);
  }
  /// An input.
  const Tensor& input(int64_t index = 0) const { return tensor(noutputs() + index); }
  /// The dtype of an operand.
  ScalarType dtype(int64_t operand = 0) const { return tensor(operand).scalar_type(); }
  /// The dtype that the inputs promote to.
  ScalarType common_dtype() const { return plan_.common_dtype; }
  /// Where the loop runs.
  Device device() const { return device_; }
  /// The kind of that device.
  DeviceType device_type() const { return device_.type(); }
  /// The first element of an operand.
  void* data_ptr(int64_t operand) const { return tensor(operand).data_ptr(); }
  /// The byte strides of an operand, in the order of shape().
  IntArrayRef strides(int64_t operand) const {
    return ArrayRef<impl::LoopOperand>(plan_.operands).at(operand).strides;
  }
  /// Whether it is one run, along which every operand is contiguous.
  bool is_contiguous() const;
  /// The pointers and geometry, to hand to a kernel.
  const impl::LoopPlan& plan() const { return plan_; }

  /// Calls `loop(data, strides, count)`, or `loop(data, strides, count, rows)`, until every element
  /// is done. `data` and `strides` have an entry for each operand. Threads share the work, unless
  /// it is a reduction.
  template <class Loop>
  void for_each(Loop loop, int64_t grain = internal::GRAIN_SIZE) const {
    run(grain, [&](char** data, const int64_t* strides, int64_t count) {
      if constexpr (requires { loop(data, strides, count); }) {
        loop(data, strides, count);
      } else {
        loop(data, strides, count, 1);
      }
    });
  }

 private:
  TensorList inputs() const { return TensorList(tensors_).slice(outputs_); }

  void choose_device(const TensorIteratorConfig& config);
  void choose_dtype(const TensorIteratorConfig& config);
  DimVector broadcast_sizes(const TensorIteratorConfig& config) const;
  void check_outputs(const TensorIteratorConfig& config, IntArrayRef sizes) const;
  DimVector memory_order(IntArrayRef sizes) const;
  void prepare_outputs(const TensorIteratorConfig& config, IntArrayRef sizes, IntArrayRef order);
  void make_plan(IntArrayRef sizes, IntArrayRef order);
  void run(int64_t grain, impl::LoopPlan::RowLoop loop) const;

  SmallVector<Tensor, 4> tensors_;
  size_t outputs_;
  bool reduction_;
  Device device_ = kCPU;
  impl::LoopPlan plan_;
};

/// The name under which PyTorch's kernels take an iterator.
using TensorIteratorBase = TensorIterator;

namespace impl {

/// Strides without gaps that keep the dimensions of `model` in the same order in memory.
DimVector dense_strides_like(const TensorBase& model);

}  // namespace impl
}  // namespace at
