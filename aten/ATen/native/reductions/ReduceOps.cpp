// Operators that fold dimensions away.
#include <ATen/TensorIterator.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Reduce.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/reductions_native.h>

#include <cmath>

namespace at::native {
namespace {

struct Reduced {
  Tensor values;
  Tensor indices;
};

bool finds_place(Reduce reduction) {
  return reduction == Reduce::ArgMax || reduction == Reduce::ArgMin;
}

// A short path for folding the whole of a contiguous tensor: one run, which needs no iterator.
Tensor reduce_contiguous(Reduce reduction, const Tensor& self, ScalarType dtype) {
  Tensor result = detail::empty({}, dtype, self.device());
  impl::LoopPlan plan;
  plan.shape.push_back(self.numel());
  plan.operands.emplace_back(result.data_ptr(), dtype).strides.push_back(0);
  plan.operands.emplace_back(self.data_ptr(), self.scalar_type())
      .strides.push_back(self.element_size());
  reduce_stub(self.device(), reduction, plan);
  return result;
}

// `if_empty` is the result of folding no elements, where that has a meaning.
Reduced reduce(Reduce reduction, const Tensor& self, const DimSet& dims, bool keepdim,
               ScalarType dtype, std::optional<Scalar> if_empty = std::nullopt) {
  DimVector kept_sizes(self.sizes());
  DimVector sizes;
  for (int64_t d = 0; d < self.dim(); ++d) {
    TORCH_CHECK_INDEX(if_empty || !dims.has(d) || self.size(d) > 0, "dimension ", d,
                      " of the sizes ", self.sizes(), " is empty, so there is no element to pick");
    if (dims.has(d)) kept_sizes[d] = 1;
    if (keepdim || !dims.has(d)) sizes.push_back(kept_sizes[d]);
  }
  if (sizes.empty() && self.numel() > 0 && self.is_contiguous() && !finds_place(reduction)) {
    return {reduce_contiguous(reduction, self, dtype), {}};
  }

  // The loop sees the results with the reduced dimensions still there, and they are dropped after.
  Reduced result{detail::empty(kept_sizes, dtype, self.device()), {}};
  if (finds_place(reduction)) result.indices = detail::empty(kept_sizes, kLong, self.device());
  if (self.numel() > 0) {
    TensorIteratorConfig config;
    config.add_output(result.values);
    if (result.indices.defined()) config.add_output(result.indices);
    const TensorIterator iter(
        config.add_input(self).is_reduction(true).check_all_same_dtype(false));
    reduce_stub(self.device(), reduction, iter.plan());
  } else if (if_empty) {
    native::fill_(result.values, *if_empty);
  }
  for (const Tensor* tensor : {&result.values, &result.indices}) {
    if (tensor->defined()) tensor->unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
  }
  return result;
}

Tensor extreme(Reduce reduction, const Tensor& self, IntArrayRef dims, bool keepdim) {
  TORCH_CHECK(!dims.empty() || self.numel() > 0, "a tensor with sizes ", self.sizes(),
              " has no element to pick");
  return reduce(reduction, self, DimSet::reduced(dims, self.dim()), keepdim, self.scalar_type())
      .values;
}

std::tuple<Tensor, Tensor> extreme_and_place(Reduce reduction, const Tensor& self, int64_t dim,
                                             bool keepdim) {
  auto [values, indices] =
      reduce(reduction, self, DimSet(dim, self.dim()), keepdim, self.scalar_type());
  return {std::move(values), std::move(indices)};
}

Tensor place_of_extreme(Reduce reduction, const Tensor& self, std::optional<int64_t> dim,
                        bool keepdim) {
  TORCH_CHECK(self.scalar_type() != kBool, "this works on integers and reals, not on Bool");
  if (dim) return std::get<1>(extreme_and_place(reduction, self, *dim, keepdim));
  const Tensor place =
      std::get<1>(extreme_and_place(reduction, self.reshape(self.numel()), 0, false));
  return keepdim ? place.view(DimVector(self.dim(), 1)) : place;
}

// As truth values, "all" is the minimum and "any" the maximum. A Byte tensor gives Byte results.
Tensor truth(Reduce reduction, const Tensor& self, OptionalIntArrayRef dims, bool keepdim) {
  const DimSet set = dims ? DimSet(*dims, self.dim()) : DimSet::reduced(dims, self.dim());
  Tensor result = reduce(reduction, self, set, keepdim, kBool, reduction == Reduce::Min).values;
  return self.scalar_type() == kByte ? result.to(kByte) : result;
}

}  // namespace

Tensor sum(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
           std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.is_floating_point() ? self.scalar_type() : kLong);
  return reduce(Reduce::Sum, self, DimSet::reduced(dim, self.dim()), keepdim, result, 0).values;
}

Tensor sum(const Tensor& self, std::optional<ScalarType> dtype) {
  return native::sum(self, std::nullopt, false, dtype);
}

