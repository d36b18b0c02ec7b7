// Writing along one dimension, where the operators of Gather.cpp would read.
//
// All but index_fill share one impl. The kernels are in cpu/ScatterKernel.cpp and cuda/Indexed.cu,
// and Note [Scatters round once] says how they add 16-bit values.
//
// In PyTorch: ATen/native/TensorAdvancedIndexing.cpp.
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/FreshScatter.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/indexing/ScatterPlan.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/factories_native.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/sorting.h>
#include <c10/core/impl/Strides.h>

namespace at::meta {
namespace {

// A new result is contiguous, and one that was given may have any strides.
const Tensor& describe_result(const Tensor& self, const Tensor& index, const Tensor* source,
                              Output& result) {
  if (result.tensor().is_same(self)) {
    assert_no_internal_overlap(self);
    assert_no_overlap(self, index);
    if (source != nullptr) assert_no_overlap(self, *source);
  }
  result.set_any_strides(self.sizes(), c10::impl::strides_for(self.sizes()), self.scalar_type(),
                         self.device());
  return result.tensor();
}

// Any dtype can be written. Complex and wide unsigned numbers can be added and multiplied too.
void check_can_combine(ScalarType dtype, Indexed access) {
  const bool is_arithmetic = access == Indexed::Accumulate || access == Indexed::Multiply;
  if (access == Indexed::Write || (is_arithmetic && isBarebonesUnsignedType(dtype))) return;
  check_domain(Domain::All,
               is_arithmetic || access == Indexed::Mean ? toRealValueType(dtype) : dtype);
}

// Each element of `index` says where, along `dim`, the same element of `src` goes.
ScatterPlan plan_elements(const Tensor& self, int64_t dim, const Tensor& index, const Tensor* src,
                          Indexed access, Output& result) {
  dim = maybe_wrap_dim(dim, self.dim());
  if (src != nullptr) check_alike(self, *src, "src");
  if (index.numel() > 0) {
    if (src != nullptr) check_covers(*src, index, -1, "src");
    check_element_index(self, dim, index);
  }
  check_can_combine(self.scalar_type(), access);
  const bool was_given = result.tensor().defined();
  const Tensor& written = describe_result(self, index, src, result);
  return {self, index, written, was_given, dim, /*picks_slices=*/false, access, src};
}

ScatterPlan plan_number(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                        Indexed access, Output& result) {
  value.check_fits(self.scalar_type());
  ScatterPlan plan = plan_elements(self, dim, index, nullptr, access, result);
  plan.value = value;
  return plan;
}

// Element `i` of `index` says where, along `dim`, slice `i` of `source` goes.
ScatterPlan plan_slices(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                        Indexed access, Output& result) {
  dim = maybe_wrap_dim(dim, self.dim());
  check_alike(self, source, "source");
  const DimVector picked = check_slice_index(self, dim, index);
  const Tensor slices = at_least_vector(source);
  if (slices.sizes() != picked) {
    // As in PyTorch, index_copy counts the wrong number of slices as an IndexError.
    const std::string message =
        str("`source` has sizes ", source.sizes(), ", but the index picks ", IntArrayRef(picked));
    const bool counts_right = slices.dim() == std::ssize(picked) && slices.size(dim) == picked[dim];
    TORCH_CHECK_INDEX(counts_right || access != Indexed::Write, message);
    AT_ERROR(message);
  }
  check_can_combine(self.scalar_type(), access);
  const bool was_given = result.tensor().defined();
  const Tensor& written = describe_result(self, index, &source, result);
  return {self, index, written, was_given, dim, /*picks_slices=*/true, access, &source};
}

Indexed add_or_multiply(std::string_view reduce) {
  TORCH_CHECK(reduce == "add" || reduce == "multiply",
              "`reduce` should be 'add' or 'multiply', not '", reduce, "'");
  return reduce == "add" ? Indexed::Accumulate : Indexed::Multiply;
}

Indexed reduction_named(std::string_view reduce, const Tensor& self, bool takes_sum) {
  if (reduce == "sum" && takes_sum) return Indexed::Accumulate;
  if (reduce == "prod") return Indexed::Multiply;
  if (reduce == "amax") return Indexed::Maximum;
  if (reduce == "amin") return Indexed::Minimum;
  TORCH_CHECK(reduce == "mean", "`reduce` should be ", takes_sum ? "'sum', " : "",
              "'prod', 'mean', 'amax' or 'amin', not '", reduce, "'");
  check_domain(Domain::Numbers, toRealValueType(self.scalar_type()));
  return Indexed::Mean;
}

}  // namespace

ScatterPlan scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                    Output& result) {
  return plan_elements(self, dim, index, &src, Indexed::Write, result);
}

ScatterPlan scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                    Output& result) {
  return plan_number(self, dim, index, value, Indexed::Write, result);
}

ScatterPlan scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                    std::string_view reduce, Output& result) {
  return plan_elements(self, dim, index, &src, add_or_multiply(reduce), result);
}

ScatterPlan scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                    std::string_view reduce, Output& result) {
  return plan_number(self, dim, index, value, add_or_multiply(reduce), result);
}

