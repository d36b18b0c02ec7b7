/// \file
/// The innermost loops of the kernels for neural networks, picked at run time as Simd.h's are.
#pragma once

#include <ATen/native/stubs/Resample.h>
#include <ATen/native/stubs/Windows.h>
#include <c10/util/ArrayRef.h>

namespace at::native::simd {

/// The pixels that a window sees along one axis, which lie that axis's dilation apart.
struct Reach {
  int64_t first;
  int64_t count;
};

/// One row of the maxima of planes that lie side by side, and fill at least one vector.
struct LanePooling {
  const Windows& windows;
  Reach down;
  ArrayRef<Reach> across;  ///< For each position in the row.
  int64_t planes;
  int64_t first_line;  ///< The row of the image with which `pixels` starts.
  const void* pixels;
  void* maxima;  ///< Of Float, if the pixels have 16 bits.
  int64_t* indices;
};

/// For pixels of any real `dtype`, in planes of fewer than 2^31.
void max_pool_lanes(ScalarType dtype, const LanePooling& pooling);

/// Does the rows of the result `[begin, end)`, which are counted through all the images.
void resample_rows(const ResampleProblem& problem, int64_t begin, int64_t end);
/// The same for the rows of the source's gradient.
void resample_backward_rows(const ResampleProblem& problem, int64_t begin, int64_t end);

/// The sums of some `g` and of `g * (x - centre)`. With `x - centre` as `g`, they give a variance.
struct CentredSums {
  double plain = 0;
  double product = 0;
};

/// The map `(x - centre) * x_scale + g * g_scale + shift`. `Value` is a number, or a pointer to one
/// for each element.
template <class Value>
struct Affine {
  Value centre;
  Value x_scale;
  Value g_scale;
  Value shift;
};

/// Loops over `count` contiguous floats or doubles. Any `g` may be null, and `out` may be an input.
template <class T>
struct StatisticsRows {
  /// Sums a row. A null `g` stands for `x - centre`.
  CentredSums (*sum_row)(const T* x, const T* g, T centre, int64_t count);
  /// Adds each element to the sums of its own column, with that column's centre, and no `g`.
  void (*add_to_columns)(double* plain, double* product, const T* x, const T* centres,
                         int64_t count);
  /// Adds `g` and `g * (x - centre) * scale` to the sums of each column. Null `centres` stand for
  /// `centre` in every column.
  void (*add_gradient_to_columns)(T* plain, T* product, const T* x, const T* g, const T* centres,
                                  T centre, T scale, int64_t count);
  /// Applies one map to a row. A null `g` stands for 0.
  void (*map_row)(T* out, const T* x, const T* g, Affine<T> map, int64_t count);
  /// Applies each column's own map.
  void (*map_columns)(T* out, const T* x, const T* g, Affine<const T*> maps, int64_t count);
  /// `x * weight + bias`, where either of those may be null.
  void (*weigh)(T* out, const T* x, const T* weight, const T* bias, int64_t count);
  /// map_row() with no `g`, and then weigh(), in one pass.
  void (*map_and_weigh)(T* out, const T* x, Affine<T> map, const T* weight, const T* bias,
                        int64_t count);
};

/// The loops for the instruction set in use.
template <class T>
const StatisticsRows<T>& statistics_rows();
template <>
const StatisticsRows<float>& statistics_rows();
template <>
const StatisticsRows<double>& statistics_rows();

}  // namespace at::native::simd
