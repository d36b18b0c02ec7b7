// Scaled dot-product attention: a composite that takes anything, and a kernel for the usual shapes.
#include <ATen/ExpandUtils.h>
#include <ATen/native/Operands.h>
#include <ATen/native/stubs/Attention.h>
#include <ATen/ops/attention.h>
#include <ATen/ops/attention_native.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/products.h>
#include <ATen/ops/softmax.h>

#include <climits>
#include <cmath>

namespace at::native {
namespace {

constexpr double kMinusInfinity = -std::numeric_limits<double>::infinity();

double scale_or_default(std::optional<double> scale, const Tensor& query) {
  return scale.value_or(1 / std::sqrt(static_cast<double>(query.size(-1))));
}

// A mask of what is allowed, as one to add to the scores.
Tensor additive(const Tensor& allowed, ScalarType dtype) {
  return allowed.new_full(allowed.sizes(), kMinusInfinity, dtype).masked_fill_(allowed, 0);
}

DimVector score_sizes(const Tensor& query, const Tensor& key) {
  return with_last(query.sizes(), key.size(-2));
}

// Whether all three are [batch, heads, length, features], as the kernel needs them.
bool have_kernel_shapes(const Tensor& query, const Tensor& key, const Tensor& value) {
  return query.dim() == 4 && key.dim() == 4 && key.sizes() == value.sizes() && query.numel() > 0 &&
         key.numel() > 0 && query.size(0) == key.size(0) && query.size(1) % key.size(1) == 0 &&
         query.size(3) == key.size(3) && std::max(key.size(2), key.size(3)) <= INT_MAX;
}

// Whether a kernel can use the rows of each head where they lie.
bool has_plain_rows(const Tensor& tensor) {
  return tensor.stride(3) == 1 && tensor.stride(2) >= tensor.size(3) && tensor.stride(2) <= INT_MAX;
}

// Room for something like `tensor`, in its order if that has plain rows.
Tensor plain_like(const Tensor& tensor) {
  const ScalarType dtype = kernel_dtype(tensor.scalar_type());
  Tensor like = at::empty_like(tensor, dtype);
  return has_plain_rows(like) ? like : detail::empty(tensor.sizes(), dtype, tensor.device());
}

Tensor with_plain_rows(const Tensor& tensor) {
  const bool is_ready = has_plain_rows(tensor) && !isReducedFloatingType(tensor.scalar_type());
  return is_ready ? tensor : plain_like(tensor).copy_(tensor);
}

HeadMatrices matrices_of(const Tensor& tensor) {
  if (!tensor.defined()) return {};
  return {tensor.data_ptr(), tensor.stride(0), tensor.stride(1), tensor.stride(2)};
}

// Holds the checked and converted arguments that the forward and backward kernels share.
struct BlockedAttention {
  BlockedAttention(const Tensor& q, const Tensor& k, const Tensor& v, double dropout_p,
                   const std::optional<Tensor>& attn_mask) {
    TORCH_CHECK(have_kernel_shapes(q, k, v),
                "the query, key and value should be [batch, heads, length, features], not empty, "
                "and suit each other, but their sizes are ",
                q.sizes(), ", ", k.sizes(), " and ", v.sizes());
    TORCH_CHECK(dropout_p == 0, "this kernel has no dropout");
    check_domain(Domain::Reals, q.scalar_type());
    check_alike(q, k, "key");
    check_alike(q, v, "value");
    query = with_plain_rows(q);
    key = with_plain_rows(k);
    value = with_plain_rows(v);
    if (attn_mask && attn_mask->defined()) {
      check_same_device(q, *attn_mask, "attn_mask");
      check_is_constant(attn_mask, "attn_mask");
      TORCH_CHECK(attn_mask->is_floating_point() && attn_mask->dim() > 0 &&
                      is_expandable_to(attn_mask->sizes(), score_sizes(q, k)),
                  "the mask should be real and broadcast to ", score_sizes(q, k), ", but it is ",
                  attn_mask->scalar_type(), " with sizes ", attn_mask->sizes());
      const Tensor whole_rows = attn_mask->expand(with_last(attn_mask->sizes(), k.size(2)));
      mask = dense_as(whole_rows, query.scalar_type()).expand(score_sizes(q, k));
    }
  }

