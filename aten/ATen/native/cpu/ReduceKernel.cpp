// Sums, products and extremes. ReduceLoop walks the input, and simd/ReduceRows.cpp does the
// folding.
//
// In PyTorch: ATen/native/cpu/ReduceOpsKernel.cpp.
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/ReduceLoop.h>
#include <ATen/native/cpu/simd/StoredRows.h>

namespace at::native::cpu {
namespace {

using simd::Partial;

ScalarType compute_dtype(Reduce reduction, ScalarType dtype) {
  if (isFloatingType(dtype)) return dtype == kDouble ? kDouble : kFloat;
  const bool stays_in_range = reduction == Reduce::Max || reduction == Reduce::Min;
  return stays_in_range && (dtype == kBool || dtype == kByte) ? kByte : kLong;
}

template <class T, class Value>
void write_each(const Tile& out, Value value) {
  for (int64_t i = 0; i < out.columns; ++i)
    *reinterpret_cast<T*>(out.data + i * out.column_stride) = value(i);
}

void write_values(const Tile& out, ScalarType dtype, const Partial* totals, double divisor) {
  c10::impl::visit_dtype(dtype, [&]<class T>() {
    write_each<T>(out, [&](int64_t i) {
      if constexpr (std::is_integral_v<T>) {
        return convert<T>(totals[i].integer);
      } else {
        return convert<T>(real_value(totals[i]) / divisor);
      }
    });
  });
}

}  // namespace

void reduce_kernel(Reduce reduction, const impl::LoopPlan& plan) {
  const size_t outputs = plan.operands.size() - 1;
  const bool has_places = reduction == Reduce::ArgMax || reduction == Reduce::ArgMin;
  const bool has_values = !has_places || outputs == 2;
  const ScalarType stored = plan.operands.back().dtype;
  const ScalarType dtype = has_values ? plan.operands[0].dtype : stored;
  const Conversion conversion{stored, dtype, compute_dtype(reduction, dtype)};
  const ReduceLoop::Fold how{simd::reduce_kernel(reduction, conversion.computed), nullptr,
                             isReducedFloatingType(stored) && (dtype == stored || dtype == kFloat)
                                 ? simd::narrow_reduce_kernel(reduction, stored)
                                 : nullptr};

  // A short path for one short, dense run that makes one value: a single call of the row function.
  const impl::LoopOperand& input = plan.operands.back();
  if (const int64_t count = plan.shape[0];
      plan.shape.size() == 1 && count <= internal::GRAIN_SIZE && !has_places &&
      plan.operands[0].strides[0] == 0 && conversion.loads_as_is() &&
      input.strides[0] == static_cast<int64_t>(elementSize(stored))) {
    Partial total = how.kernel.identity;
    how.kernel.row(total, input.data, count, 0);
    const auto divisor = static_cast<double>(reduction == Reduce::Mean ? count : 1);
    return write_values({plan.operands[0].data, 0, 0, 1, 1}, dtype, &total, divisor);
  }

  const ReduceLoop loop(plan, conversion);
  const bool needs_no_totals = loop.has_few_rows() && !has_places && reduction != Reduce::Mean;
  const auto divisor = static_cast<double>(reduction == Reduce::Mean ? loop.terms() : 1);
  loop.for_each_group([&](const ReduceLoop::Group& group) {
    const Tile out = loop.results(group, 0);
    // A few rows are folded straight into the result, or into a tile if it has to be converted.
    if (needs_no_totals) {
      if (dtype == conversion.computed &&
          out.column_stride == static_cast<int64_t>(elementSize(dtype)))
        return loop.fold_rounded(out.data, group, how);
      TileBuffer buffer;
      loop.fold_rounded(buffer.bytes, group, how);
      return store_tile(out, buffer, {dtype, dtype, conversion.computed});
    }

    Partial totals[simd::kMostColumns];
    loop.fold(totals, group, how);
    if (has_values) write_values(out, dtype, totals, divisor);
    if (has_places) {
      write_each<int64_t>(loop.results(group, outputs - 1),
                          [&](int64_t i) { return totals[i].index; });
    }
  });
}

}  // namespace at::native::cpu
