// The ways to choose elements of a vector. The host lists their places, and indexing fetches them.
//
// In PyTorch: ATen/native/Itertools.cpp, which masks a grid of all nʳ tuples.
#include <ATen/native/Checks.h>
#include <ATen/ops/indexing.h>
#include <ATen/ops/rearrange_native.h>

#include <algorithm>

namespace at::native {
namespace {

int64_t binomial_coefficient(int64_t n, int64_t r) {
  if (r > n) return 0;
  int64_t count = 1;
  for (int64_t k = 0; k < std::min(r, n - r); ++k) {
    TORCH_CHECK(!__builtin_mul_overflow(count, n - k, &count), "there are too many ways to choose ",
                r, " elements");
    count /= k + 1;
  }
  return count;
}

}  // namespace

Tensor combinations(const Tensor& self, int64_t r, bool with_replacement) {
  check_rank(self, 1, "self");
  TORCH_CHECK(r >= 0 && r <= INT32_MAX, "there is no way to choose ", r, " elements");
  if (r == 0) return self.new_empty({0});

  // Along a row the places rise by at least `gap`. The first row is as low as that allows.
  const int64_t n = self.size(0);
  const int64_t gap = with_replacement ? 0 : 1;
  const int64_t rows = binomial_coefficient(with_replacement ? n + r - 1 : n, r);
  const Tensor places = detail::empty({rows, r}, kLong, kCPU);
  auto* row = places.data_ptr<int64_t>();
  for (int64_t k = 0; k < r && rows > 0; ++k) row[k] = k * gap;

  // Each later row moves on the last place that has room, and restarts those after it.
  for (int64_t done = 1; done < rows; ++done) {
    row = std::copy_n(row, r, row + r) - r;
    int64_t k = r - 1;
    while (row[k] == n - 1 - (r - 1 - k) * gap) --k;
    for (++row[k]; k + 1 < r; ++k) row[k + 1] = row[k] + gap;
  }
  return at::index(self, {places});
}

}  // namespace at::native