  AttentionProblem problem(bool is_causal, std::optional<double> scale, const Tensor& output,
                           const Tensor& logsumexp) const {
    return {query.scalar_type(), query.size(0),
            query.size(1),       key.size(1),
            query.size(2),       key.size(2),
            key.size(3),         scale_or_default(scale, query),
            is_causal,           matrices_of(query),
            matrices_of(key),    matrices_of(value),
            matrices_of(mask),   matrices_of(output),
            logsumexp.data_ptr()};
  }

  Tensor query;
  Tensor key;
  Tensor value;
  Tensor mask;
};

// Repeats each head of keys or values for the heads of queries that share it.
Tensor for_each_query_head(const Tensor& shared, const Tensor& query) {
  TORCH_CHECK_INDEX(shared.dim() >= 3 && query.dim() >= 3,
                    "`enable_gqa` needs a dimension of heads, but the sizes are ", query.sizes(),
                    " and ", shared.sizes());
  const int64_t heads = query.size(-3);
  if (shared.size(-3) == heads) return shared;
  TORCH_CHECK(shared.size(-3) > 0 && heads % shared.size(-3) == 0, "the ", heads,
              " heads of queries cannot share ", shared.size(-3), " heads equally");
  const Tensor spaced = shared.unsqueeze(-3);
  return spaced
      .expand(
          with_last(spaced.sizes(), {heads / shared.size(-3), shared.size(-2), shared.size(-1)}))
      .flatten(-4, -3);
}

Tensor composed_attention(const Tensor& query, const Tensor& key, const Tensor& value, Tensor mask,
                          double dropout_p, bool is_causal, double scale) {
  if (is_causal) {
    mask = additive(query.new_ones({query.size(-2), key.size(-2)}, kBool).tril(), kFloat);
  }
  // Each factor takes half of the scale, so that the product is never larger than it need be.
  const double root = std::sqrt(std::abs(scale));
  Tensor scores = at::matmul(in_full_precision(query) * std::copysign(root, scale),
                             in_full_precision(key).transpose(-2, -1) * root);
  if (mask.defined()) {
    TORCH_CHECK(is_expandable_to(mask.sizes(), scores.sizes()), "a mask with sizes ", mask.sizes(),
                " does not broadcast to the scores' ", scores.sizes());
    scores = scores + mask;
  }
  Tensor weights = at::_safe_softmax(scores, -1);
  if (dropout_p > 0) weights = at::dropout(weights, dropout_p, /*train=*/true);
  return as_dtype(at::matmul(weights, in_full_precision(value)), query.scalar_type());
}

}  // namespace

Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                                    const std::optional<Tensor>& attn_mask, double dropout_p,
                                    bool is_causal, std::optional<double> scale, bool enable_gqa) {
  TORCH_CHECK(query.dim() >= 2 && key.dim() >= 2 && value.dim() >= 2 &&
                  query.size(-1) == key.size(-1) && key.size(-2) == value.size(-2),
              "the query, key and value should end in [queries, features], [keys, features] and "
              "[keys, any], but their sizes are ",
              query.sizes(), ", ", key.sizes(), " and ", value.sizes());
  check_alike(query, key, "key");
  check_alike(query, value, "value");
  check_domain(Domain::Reals, query.scalar_type());
  Tensor mask = attn_mask.value_or(Tensor());
  if (mask.defined()) {
    TORCH_CHECK(!is_causal, "give either `attn_mask` or `is_causal`");
    const ScalarType dtype = mask.scalar_type();
    TORCH_CHECK(dtype == kBool || dtype == kFloat || dtype == query.scalar_type(),
                "the mask should be Bool, Float or ", query.scalar_type(), ", not ", dtype);
    if (dtype == kBool) mask = additive(mask, query.scalar_type());
  }

  // Heads with no batch are a batch of one.
  if (query.dim() == 3 && key.dim() == 3 && value.dim() == 3 &&
      (!mask.defined() || mask.dim() <= 3)) {
    while (mask.defined() && mask.dim() < 4) mask = mask.unsqueeze(0);
    return native::scaled_dot_product_attention(query.unsqueeze(0), key.unsqueeze(0),
                                                value.unsqueeze(0), mask, dropout_p, is_causal,
                                                scale, enable_gqa)
        .squeeze(0);
  }

  const bool mask_suits_kernel =
      !mask.defined() || (!mask.requires_grad() && (mask.dim() == 2 || mask.dim() == 4));
  if (!query.is_meta() && !query.is_cuda() && have_kernel_shapes(query, key, value) &&
      mask_suits_kernel && dropout_p == 0 &&
      (enable_gqa || key.size(1) == query.size(1) || key.size(1) == 1) && query.stride(3) == 1 &&
      key.stride(3) == 1 && value.stride(3) == 1) {
    return std::get<0>(at::_scaled_dot_product_flash_attention_for_cpu(query, key, value, 0,
                                                                       is_causal, mask, scale));
  }
  return composed_attention(query, enable_gqa ? for_each_query_head(key, query) : key,
                            enable_gqa ? for_each_query_head(value, query) : value, mask, dropout_p,
                            is_causal, scale_or_default(scale, query));
}

