/// \file
/// Averages a model's gradients over the ranks, while backward is still computing them.
///
/// A hook on each parameter's AccumulateGrad node copies its gradient into a bucket. A full bucket
/// starts its all-reduce and backward goes on. When the pass ends, the reducer waits for them all
/// and puts the means in place of the gradients. See \ref book_ddp.
///
/// Note [Buckets leave in order]
/// Collectives are matched by their order alone, and gradients need not arrive in the same order on
/// every rank. So a bucket that is full waits until all those before it have left.
///
/// One thread may use it at a time. In PyTorch: torch/csrc/distributed/c10d/reducer.hpp.
#pragma once

#include <distributed/Backend.h>

#include <functional>
#include <memory>

namespace c10d::impl {

/// What a communication hook is shown of a bucket.
struct GradBucket {
  size_t index = 0;
  bool is_last = false;
  at::Tensor buffer;  ///< This rank's gradients, not divided by anything.
  std::vector<at::Tensor> gradients;
  std::vector<at::Tensor> parameters;
};

/// Waits for a bucket's communication, and returns the flat gradients that are to be used.
using BucketResult = std::function<at::Tensor()>;
/// Starts a bucket's communication, in place of the all-reduce.
using CommHook = std::function<BucketResult(const GradBucket& bucket)>;

struct ReducerOptions {
  std::vector<at::Tensor> parameters;
  std::vector<std::string> names;
  std::vector<bool> is_sparse;       ///< Whether each gets sparse gradients.
  std::vector<int64_t> bucket_caps;  ///< See assign_buckets().
  bool find_unused_parameters = false;
  bool gradient_as_bucket_view = false;
  bool static_graph = false;
};

/// See Note [Only virtual calls]. Its hooks go when it does.
class Reducer {
 public:
  virtual ~Reducer() = default;

  /// Throws if a backward pass has left some gradients averaged and others not.
  virtual void prepare_for_forward() = 0;
  /// Makes the next backward pass average the gradients. Other passes only accumulate.
  virtual void prepare_for_backward() = 0;
  /// Says what the sum is divided by, which at first is the number of ranks.
  virtual void set_divisor(int64_t divisor) = 0;
  virtual void set_comm_hook(CommHook hook) = 0;
  /// Makes the collectives of one backward pass, with zeros, for a rank that has run out of data.
  virtual void shadow_backward() = 0;
};

}  // namespace c10d::impl

/// Sets `made` to a reducer. Python's extension finds this by name.
extern "C" void tensorglass_make_reducer(std::shared_ptr<c10d::impl::Reducer>& made,
                                         c10::intrusive_ptr<c10d::Backend> group,
                                         c10d::impl::ReducerOptions options);
