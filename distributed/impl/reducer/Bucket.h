/// \file
/// Many gradients in one flat buffer, so that one all-reduce carries them all.
///
/// Every collective pays a fixed latency, and most of a model's gradients are too small to be worth
/// that. One buffer for the whole model would pay it once, but could not leave until backward had
/// ended. Buckets lie between the two. See \ref book_ddp.
///
/// In PyTorch: `Reducer::Bucket` and `compute_bucket_assignment_by_size`, c10d/reducer.cpp.
#pragma once

#include <ATen/core/TensorBody.h>

#include <vector>

namespace c10d::impl {

/// Parameters, by their numbers.
using Members = std::vector<size_t>;

/// Deals the parameters into buckets in the given `order`. A bucket has one dtype and one device,
/// and closes once it has reached its cap. `caps` has the bytes of the first bucket, the second and
/// so on, and its last serves for the rest.
std::vector<Members> assign_buckets(const std::vector<at::Tensor>& parameters, const Members& order,
                                    const std::vector<int64_t>& caps);

/// The buffer of one bucket. A *place* is an index into its members.
class Bucket {
 public:
  /// With `is_shared`, the parameters' gradients are to be views of the buffer.
  Bucket(const std::vector<at::Tensor>& all_parameters, Members members, bool is_shared);

  const Members& members() const { return members_; }
  const std::vector<at::Tensor>& parameters() const { return parameters_; }
  /// All the gradients, one after another.
  const at::Tensor& buffer();
  /// The part of the buffer that is one parameter's, with that parameter's sizes and strides.
  const at::Tensor& view(size_t place);

  /// Writes a parameter's gradient times `scale` into the buffer, or zeros if it has none.
  void collect(size_t place, double scale);
  /// Makes what the buffer holds the gradient of each member that `is_used` marks, by its number.
  void deliver(const std::vector<bool>& is_used);

 private:
  Members members_;
  std::vector<at::Tensor> parameters_;
  bool is_shared_;
  at::Tensor buffer_;  // Made when it is first wanted.
  std::vector<at::Tensor> views_;
};

}  // namespace c10d::impl
