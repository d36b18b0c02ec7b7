/// \file
/// The stubs for attention that works on a block of queries at a time.
///
/// The weights, one for each query and key, would dwarf everything else in a long sequence. So
/// forward keeps only the logarithm of each softmax's divisor, and backward works them out again.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// A matrix with contiguous rows for each head of each example. Strides are in elements.
struct HeadMatrices {
  void* data = nullptr;
  int64_t batch_stride = 0;
  int64_t head_stride = 0;
  int64_t row_stride = 0;
};

/// What is added to the scores. It may be of any real dtype, and any of its strides may be 0.
struct AttentionMask {
  HeadMatrices rows;  ///< Its data is null if there is no mask.
  int64_t key_stride = 0;
  ScalarType dtype = kFloat;
};

/// Arrays of one real dtype, none of them empty. For Half and BFloat16 the arithmetic is in Float.
struct AttentionProblem {
  ScalarType dtype;
  int64_t batch;
  int64_t heads;
  int64_t key_heads;  ///< Each serves `heads / key_heads` neighbouring heads of queries.
  int64_t queries;
  int64_t keys;
  int64_t features;
  double scale;
  bool is_causal;  ///< Whether a query sees no key after its own place.
  HeadMatrices query;
  HeadMatrices key;
  HeadMatrices value;
  AttentionMask mask;
  HeadMatrices output;  ///< Forward writes it, and backward reads it.
  void* logsumexp;      ///< Likewise; contiguous [batch, heads, queries], of Float or Double.
};

struct AttentionGradients {
  HeadMatrices output;  ///< Read.
  HeadMatrices query;   ///< Written.
  HeadMatrices key;     ///< Written.
  HeadMatrices value;   ///< Written.
};

inline constinit DispatchStub<const AttentionProblem&> attention_stub("attention");
inline constinit DispatchStub<const AttentionProblem&, const AttentionGradients&>
    attention_backward_stub("attention backward");

}  // namespace at::native