ScatterPlan scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                        Output& result) {
  return plan_elements(self, dim, index, &src, Indexed::Accumulate, result);
}

ScatterPlan scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                           std::string_view reduce, bool include_self, Output& result) {
  const Indexed access = reduction_named(reduce, self, /*takes_sum=*/true);
  ScatterPlan plan = plan_elements(self, dim, index, &src, access, result);
  plan.includes_self = include_self;
  return plan;
}

ScatterPlan index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                       Output& result) {
  check_long_index(index);
  return plan_slices(self, dim, index, source, Indexed::Write, result);
}

ScatterPlan index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                      const Scalar& alpha, Output& result) {
  alpha.check_fits(self.scalar_type());
  ScatterPlan plan = plan_slices(self, dim, index, source, Indexed::Accumulate, result);
  plan.alpha = alpha;
  return plan;
}

ScatterPlan index_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                         std::string_view reduce, bool include_self, Output& result) {
  const Indexed access = reduction_named(reduce, self, /*takes_sum=*/false);
  ScatterPlan plan = plan_slices(self, dim, index, source, access, result);
  plan.includes_self = include_self;
  return plan;
}

}  // namespace at::meta

namespace at::native {
namespace {

// What is scattered. A source that is larger than the index gives only its leading corner.
Tensor values_for(const ScatterPlan& plan, IntArrayRef sizes) {
  if (plan.source == nullptr) return native::scalar_tensor(plan.value, plan.self.options());
  if (plan.source->dim() == 0 || plan.source->sizes() == sizes) return *plan.source;
  ViewGeometry corner(*plan.source);
  corner.sizes = DimVector(sizes);
  return corner.view_of(*plan.source);
}

// Puts in each picked element what will change nothing: 0 for a sum, 1 for a product, and for an
// extreme any one of the values.
void leave_self_out(const IndexedView& selection, Indexed access, const Tensor& values) {
  if (access == Indexed::Maximum || access == Indexed::Minimum) return selection.write(values);
  selection.write(native::scalar_tensor(access == Indexed::Multiply ? 1 : 0, values.options()));
}

// No kernel multiplies complex numbers by index. So the factors are sorted by where they go, and a
// segmented scan leaves the product of each run in its first element.
void multiply_complex(const ScatterPlan& plan, const Tensor& values) {
  const Tensor& result = plan.result;
  const Tensor index = plan.index.to(result.device());
  const Tensor all = at::arange(result.numel(), index.options().dtype(kLong)).view(result.sizes());
  const Tensor targets =
      plan.picks_slices ? all.index_select(plan.dim, index) : all.gather(plan.dim, index);
  const auto [places, order] = targets.flatten().sort();
  const Tensor products =
      (values.numel() == 1 ? values.flatten().expand(places.sizes()) : values.flatten())
          .index_select(0, order);
  for (int64_t step = 1; step < places.numel(); step *= 2) {
    const Tensor left = products.slice(0, 0, -step);
    const Tensor is_one_run = places.slice(0, 0, -step) == places.slice(0, step);
    left.copy_((left * products.slice(0, step)).where(is_one_run, left));
  }
  result.put_(places, result.take(places) * products.take(at::searchsorted(places, places)));
}

}  // namespace

bool& FreshScatter::flag() {
  constinit thread_local bool is_on = false;
  return is_on;
}

void run_scatter(const ScatterPlan& plan) {
  Tensor result = plan.result;
  if (plan.index.numel() == 0) {
    native::copy_(result, plan.self, false);
    return;
  }
  const IndexedView selection = plan.picks_slices ? select_slices(result, plan.dim, plan.index)
                                                  : select_elements(result, plan.dim, plan.index);
  // A bad index leaves an out= tensor as it was, except on a GPU, which finds it too late.
  if (plan.was_given && !result.is_same(plan.self) && !result.is_cuda())
    selection.places.check(result.device());
  native::copy_(result, plan.self, false);
  const Tensor values = values_for(plan, selection.origin.sizes());
  if (!plan.includes_self) leave_self_out(selection, plan.access, values);
  if (plan.access == Indexed::Multiply && result.is_complex())
    return multiply_complex(plan, values);
  selection.write(values, plan.access,
                  {.alpha = plan.alpha,
                   .counts_self = plan.includes_self,
                   .is_fresh = !plan.was_given || FreshScatter::is_on()});
}

// index_fill_ may write into an expanded tensor, since elements that are one get the same value. No
// Output allows that, so here the in-place form comes first and the other is made from it.
Tensor& index_fill_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  dim = maybe_wrap_dim(dim, self.dim());
  TORCH_CHECK_INDEX(index.scalar_type() == kLong, "the index must be of Long, not ",
                    index.scalar_type());
  TORCH_CHECK(index.dim() <= 1, "the index must be a vector, but its sizes are ", index.sizes());
  assert_no_overlap(self, index);
  select_slices(self, dim, index, /*allows_negative=*/true).write(self.new_empty({}).fill_(value));
  return self;
}

Tensor& index_fill_(Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return native::index_fill_(self, dim, index, native::scalar_tensor(value, self.options()));
}

Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  return self.clone().index_fill_(dim, index, value);
}

Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return self.clone().index_fill_(dim, index, value);
}

}  // namespace at::native
