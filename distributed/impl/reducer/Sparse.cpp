#include <ATen/ops/factories.h>
#include <ATen/ops/sparse.h>
#include <distributed/impl/reducer/Sparse.h>

namespace c10d::impl {
namespace {

using at::Tensor;

// Every rank's `rows`, one rank after another. Ranks send equal lengths, so the short ones pad.
Tensor gather_rows(Backend& group, const Tensor& rows, const Tensor& counts) {
  const int64_t longest = counts.max().item<int64_t>();
  c10::DimVector sizes(rows.sizes());
  sizes[0] = longest;
  const Tensor padded = rows.new_zeros(sizes);
  padded.narrow(0, 0, rows.size(0)).copy_(rows);
  sizes[0] = longest * group.getSize();
  const Tensor all = rows.new_empty(sizes);
  group._allgather_base(all, padded)->wait();
  const Tensor is_real = at::arange(longest, counts.options()).lt(counts.unsqueeze(1));
  return all.index_select(0, is_real.flatten().nonzero().flatten());
}

}  // namespace

Tensor sum_of_sparse_rows(Backend& group, const Tensor& gradient, const Tensor& parameter) {
  const Tensor own = gradient.defined() ? gradient.coalesce() : Tensor();
  const auto integers = parameter.options().dtype(at::kLong);
  const Tensor indices = own.defined() ? own._indices().select(0, 0) : at::empty({0}, integers);
  const Tensor values = own.defined() ? own._values() : parameter.detach().narrow(0, 0, 0);

  const Tensor counts = at::empty({group.getSize()}, integers);
  group._allgather_base(counts, at::full({1}, indices.numel(), integers))->wait();
  const Tensor all_indices = gather_rows(group, indices, counts).unsqueeze(0);
  const Tensor all_values = gather_rows(group, values, counts);
  return at::sparse_coo_tensor(all_indices, all_values, parameter.sizes()).coalesce();
}

}  // namespace c10d::impl
