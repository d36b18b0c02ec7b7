// Looking rows up in a table, and the one-hot rows that such a look-up stands for.
//
// A look-up is index_select, and its gradient is a scatter, so the kernels are those of indexing.
//
// In PyTorch: ATen/native/Embedding.cpp and ATen/native/Onehot.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/embedding_native.h>
#include <ATen/ops/indexing.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/sorting.h>
#include <ATen/ops/sparse.h>
#include <ATen/ops/views.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace at::native {
namespace {

void check_indices(const Tensor& table, const Tensor& indices) {
  TORCH_CHECK(indices.scalar_type() == kLong || indices.scalar_type() == kInt,
              "`indices` should be of Long or Int, not ", indices.scalar_type());
  check_same_device(table, indices, "indices");
}

DimVector with_appended(IntArrayRef sizes, int64_t last) {
  DimVector result(sizes);
  result.push_back(last);
  return result;
}

}  // namespace

Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t /*padding_idx*/,
                 bool /*scale_grad_by_freq*/, bool /*sparse*/) {
  check_rank(weight, 2, "weight");
  check_indices(weight, indices);
  return at::_unsafe_view(weight.index_select(0, indices.flatten()),
                          with_appended(indices.sizes(), weight.size(1)));
}

Tensor embedding_backward(const Tensor& grad, const Tensor& indices, int64_t num_weights,
                          int64_t padding_idx, bool scale_grad_by_freq, bool sparse) {
  if (sparse)
    return at::embedding_sparse_backward(grad, indices, num_weights, padding_idx,
                                         scale_grad_by_freq);
  return at::embedding_dense_backward(grad, indices, num_weights, padding_idx, scale_grad_by_freq);
}

Tensor embedding_dense_backward(const Tensor& grad_output, const Tensor& indices,
                                int64_t num_weights, int64_t padding_idx, bool scale_grad_by_freq) {
  check_indices(grad_output, indices);
  const int64_t length = size_or_one(grad_output, -1);
  check_gradient(grad_output, grad_output, with_appended(indices.sizes(), length));
  const Tensor rows = grad_output.reshape({indices.numel(), length});

  // A row of the table gets the sum over its uses. Divided by their number, that is their mean.
  Tensor result = rows.new_zeros({num_weights, length});
  if (scale_grad_by_freq) {
    result.index_reduce_(0, indices.flatten(), rows, "mean", /*include_self=*/false);
  } else if (!result.is_meta()) {
    // It is index_add_, but in a fixed order on a GPU too.
    select_slices(result, 0, indices.flatten())
        .write(rows, Indexed::Accumulate, {.is_ordered = true, .is_fresh = true});
  }
  if (padding_idx >= 0 && padding_idx < num_weights) result.select(0, padding_idx).zero_();
  return result;
}

Tensor& embedding_renorm_(Tensor& self, const Tensor& indices, double max_norm, double norm_type) {
  check_rank(self, 2, "self");
  check_indices(self, indices);
  check_domain(Domain::Reals, self.scalar_type());
  // A row that is named twice is written twice with the same value. Repeats are dropped first if
  // they would make the copy larger than the table.
  const bool has_many = indices.numel() > self.size(0) && !indices.is_meta();
  const List<std::optional<Tensor>> places{has_many ? std::get<0>(at::_unique2(indices))
                                                    : indices.flatten()};
  const Tensor rows = at::index(self, places);
  const Tensor norms = at::linalg_vector_norm(rows, norm_type, 1, /*keepdim=*/true,
                                              promoteTypes(self.scalar_type(), kFloat));
  rows.mul_(at::where(norms > max_norm, max_norm / (norms + 1e-7), 1));
  return at::index_put_(self, places, rows);
}

Tensor one_hot(const Tensor& self, int64_t num_classes) {
  TORCH_CHECK(self.scalar_type() == kLong, "the classes should be of Long, not ",
              self.scalar_type());
  const bool has_values = self.numel() > 0 && !self.is_meta();
  TORCH_CHECK(num_classes > 0 || (num_classes == -1 && has_values),
              "`num_classes` should be positive, or -1 if there are classes to infer it from, but "
              "it is ",
              num_classes);
  // The host waits for the classes only if they decide the size of the result. On a device, or in a
  // graph that a mode is capturing, the scatter finds a bad one.
  const bool is_watched = c10::impl::local_keys.included_.has(DispatchKey::Python);
  if (has_values && (num_classes == -1 || (self.is_cpu() && !is_watched))) {
    const auto smallest = self.min().item<int64_t>();
    const auto largest = self.max().item<int64_t>();
    TORCH_CHECK(smallest >= 0, "a class may not be negative, but one is ", smallest);
    if (num_classes == -1) num_classes = std::min(largest, INT64_MAX - 1) + 1;
    TORCH_CHECK(largest < num_classes, "the class ", largest, " is not one of the ", num_classes,
                " classes");
  }
  return self.new_zeros(with_appended(self.sizes(), num_classes))
      .scatter_(-1, self.unsqueeze(-1), 1);
}

}  // namespace at::native
