/// \file
/// What the distances share with their decompositions and their second derivatives.
#pragma once

#include <ATen/core/TensorBody.h>
#include <c10/util/FunctionRef.h>

namespace at::native {

/// Checks the arguments of `cdist`, and gives the sizes of its result.
DimVector checked_cdist_sizes(const Tensor& x1, const Tensor& x2, double p);

/// Checks the arguments of `pdist`, and gives the number of pairs.
int64_t checked_pdist_size(const Tensor& self, double p);

/// Whether the distances go by a matmul, which is quick but loses digits between near points. The
/// modes are 0 for when there are many points, 1 for always and 2 for never. It can serve only
/// `p = 2`, and no 16-bit dtype, which has no digits to spare.
bool distances_by_product(const Tensor& x1, const Tensor& x2, double p,
                          std::optional<int64_t> compute_mode);

/// Some rows of `x1`, so few that their differences from all rows of `x2` fit in a cache.
struct Band {
  /// Its part of `[..., n, m]`, which has a number for each pair, so as to broadcast with `gaps`.
  Tensor of_pairs(const Tensor& all) const { return rows_of(all).unsqueeze(-1); }
  /// The same for `[..., n, d]`, which has a row for each point of `x1`.
  Tensor of_points(const Tensor& all) const { return rows_of(all).unsqueeze(-2); }
  Tensor rows_of(const Tensor& all) const { return all.narrow(-2, first, gaps.size(-3)); }

  Tensor gaps;  ///< The differences: `[..., rows, m, d]`.
  int64_t first;
};

/// Shows `visit` each band in turn. There is at least one.
void for_each_band(const Tensor& x1, const Tensor& x2, function_ref<void(const Band&)> visit);

/// The derivative of a distance by each of its differences δ: sign(δ) · (|δ| / distance)^(p - 1).
Tensor distance_slopes(const Tensor& gaps, const Tensor& distances, double p);

/// The elements above the diagonal of a matrix, in the order of `pdist`.
Tensor condensed_form(const Tensor& square);
/// The symmetric `[n, n]` matrix that has those, and zeros on its diagonal.
Tensor square_form(const Tensor& condensed, int64_t n);

}  // namespace at::native