Tensor _safe_softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  return at::softmax(self, dim, dtype)
      .masked_fill_((self == kMinusInfinity).all(dim, /*keepdim=*/true), 0);
}

std::tuple<Tensor, Tensor> _scaled_dot_product_flash_attention_for_cpu(
    const Tensor& query, const Tensor& key, const Tensor& value, double dropout_p, bool is_causal,
    const std::optional<Tensor>& attn_mask, std::optional<double> scale) {
  const BlockedAttention attention(query, key, value, dropout_p, attn_mask);
  const Tensor output = plain_like(query);
  const Tensor logsumexp = detail::empty_as(output, query.sizes().slice(0, 3));
  attention_stub(query.device(), attention.problem(is_causal, scale, output, logsumexp));
  return {as_dtype(output, query.scalar_type()), logsumexp};
}

std::tuple<Tensor, Tensor, Tensor> _scaled_dot_product_flash_attention_for_cpu_backward(
    const Tensor& grad_out, const Tensor& query, const Tensor& key, const Tensor& value,
    const Tensor& out, const Tensor& logsumexp, double dropout_p, bool is_causal,
    const std::optional<Tensor>& attn_mask, std::optional<double> scale) {
  const BlockedAttention attention(query, key, value, dropout_p, attn_mask);
  check_gradient(grad_out, query, query.sizes());
  check_alike(query, out, "out");
  check_sizes(out, query.sizes(), "out");
  check_alike(attention.query, logsumexp, "logsumexp");
  check_sizes(logsumexp, query.sizes().slice(0, 3), "logsumexp");

  const Tensor grad = with_plain_rows(grad_out);
  const Tensor output = with_plain_rows(out);
  const Tensor divisors = logsumexp.contiguous();
  const Tensor grad_query = plain_like(query);
  const Tensor grad_key = plain_like(key).zero_();
  const Tensor grad_value = plain_like(value).zero_();
  attention_backward_stub(
      query.device(), attention.problem(is_causal, scale, output, divisors),
      {matrices_of(grad), matrices_of(grad_query), matrices_of(grad_key), matrices_of(grad_value)});
  const ScalarType dtype = query.scalar_type();
  return {as_dtype(grad_query, dtype), as_dtype(grad_key, dtype), as_dtype(grad_value, dtype)};
}

}  // namespace at::native
