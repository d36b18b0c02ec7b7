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

/// Arrays of Float or Double, none of them empty.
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
  HeadMatrices mask;    ///< Added to the scores; its data may be null.
  HeadMatrices output;  ///< Forward writes it, and backward reads it.
  void* logsumexp;      ///< Likewise; contiguous [batch, heads, queries].
};

struct AttentionGradients {
  HeadMatrices output;  ///< Read.
  HeadMatrices query;   ///< Written.
  HeadMatrices key;     ///< Added to.
  HeadMatrices value;   ///< Added to.
};

inline constinit DispatchStub<const AttentionProblem&> attention_stub("attention");
inline constinit DispatchStub<const AttentionProblem&, const AttentionGradients&>
    attention_backward_stub("attention backward");

}  // namespace at::native