Tensor mean(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
            std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.scalar_type());
  TORCH_CHECK(isFloatingType(result), "a mean cannot be of ", result,
              "; give a real dtype, or convert the tensor");
  return reduce(Reduce::Mean, self, DimSet::reduced(dim, self.dim()), keepdim, result, NAN).values;
}

Tensor mean(const Tensor& self, std::optional<ScalarType> dtype) {
  return native::mean(self, std::nullopt, false, dtype);
}

Tensor nansum(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
              std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.scalar_type());
  if (self.is_floating_point() && isFloatingType(result)) {
    return reduce(Reduce::NanSum, self, DimSet::reduced(dim, self.dim()), keepdim, result, 0)
        .values;
  }
  return at::sum(self.is_floating_point() ? at::where(self.isnan(), 0, self) : self, dim, keepdim,
                 dtype);
}

Tensor count_nonzero(const Tensor& self, IntArrayRef dim) { return as_dtype(self, kBool).sum(dim); }

Tensor count_nonzero(const Tensor& self, std::optional<int64_t> dim) {
  return native::count_nonzero(self, dim ? IntArrayRef(*dim) : IntArrayRef());
}

Tensor trace(const Tensor& self) {
  check_rank(self, 2, "self");
  check_domain(Domain::Numbers, self.scalar_type());
  return self.diagonal().sum();
}

Tensor prod(const Tensor& self, int64_t dim, bool keepdim, std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.is_floating_point() ? self.scalar_type() : kLong);
  return reduce(Reduce::Prod, self, DimSet(dim, self.dim()), keepdim, result, 1).values;
}

Tensor prod(const Tensor& self, std::optional<ScalarType> dtype) {
  return self.flatten().prod(0, false, dtype);
}

Tensor logsumexp(const Tensor& self, IntArrayRef dim, bool keepdim) {
  TORCH_CHECK(!dim.empty() || keepdim || self.dim() == 0, "name the dimensions to reduce");
  const ScalarType dtype =
      self.is_floating_point() ? self.scalar_type() : get_default_dtype_as_scalartype();
  const Tensor values = as_dtype(self, isReducedFloatingType(dtype) ? kFloat : dtype);
  if (self.numel() == 0) return as_dtype(values.sum(dim, keepdim).log_(), dtype);
  // With the largest taken out, no exponential overflows. An infinite one cannot be taken out.
  const Tensor shift = values.amax(dim, /*keepdim=*/true).nan_to_num_(0, 0, 0);
  const Tensor total = (values - shift).exp_().sum(dim, keepdim);
  return as_dtype(total.log_().add_(shift.view(total.sizes())), dtype);
}

std::tuple<Tensor, Tensor> aminmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  const IntArrayRef dims = dim ? IntArrayRef(*dim) : IntArrayRef();
  return {self.amin(dims, keepdim), self.amax(dims, keepdim)};
}

Tensor amax(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return extreme(Reduce::Max, self, dim, keepdim);
}
Tensor amin(const Tensor& self, IntArrayRef dim, bool keepdim) {
  return extreme(Reduce::Min, self, dim, keepdim);
}
Tensor max(const Tensor& self) { return extreme(Reduce::Max, self, {}, false); }
Tensor min(const Tensor& self) { return extreme(Reduce::Min, self, {}, false); }

std::tuple<Tensor, Tensor> max(const Tensor& self, int64_t dim, bool keepdim) {
  return extreme_and_place(Reduce::ArgMax, self, dim, keepdim);
}

std::tuple<Tensor, Tensor> min(const Tensor& self, int64_t dim, bool keepdim) {
  return extreme_and_place(Reduce::ArgMin, self, dim, keepdim);
}

Tensor argmax(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme(Reduce::ArgMax, self, dim, keepdim);
}

Tensor argmin(const Tensor& self, std::optional<int64_t> dim, bool keepdim) {
  return place_of_extreme(Reduce::ArgMin, self, dim, keepdim);
}

Tensor all(const Tensor& self) { return truth(Reduce::Min, self, std::nullopt, false); }
Tensor all(const Tensor& self, int64_t dim, bool keepdim) {
  return truth(Reduce::Min, self, dim, keepdim);
}
Tensor all(const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  return truth(Reduce::Min, self, dim, keepdim);
}
Tensor any(const Tensor& self) { return truth(Reduce::Max, self, std::nullopt, false); }
Tensor any(const Tensor& self, int64_t dim, bool keepdim) {
  return truth(Reduce::Max, self, dim, keepdim);
}
Tensor any(const Tensor& self, OptionalIntArrayRef dim, bool keepdim) {
  return truth(Reduce::Max, self, dim, keepdim);
}

Tensor max(const Tensor& self, const Tensor& other) { return at::maximum(self, other); }

Tensor min(const Tensor& self, const Tensor& other) { return at::minimum(self, other); }

}  // namespace at::native
