/// \file
/// The innermost loops of the kernels for neural networks, picked at run time as Simd.h's are.
#pragma once

#include <ATen/native/stubs/Resample.h>
#include <ATen/native/stubs/Windows.h>

namespace at::native::simd {

/// Max pooling of as many planes as a vector has lanes. Every array is made of whole vectors.
struct LanePooling {
  const Windows& windows;
  const Interval* column_taps;  ///< The taps that are inside the image, at each position in a row.
  Interval rows;                ///< Those of the maxima to find.
  int64_t first_line;           ///< The row of the image with which `pixels` starts.
  const void* pixels;
  void* maxima;
  int64_t* indices;
};

/// For Float or Double, and planes of fewer than 2^31 pixels.
void max_pool_lanes(ScalarType dtype, const LanePooling& pooling);

/// Does the rows of the result `[begin, end)`, which are counted through all the images.
void resample_rows(const ResampleProblem& problem, int64_t begin, int64_t end);
/// Writes the gradients of the images `[begin, end)`.
void resample_backward_images(const ResampleProblem& problem, int64_t begin, int64_t end);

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
  /// Adds each element to the sums of its own column, with that column's centre.
  void (*add_to_columns)(double* plain, double* product, const T* x, const T* g, const T* centres,
                         int64_t count);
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
