// Flash attention: one kernel for softmax(Q Kᵀ · scale + mask) V, which never holds all the
// weights, and one for its gradients. Both are in cpu/AttentionKernel.cpp.
//
// In PyTorch: ATen/native/transformers/attention.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/TensorIterator.h>
#include <ATen/native/attention/Shapes.h>
#include <ATen/native/stubs/Attention.h>
#include <ATen/ops/attention_native.h>

namespace at::native {
namespace {

DimVector score_sizes(const Tensor& query, const Tensor& key) {
  return with_last(query.sizes(), key.size(2));
}

ScalarType logsumexp_dtype(const Tensor& query) {
  return query.scalar_type() == kDouble ? kDouble : kFloat;
}

void check_operands(const Tensor& query, const Tensor& key, const Tensor& value, double dropout_p,
                    const std::optional<Tensor>& mask) {
  TORCH_CHECK(have_flash_shapes(query, key, value),
              "the query, key and value should be [batch, heads, length, features], not empty, "
              "and suit each other, but their sizes are ",
              query.sizes(), ", ", key.sizes(), " and ", value.sizes());
  TORCH_CHECK(dropout_p == 0, "this kernel has no dropout");
  check_domain(Domain::Reals, query.scalar_type());
  check_alike(query, key, "key");
  check_alike(query, value, "value");
  if (!is_given(mask)) return;
  check_same_device(query, *mask, "attn_mask");
  check_is_constant(mask, "attn_mask");
  TORCH_CHECK(mask->is_floating_point() && mask->dim() > 0 &&
                  is_expandable_to(mask->sizes(), score_sizes(query, key)),
              "the mask should be real and broadcast to ", score_sizes(query, key), ", but it is ",
              mask->scalar_type(), " with sizes ", mask->sizes());
}

// Whether a kernel can use the rows of each head where they lie.
bool are_plain_rows(IntArrayRef sizes, IntArrayRef strides) {
  return (strides[3] == 1 || sizes[3] == 1) && (strides[2] >= sizes[3] || sizes[2] == 1);
}

// A result lies as `model` does, if that has plain rows. Heads that were cut from one projection
// can then be joined again with no copy.
void describe_like(const Tensor& model, Output& result) {
  const DimVector strides = model.is_non_overlapping_and_dense() ? DimVector(model.strides())
                                                                 : impl::dense_strides_like(model);
  if (!are_plain_rows(model.sizes(), strides)) return result.set(model.sizes(), model);
  result.set_strided(model.sizes(), strides, model.scalar_type(), model.device());
}

Tensor with_plain_rows(const Tensor& tensor) {
  return are_plain_rows(tensor.sizes(), tensor.strides()) ? tensor : tensor.contiguous();
}

HeadMatrices matrices_of(const Tensor& tensor) {
  return {tensor.data_ptr(), tensor.stride(0), tensor.stride(1), tensor.stride(2)};
}

// The mask is read as it is stored, and where it is broadcast its strides are 0.
AttentionMask mask_of(const std::optional<Tensor>& mask) {
  if (!is_given(mask)) return {};
  const auto stride = [&](int64_t dim) {
    return mask->dim() < -dim || mask->size(dim) == 1 ? 0 : mask->stride(dim);
  };
  return {{mask->data_ptr(), stride(-4), stride(-3), stride(-2)}, stride(-1), mask->scalar_type()};
}

// Holds the operands that the forward and backward kernels share.
struct Operands {
  AttentionProblem problem(bool is_causal, const std::optional<Tensor>& mask,
                           std::optional<double> scale, const Tensor& output,
                           const Tensor& logsumexp) const {
    return {.dtype = query.scalar_type(),
            .batch = query.size(0),
            .heads = query.size(1),
            .key_heads = key.size(1),
            .queries = query.size(2),
            .keys = key.size(2),
            .features = key.size(3),
            .scale = scale_or_default(scale, query),
            .is_causal = is_causal,
            .query = matrices_of(query),
            .key = matrices_of(key),
            .value = matrices_of(value),
            .mask = mask_of(mask),
            .output = matrices_of(output),
            .logsumexp = logsumexp.data_ptr()};
  }

  Tensor query;
  Tensor key;
  Tensor value;
};

}  // namespace

void flash_attention_out(const Tensor& query, const Tensor& key, const Tensor& value,
                         double /*dropout_p*/, bool is_causal,
                         const std::optional<Tensor>& attn_mask, std::optional<double> scale,
                         const Tensor& output, const Tensor& logsumexp) {
  const Operands operands{with_plain_rows(query), with_plain_rows(key), with_plain_rows(value)};
  attention_stub(query.device(), operands.problem(is_causal, attn_mask, scale, output, logsumexp));
}

void flash_attention_backward_out(const Tensor& grad_out, const Tensor& query, const Tensor& key,
                                  const Tensor& value, const Tensor& out, const Tensor& logsumexp,
                                  double /*dropout_p*/, bool is_causal,
                                  const std::optional<Tensor>& attn_mask,
                                  std::optional<double> scale, const Tensor& grad_query,
                                  const Tensor& grad_key, const Tensor& grad_value) {
  const Operands operands{with_plain_rows(query), with_plain_rows(key), with_plain_rows(value)};
  const Tensor grad = with_plain_rows(grad_out);
  const Tensor output = with_plain_rows(out);
  const Tensor divisors = logsumexp.contiguous();
  attention_backward_stub(
      query.device(), operands.problem(is_causal, attn_mask, scale, output, divisors),
      {matrices_of(grad), matrices_of(grad_query), matrices_of(grad_key), matrices_of(grad_value)});
}

}  // namespace at::native

namespace at::meta {

void _scaled_dot_product_flash_attention_for_cpu(const Tensor& query, const Tensor& key,
                                                 const Tensor& value, double dropout_p,
                                                 bool /*is_causal*/,
                                                 const std::optional<Tensor>& attn_mask,
                                                 std::optional<double> /*scale*/, Output& output,
                                                 Output& logsumexp) {
  check_operands(query, key, value, dropout_p, attn_mask);
  describe_like(query, output);
  logsumexp.set(query.sizes().slice(0, 3), logsumexp_dtype(query), query.device());
}

void _scaled_dot_product_flash_attention_for_cpu_backward(
    const Tensor& grad_out, const Tensor& query, const Tensor& key, const Tensor& value,
    const Tensor& out, const Tensor& logsumexp, double dropout_p, bool /*is_causal*/,
    const std::optional<Tensor>& attn_mask, std::optional<double> /*scale*/, Output& grad_query,
    Output& grad_key, Output& grad_value) {
  check_operands(query, key, value, dropout_p, attn_mask);
  check_gradient(grad_out, query, query.sizes());
  check_alike(query, out, "out");
  check_sizes(out, query.sizes(), "out");
  check_same_device(query, logsumexp, "logsumexp");
  TORCH_CHECK(logsumexp.scalar_type() == logsumexp_dtype(query), "`logsumexp` is ",
              logsumexp.scalar_type(), ", but ", logsumexp_dtype(query), " is needed");
  check_sizes(logsumexp, query.sizes().slice(0, 3), "logsumexp");
  describe_like(query, grad_query);
  describe_like(key, grad_key);
  describe_like(value, grad_value);
}

}  // namespace at::meta
