#include <ATen/TensorIterator.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/ops/indexing_native.h>

namespace at::native {
namespace {

Tensor move_elements(Indexed access, const Tensor& to, const Tensor& from, const Tensor& offsets) {
  TensorIteratorConfig config;
  config.add_output(to).add_input(from).add_unpromoted_input(offsets);
  const TensorIterator iter(config.resize_outputs(false).set_check_mem_overlap(false));
  indexed_stub(iter.device(), access, iter.plan());
  return iter.output();
}

}  // namespace

Tensor IndexedView::read(const Tensor& result) const {
  return move_elements(Indexed::Read, result, origin, offsets);
}

void IndexedView::write(const Tensor& values, Indexed access) const {
  move_elements(access, origin, values, offsets);
}

void add_offsets(const Tensor& offsets, const Tensor& self, int64_t dim, const Tensor& indices,
                 bool allows_negative, bool raises_index_error) {
  const int64_t stride = self.dim() == 0 ? 0 : self.stride(dim) * self.element_size();
  TensorIteratorConfig config;
  config.add_output(offsets).add_input(
      indices.is_cpu() && self.is_cpu()
          ? as_dtype(indices, kLong)
          : indices.to(self.device(), kLong, /*non_blocking=*/self.device().is_accelerator()));
  const TensorIterator iter(config.resize_outputs(false));
  add_offsets_stub(iter.device(), iter.plan(),
                   {dim, size_or_one(self, dim), stride, allows_negative, raises_index_error});
}

}  // namespace at::native
