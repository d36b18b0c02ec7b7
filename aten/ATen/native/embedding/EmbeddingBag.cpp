// Looks rows up in a table, and reduces each run of them to one.
#include <ATen/native/Operands.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/embedding_native.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/sorting.h>

namespace at::native {
namespace {

using Bags = std::tuple<Tensor, Tensor, Tensor, Tensor>;

enum BagMode : uint8_t { kSum, kMean, kMax };

// The bag that each of `count` indices is in.
Tensor bags_of(const Tensor& offsets, int64_t count) {
  check_rank(offsets, 1, "offsets");
  TORCH_CHECK(offsets.scalar_type() == kLong || offsets.scalar_type() == kInt,
              "`offsets` should be of Long or Int, not ", offsets.scalar_type());
  const Tensor starts = as_dtype(offsets, kLong);
  if (starts.numel() > 0) {
    const Tensor lengths = starts.diff(1, 0, std::nullopt, starts.new_full(1, count));
    TORCH_CHECK(((starts[0] == 0) & (lengths >= 0).all()).item<bool>(),
                "`offsets` should start at 0, never fall, and not pass the ", count, " indices");
  }
  return at::searchsorted(starts, at::arange(count, starts.options()), false, /*right=*/true) - 1;
}

// For each bag and column, the first of the rows that is largest there; one past all if it is
// empty.
Tensor largest_rows(const Tensor& rows, const Tensor& bags, int64_t bag_count) {
  const DimVector sizes{bag_count, rows.size(1)};
  const Tensor maxima = rows.new_zeros(sizes).index_reduce_(0, bags, rows, "amax", false);
  const Tensor wins = (rows == maxima.index_select(0, bags)) | rows.isnan();
  const Tensor numbers = at::arange(rows.size(0), bags.options()).unsqueeze(1);
  return bags.new_full(sizes, rows.size(0))
      .index_reduce_(0, bags, at::where(wins, numbers, rows.size(0)), "amin");
}

}  // namespace

Bags embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets,
                   bool scale_grad_by_freq, int64_t mode, bool sparse,
                   const std::optional<Tensor>& per_sample_weights, bool include_last_offset,
                   std::optional<int64_t> padding_idx) {
  check_rank(weight, 2, "weight");
  check_rank(indices, 1, "indices");
  check_domain(Domain::Reals, weight.scalar_type());
  check_same_device(indices, offsets, "offsets");
  check_has_elements(offsets);
  TORCH_CHECK(mode >= kSum && mode <= kMax, "there is no mode ", mode);
  const int64_t table = weight.size(0);
  TORCH_CHECK(!padding_idx || (*padding_idx >= -table && *padding_idx < table), "`padding_idx` is ",
              *padding_idx, ", but there are ", table, " rows");
  const Tensor all_bags = bags_of(offsets, indices.numel());
  const int64_t bag_count = offsets.numel() - (include_last_offset ? 1 : 0);
  TORCH_CHECK(bag_count >= 0, "`include_last_offset` needs at least one offset");

  Tensor counts = (all_bags >= 0) & (all_bags < bag_count);
  if (padding_idx) counts &= indices != (*padding_idx < 0 ? *padding_idx + table : *padding_idx);
  const Tensor bags = all_bags.masked_select(counts);
  const Tensor kept = indices.masked_select(counts);
  TORCH_CHECK(((kept >= 0) & (kept < table)).all().item<bool>(), "the indices should be from 0 to ",
              table - 1, ", but they go from ", kept.min().item(), " to ", kept.max().item());
  Tensor rows = in_full_precision(at::embedding(weight, kept, -1, scale_grad_by_freq, sparse));
  if (is_given(per_sample_weights)) {
    TORCH_CHECK(mode == kSum, "`per_sample_weights` goes only with sums");
    check_alike(weight, *per_sample_weights, "per_sample_weights");
    check_sizes(*per_sample_weights, indices.sizes(), "per_sample_weights");
    rows = rows * per_sample_weights->masked_select(counts).unsqueeze(1);
  }

  const Tensor sizes = bags.bincount(std::nullopt, bag_count);
  Tensor result;
  Tensor winners = at::zeros_like(sizes);
  if (mode == kMax) {
    const Tensor places = largest_rows(rows.detach(), bags, bag_count);
    result = at::constant_pad_nd(rows, {0, 0, 0, 1}).gather(0, places);
    winners = at::constant_pad_nd(kept, {0, 1}).take(places);
  } else {
    result = rows.new_zeros({bag_count, weight.size(1)}).index_add(0, bags, rows);
    if (mode == kMean) result = result / sizes.clamp_min(1).unsqueeze(1);
  }
  return {as_dtype(result, weight.scalar_type()), all_bags, sizes, winners};
}

Bags embedding_bag(const Tensor& weight, const Tensor& indices, const Tensor& offsets,
                   bool scale_grad_by_freq, int64_t mode, bool sparse,
                   const std::optional<Tensor>& per_sample_weights, bool include_last_offset) {
  return native::embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse,
                               per_sample_weights, include_last_offset, std::nullopt);
}

}  // namespace at::native
