/// \file
/// The innermost loops, compiled for several instruction sets and picked at run time.
///
/// They see contiguous arrays of one type. Strides, dtypes and threads are handled outside this
/// folder, once, and Highway is used nowhere else.
#pragma once

#include <ATen/native/stubs/Pointwise.h>
#include <ATen/native/stubs/Reduce.h>

#include <string>
#include <vector>

namespace at::native::simd {

/// Maps `count` elements of each input to `out`, which may be one of the inputs.
using RowFunction = void (*)(void* out, const void* const* in, int64_t count,
                             const Scalar* parameters);

/// A row function, and the types of its arrays.
struct RowKernel {
  RowFunction function = nullptr;
  /// Throws if `function` could not be run on these inputs. May be null.
  RowFunction validate = nullptr;
  ScalarType out = ScalarType::Undefined;
  ScalarType in[3] = {};
  bool takes_exact_numbers = false;
  bool scales = false;
  bool is_conversion = false;  ///< Whether the plan's common dtype is beside the point.
  bool is_costly = false;      ///< Whether threads pay off on shorter inputs than usual.
};

/// The dtype in which the functors compute for tensors of `dtype`.
constexpr ScalarType compute_dtype(ScalarType dtype) {
  if (isReducedFloatingType(dtype)) return kFloat;
  if (dtype == kChar || dtype == kShort) return kInt;
  return dtype == kBool ? kByte : dtype;
}

const RowKernel& pointwise_row(Pointwise functor, ScalarType compute);

RowFunction converter(ScalarType to, ScalarType from);

/// A reduction so far. Sums of reals carry what rounding has lost.
struct Partial {
  double real;
  double lost;
  int64_t integer;
  int64_t index;
};

struct ReduceKernel {
  Partial identity;
  /// Folds `count` elements, the first of which has the index `first`, into `total`.
  void (*row)(Partial& total, const void* in, int64_t count, int64_t first);
  /// Folds each column of a block into its own total. Rows are `stride` bytes apart.
  void (*columns)(Partial* totals, const void* in, int64_t columns, int64_t rows, int64_t stride,
                  int64_t first);
  /// Folds in a total of later elements.
  void (*merge)(Partial& total, const Partial& later);
  /// Folds at most kFewRows rows straight into a row of results. Null where places are wanted too.
  void (*few_rows)(void* out, const void* in, int64_t columns, int64_t rows, int64_t stride);
};

/// So many rows can be summed in their own type. See Note [Long sums].
inline constexpr int64_t kFewRows = 128;

/// The most columns in one block.
inline constexpr int64_t kMostColumns = 512;

/// `compute` is Float, Double or Long, or Byte for Max and Min.
const ReduceKernel& reduce_kernel(Reduce reduction, ScalarType compute);

/// Turns each 16 uniform values in [0, 1) into 16 normal ones.
void box_muller(float* values, int64_t blocks, float mean, float deviation);

/// The instruction set in use: "AVX512", "AVX2", "SSE4", "NEON" or "DEFAULT".
std::string current_target();
/// Those that this build and this processor both have, the best first.
std::vector<std::string> available_targets();
/// Uses nothing better than `name` from now on. No kernel may be running.
void limit_target(const std::string& name);

}  // namespace at::native::simd
