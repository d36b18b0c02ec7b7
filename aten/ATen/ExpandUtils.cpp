#include <ATen/ExpandUtils.h>

namespace at {

DimVector infer_size_dimvector(IntArrayRef a, IntArrayRef b) {
  DimVector sizes(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= sizes.size(); ++back) {
    const int64_t x = back <= a.size() ? a[a.size() - back] : 1;
    const int64_t y = back <= b.size() ? b[b.size() - back] : 1;
    TORCH_CHECK(x == y || x == 1 || y == 1, "the sizes ", a, " and ", b,
                " do not broadcast: in dimension -", back, " they have ", x, " and ", y,
                ", and neither is 1");
    sizes[sizes.size() - back] = x == 1 ? y : x;
  }
  return sizes;
}

std::vector<int64_t> infer_size(IntArrayRef a, IntArrayRef b) {
  return IntArrayRef(infer_size_dimvector(a, b)).vec();
}

bool is_expandable_to(IntArrayRef sizes, IntArrayRef wanted) {
  return sizes.size() <= wanted.size() &&
         std::equal(sizes.rbegin(), sizes.rend(), wanted.rbegin(),
                    [](int64_t size, int64_t target) { return size == target || size == 1; });
}

Tensor sum_to(Tensor tensor, IntArrayRef sizes) {
  if (sizes.empty()) return tensor.sum();
  const int64_t added = tensor.dim() - static_cast<int64_t>(sizes.size());
  DimVector repeated;
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    if (d < added || (sizes[d - added] == 1 && tensor.size(d) != 1)) repeated.push_back(d);
  }
  if (!repeated.empty()) tensor = tensor.sum(repeated, /*keepdim=*/true);
  return added > 0 ? tensor.view(sizes) : tensor;
}

}  // namespace at
