#include <ATen/TensorOperators.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/sorting.h>
#include <ATen/ops/sparse.h>
#include <autograd/derivatives/sparse/Formulas.h>

#include <algorithm>

namespace torch::autograd::formulas {
namespace {

Tensor coordinates_of(const Tensor& sparse) { return sparse.detach().coalesce().indices(); }

Tensor coalesced_tensor(const Tensor& indices, const Tensor& values, IntArrayRef sizes) {
  return at::_sparse_coo_tensor_unsafe(indices, values, sizes, {}, /*is_coalesced=*/true);
}

}  // namespace

Tensor in_layout(const Tensor& grad, at::TensorOptions input) {
  return input.layout() == at::kSparse ? grad : grad.to_dense();
}

Tensor to_dense_gradient(const Tensor& grad, const Tensor& self, std::optional<bool> is_masked) {
  return is_masked.value_or(true) ? grad.sparse_mask(self.detach().coalesce())
                                  : grad.to_sparse(self.sparse_dim());
}

Tensor sampled_product(const Tensor& left, const Tensor& right, const Tensor& pattern) {
  if (!pattern.is_sparse()) return left.mm(right.t());
  const Tensor indices = coordinates_of(pattern);
  const Tensor rows = indices[0].contiguous();
  if (left.is_complex()) {
    const Tensor terms = left.index_select(0, rows) * right.index_select(0, indices[1]);
    return coalesced_tensor(indices, terms.sum(1), pattern.sizes());
  }
  // The product was a bag for each row, and the values were its weights.
  const Tensor starts = at::searchsorted(rows, at::arange(left.size(0), rows.options()));
  const Tensor dots =
      at::_embedding_bag_per_sample_weights_backward(left, right, indices[1], starts, rows, 0);
  return coalesced_tensor(indices, dots, pattern.sizes());
}

// Each entry gets the gradient of the element that it was added to.
Tensor sparse_sum_gradient(const Tensor& grad, const Tensor& self, IntArrayRef dims) {
  const Tensor indices = coordinates_of(self);
  std::vector<Tensor> kept_rows{indices.slice(0, 0, 0)};
  at::DimVector sizes{indices.size(1)};
  for (int64_t d = 0; d < self.dim(); ++d) {
    const auto names_it = [&](int64_t dim) { return at::maybe_wrap_dim(dim, self.dim()) == d; };
    const bool is_summed = dims.empty() || std::ranges::any_of(dims, names_it);
    if (d >= indices.size(0)) {
      sizes.push_back(is_summed ? 1 : self.size(d));
    } else if (!is_summed) {
      kept_rows.push_back(indices.slice(0, d, d + 1));
    }
  }
  const Tensor values =
      at::native::values_at(grad, at::cat(kept_rows))
          .reshape(sizes)
          .expand(at::native::sizes_of_values(indices.size(1), self.sizes(), indices.size(0)));
  return coalesced_tensor(indices, values.contiguous(), self.sizes());
}

// An element of the result came from its own place, except along `dim`.
Tensor gather_gradient(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& index,
                       bool is_sparse) {
  if (!is_sparse) return added_to_zeros(grad, sizes, dim, index);
  const int64_t rank = std::ssize(sizes);
  const Tensor indices = index.new_empty({rank, index.numel()}, at::kLong);
  for (int64_t d = 0; d < rank && index.numel() > 0; ++d) {
    const Tensor row = indices[d].view(index.sizes());
    if (d == at::maybe_wrap_dim(dim, rank)) {
      row.copy_(index);
    } else {
      row.transpose(d, -1).copy_(at::arange(index.size(d), indices.options()));
    }
  }
  return at::_sparse_coo_tensor_unsafe(indices, grad.flatten(), sizes);
}

}  // namespace torch::autograd::formulas
