// `put`, the inverse of `take`: it indexes a tensor as if that were flat.
//
// In PyTorch: ATen/native/TensorAdvancedIndexing.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/indexing_native.h>

namespace at::native {

Tensor put(const Tensor& self, const Tensor& index, const Tensor& source, bool accumulate) {
  TORCH_CHECK(index.scalar_type() == kLong, "`index` should be Long, not ", index.scalar_type());
  TORCH_CHECK_INDEX(index.numel() == source.numel(), "`index` names ", index.numel(),
                    " places, but `source` has ", source.numel(), " elements");
  Tensor result = self.clone(MemoryFormat::Contiguous);
  const List<std::optional<Tensor>> places{index.flatten()};
  result.view({-1}).index_put_(places, source.flatten(), accumulate);
  return result;
}

}  // namespace at::native
