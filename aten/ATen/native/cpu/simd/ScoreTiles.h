/// \file
/// Attention's softmax, on a tile of scores with a row for each key and a column for each query.
///
/// That way round, a lane of a vector follows one query, and no sum ever crosses lanes.
#pragma once

#include <cstdint>

namespace at::native::simd {

template <class T>
struct ScoreTile {
  T* scores;
  int64_t keys;
  int64_t width;     ///< Of every array here: the queries, rounded up to whole vectors.
  int64_t diagonal;  ///< Query i sees the keys up to `i + diagonal`, which may be past the last.
  const T* mask;     ///< A tile to add to the scores, or null.
};

/// Each query's softmax so far. Its weights are `exp(score - largest)`.
template <class T>
struct RunningSoftmax {
  T* largest;
  T* total;    ///< The sum of the weights.
  T* outputs;  ///< The sum of the weighted values, with a row for each feature.
  int64_t features;
};

/// The loops for Float or Double.
template <class T>
struct ScoreKernels {
  /// Turns the scores into weights and adds them to the totals. Where a query has met a larger
  /// score than before, its earlier sums shrink to suit.
  void (*weigh)(const ScoreTile<T>& tile, const RunningSoftmax<T>& state);
  /// Turns the scores into their final weights, and `slopes` from the gradient of those into the
  /// gradient of the scores. `means` is each query's mean slope, by weight.
  void (*differentiate)(const ScoreTile<T>& tile, T* slopes, const T* logsumexp, const T* means);
  /// Multiplies each column of a matrix by its own factor. Its rows are `width` long.
  void (*scale_columns)(T* matrix, const T* factors, int64_t rows, int64_t width);
  /// Sets `sums` to the dot products of the columns of two such matrices.
  void (*dot_columns)(T* sums, const T* a, const T* b, int64_t rows, int64_t width);
  /// For a lone query: replaces a row of scores by their weights, and returns the logarithm of the
  /// divisor. A row of minus infinities becomes zeros, and gives 0.
  T (*weigh_row)(T* row, int64_t count);
};

/// Those for the instruction set in use.
template <class T>
const ScoreKernels<T>& score_kernels();
template <>
const ScoreKernels<float>& score_kernels();
template <>
const ScoreKernels<double>& score_kernels();

}  // namespace at::native::simd
