// Operators that copy several tensors into one.
//
// Each tensor is copied into a view of the result, so the only kernel is that of copy_, which also
// converts it to the dtype that they all promote to. A GPU makes many such copies in one launch,
// and the CPU shares them among its threads.
//
// In PyTorch: ATen/native/TensorShape.cpp.
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Direct.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/rearrange_native.h>
#include <ATen/ops/views.h>
#include <ATen/ops/views_native.h>

#include <algorithm>

namespace at::native {
namespace {

// A tensor of sizes [0] may be joined to anything, which lets a loop start from `empty({0})`.
bool is_placeholder(const Tensor& tensor) { return tensor.dim() == 1 && tensor.numel() == 0; }

// Makes each copy as it comes, or where that pays, all of them together at the end.
class Copies {
 public:
  explicit Copies(const Tensor& result)
      : device_(result.device()), is_large_(result.numel() > 2 * internal::GRAIN_SIZE) {}

  void add(Tensor place, const Tensor& tensor) {
    if (place.scalar_type() != tensor.scalar_type() || !should_wait(place, tensor)) {
      native::copy_(place, tensor, false);
    } else if (tensor.numel() > 0) {
      TensorIteratorConfig config;
      plans_.push_back(
          config.add_output(place).add_input(tensor).resize_outputs(false).build().plan());
    }
  }
  void finish() const {
    if (plans_.empty()) return;
    join_stub.serves(device_) ? join_stub(device_, plans_) : threaded_join_stub(device_, plans_);
  }

 private:
  // The CPU moves a short contiguous run in less time than it takes to plan that.
  bool should_wait(const Tensor& place, const Tensor& tensor) const {
    if (join_stub.serves(device_)) return true;
    return device_.is_cpu() && is_large_ &&
           (place.numel() > internal::GRAIN_SIZE / 4 || !place.is_contiguous() ||
            !tensor.is_contiguous());
  }

  Device device_;
  bool is_large_;
  std::vector<impl::LoopPlan> plans_;
};

}  // namespace
}  // namespace at::native

namespace at::meta {

void cat(TensorList tensors, int64_t dim, Output& result) {
  TORCH_CHECK_VALUE(!tensors.empty(), "there are no tensors to join");
  // The result is channels-last only if all of them are.
  ScalarType dtype = tensors[0].scalar_type();
  MemoryFormat format = tensors[0].suggest_memory_format();
  for (const Tensor& tensor : tensors) {
    TORCH_CHECK(tensor.dim() > 0, "tensor ", &tensor - tensors.data(),
                " is 0-dim, and has no ends to join; use stack()");
    check_same_device(tensors[0], tensor, "tensors");
    dtype = promoteTypes(dtype, tensor.scalar_type());
    if (tensor.suggest_memory_format() != format) format = MemoryFormat::Contiguous;
  }
  const Tensor* model = std::ranges::find_if_not(tensors, is_placeholder);
  if (model == tensors.end()) return result.set(0, dtype, tensors[0].device());

  // Their sizes must agree, but for those along `dim`, which add up.
  dim = maybe_wrap_dim(dim, model->dim());
  DimVector sizes(model->sizes());
  int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    if (is_placeholder(tensor)) continue;
    if (tensor.dim() == model->dim()) sizes[dim] = tensor.size(dim);
    TORCH_CHECK(tensor.sizes() == sizes, "tensor ", &tensor - tensors.data(), " has sizes ",
                tensor.sizes(), ", which differ from ", model->sizes(), " outside dimension ", dim);
    TORCH_CHECK(!__builtin_add_overflow(total, sizes[dim], &total),
                "the joined dimension overflows a 64-bit size");
  }
  sizes[dim] = total;
  result.set(sizes, dtype, model->device(), format);
}

void stack(TensorList tensors, int64_t dim, Output& result) {
  TORCH_CHECK(!tensors.empty(), "there are no tensors to stack");
  std::vector<Tensor> layers;
  layers.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    TORCH_CHECK(tensor.sizes() == tensors[0].sizes(), "tensor ", layers.size(), " has sizes ",
                tensor.sizes(), ", but the first has ", tensors[0].sizes());
    layers.push_back(native::unsqueeze(tensor, dim));
  }
  meta::cat(layers, dim, result);
}

}  // namespace at::meta

namespace at::native {

void cat_out(TensorList tensors, int64_t dim, const Tensor& result) {
  Copies copies(result);
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    if (is_placeholder(tensor)) continue;
    const int64_t end = start + tensor.size(dim);
    copies.add(native::slice(result, dim, start, end, 1), tensor);
    start = end;
  }
  copies.finish();
}

void stack_out(TensorList tensors, int64_t dim, const Tensor& result) {
  Copies copies(result);
  for (int64_t i = 0; i < std::ssize(tensors); ++i)
    copies.add(native::select(result, dim, i), tensors[i]);
  copies.finish();
}

Tensor hstack(TensorList tensors) {
  TORCH_CHECK(!tensors.empty(), "there are no tensors to stack");
  return at::cat(at::atleast_1d(tensors), tensors[0].dim() <= 1 ? 0 : 1);
}

Tensor vstack(TensorList tensors) {
  TORCH_CHECK(!tensors.empty(), "there are no tensors to stack");
  return at::cat(at::atleast_2d(tensors), 0);
}

Tensor dstack(TensorList tensors) {
  TORCH_CHECK(!tensors.empty(), "there are no tensors to stack");
  return at::cat(at::atleast_3d(tensors), 2);
}

}  // namespace at::native
