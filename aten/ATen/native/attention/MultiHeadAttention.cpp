// The whole of a MultiheadAttention layer, for C++ and Python alike: project, cut into heads,
// attend, join the heads, and project again.
//
// In PyTorch: `multi_head_attention_forward`, in torch/nn/functional.py.
#include <ATen/native/Operands.h>
#include <ATen/ops/attention.h>
#include <ATen/ops/attention_native.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/products.h>
#include <ATen/ops/rearrange.h>

#include <cmath>

namespace at::native {
namespace {

using Optional = std::optional<Tensor>;

// A mask of what is forbidden, as one to add to the scores. A real one is that already.
Tensor as_penalty(const Optional& mask, ScalarType dtype, const char* name) {
  if (!is_given(mask)) return {};
  if (mask->is_floating_point()) return *mask;
  TORCH_CHECK(mask->scalar_type() == kBool, "`", name, "` should be Bool or real, not ",
              mask->scalar_type());
  return mask->new_zeros(mask->sizes(), dtype)
      .masked_fill_(*mask, -std::numeric_limits<double>::infinity());
}

// Both masks as one that broadcasts to `scores`, which is [batch, heads, queries, keys].
Tensor merge_masks(Tensor pairs, Tensor padding, IntArrayRef scores, bool is_batched) {
  const int64_t batch = scores[0], heads = scores[1], queries = scores[2], keys = scores[3];
  if (pairs.defined() && pairs.dim() == 3) {
    check_sizes(pairs, {batch * heads, queries, keys}, "attn_mask");
    pairs = pairs.reshape(scores);
  } else if (pairs.defined()) {
    check_sizes(pairs, {queries, keys}, "attn_mask");
  }
  if (!padding.defined()) return pairs;
  check_sizes(padding, is_batched ? DimVector{batch, keys} : DimVector{keys}, "key_padding_mask");
  padding = padding.reshape({batch, 1, 1, keys});
  return pairs.defined() ? pairs + padding : padding;
}

// The queries, keys and values. An input that serves as all three takes one product, not three.
std::vector<Tensor> project(TensorList inputs, const Optional& stacked_weight,
                            ArrayRef<Optional> separate_weights, const Optional& bias) {
  const int64_t width = inputs[0].size(-1);
  if (is_given(bias)) check_sizes(*bias, 3 * width, "in_proj_bias");
  if (separate_weights.empty()) {
    TORCH_CHECK(is_given(stacked_weight), "`in_proj_weight` is needed, or separate weights");
    check_sizes(*stacked_weight, {3 * width, width}, "in_proj_weight");
    if (inputs[0].is_same(inputs[1]) && inputs[1].is_same(inputs[2])) {
      return at::linear(inputs[0], *stacked_weight, bias).chunk(3, -1);
    }
  }
  std::vector<Tensor> projected;
  for (int64_t i = 0; i < 3; ++i) {
    const Optional weight = separate_weights.empty() ? stacked_weight->narrow(0, i * width, width)
                                                     : separate_weights[i];
    const char* name = std::array{"query", "key", "value"}[i];
    TORCH_CHECK(is_given(weight), "the ", name, " has no weight to project it");
    TORCH_CHECK(weight->sizes() == IntArrayRef({width, inputs[i].size(-1)}), "a weight with sizes ",
                weight->sizes(), " cannot project a ", name, " with sizes ", inputs[i].sizes(),
                " to ", width, " features");
    projected.push_back(at::linear(inputs[i], *weight,
                                   is_given(bias) ? bias->narrow(0, i * width, width) : Tensor()));
  }
  return projected;
}

}  // namespace

std::tuple<Tensor, Tensor> _multi_head_attention_forward(
    const Tensor& query, const Tensor& key, const Tensor& value, int64_t embed_dim_to_check,
    int64_t num_heads, const Optional& in_proj_weight, const Optional& in_proj_bias,
    const Optional& bias_k, const Optional& bias_v, bool add_zero_attn, double dropout_p,
    const Tensor& out_proj_weight, const Optional& out_proj_bias, bool training,
    const Optional& key_padding_mask, bool need_weights, const Optional& attn_mask,
    bool use_separate_proj_weight, const Optional& q_proj_weight, const Optional& k_proj_weight,
    const Optional& v_proj_weight, const Optional& static_k, const Optional& static_v,
    bool average_attn_weights, bool is_causal) {
  const bool is_batched = query.dim() == 3;
  TORCH_CHECK((is_batched || query.dim() == 2) && key.dim() == query.dim() &&
                  value.dim() == query.dim() && key.size(0) == value.size(0) &&
                  (!is_batched || (key.size(1) == query.size(1) && value.size(1) == query.size(1))),
              "the query, key and value should be [length, batch, features] or [length, features], "
              "with one batch and as many values as keys, but their sizes are ",
              query.sizes(), ", ", key.sizes(), " and ", value.sizes());
  const int64_t width = query.size(-1), batch = is_batched ? query.size(1) : 1;
  TORCH_CHECK(width == embed_dim_to_check, "the layer takes ", embed_dim_to_check,
              " features, but the query has ", width);
  TORCH_CHECK(num_heads > 0 && width > 0 && width % num_heads == 0, width,
              " features cannot be shared among ", num_heads, " heads");
  TORCH_CHECK(!is_causal || is_given(attn_mask),
              "`is_causal` only says that `attn_mask` is the causal one, so that is needed too");
  TORCH_CHECK(is_given(bias_k) == is_given(bias_v), "give both `bias_k` and `bias_v`, or neither");
  TORCH_CHECK(!is_given(bias_k) || !(is_given(static_k) || is_given(static_v)),
              "`bias_k` and `bias_v` cannot be joined to static keys or values");

  // Project, and cut into [batch, heads, length, features].
  const int64_t head_width = width / num_heads;
  const auto in_heads = [&](const Tensor& rows) {
    return rows.reshape({rows.size(0), batch, num_heads, head_width}).permute({1, 2, 0, 3});
  };
  const auto in_heads_unless = [&](const Optional& ready, const Tensor& rows, const char* name) {
    if (!is_given(ready)) return in_heads(rows);
    check_rank(*ready, 3, name);
    check_sizes(*ready, {batch * num_heads, ready->size(1), head_width}, name);
    return ready->unflatten(0, {batch, num_heads});
  };
  std::vector<Optional> separate;
  if (use_separate_proj_weight) separate = {q_proj_weight, k_proj_weight, v_proj_weight};
  const auto projected = project({query, key, value}, in_proj_weight, separate, in_proj_bias);
  const Tensor q = in_heads(projected[0]);
  Tensor k = in_heads_unless(static_k, projected[1], "static_k");
  Tensor v = in_heads_unless(static_v, projected[2], "static_v");

  // The kernel needs no mask to be causal, and then skips half of the work.
  const bool skips_mask = is_causal && !need_weights && !is_given(key_padding_mask);
  Tensor mask;
  if (!skips_mask) {
    mask = merge_masks(as_penalty(attn_mask, q.scalar_type(), "attn_mask"),
                       as_penalty(key_padding_mask, q.scalar_type(), "key_padding_mask"),
                       with_last(q.sizes(), k.size(2)), is_batched);
  }

  // Extra keys, which no mask hides, give a query somewhere to look when no real key suits it.
  const auto append = [&](const Tensor& extra_key, const Tensor& extra_value) {
    k = at::cat({k, in_heads(extra_key.expand({1, batch, width}))}, 2);
    v = at::cat({v, in_heads(extra_value.expand({1, batch, width}))}, 2);
    if (mask.defined()) mask = at::constant_pad_nd(mask, {0, 1});
  };
  if (is_given(bias_k)) append(*bias_k, *bias_v);
  if (add_zero_attn) append(k.new_zeros({}), v.new_zeros({}));

  // Attend. The kernel never holds all the weights, so they must be computed here if needed.
  Tensor mixed, weights;
  if (need_weights) {
    Tensor scores = at::matmul(q / std::sqrt(static_cast<double>(head_width)), k.transpose(2, 3));
    if (mask.defined()) scores = scores + as_dtype(mask, scores.scalar_type());
    weights = at::dropout(scores.softmax(-1), dropout_p, training);
    mixed = at::matmul(weights, v);
    if (average_attn_weights) weights = weights.mean(1);
    if (!is_batched) weights = weights.squeeze(0);
  } else {
    mixed = at::scaled_dot_product_attention(q, k, v, mask, training ? dropout_p : 0, skips_mask);
  }

  const Tensor rows = mixed.permute({2, 0, 1, 3}).reshape({query.size(0) * batch, width});
  const Tensor output = at::linear(rows, out_proj_weight, out_proj_bias);
  return {output.view(with_last(query.sizes(), output.size(1))), weights};
}

}  // namespace at::native
