// Small layers that are a few calls of other operators.
#include <ATen/native/nn/Operands.h>

namespace at::native {
namespace {

// Cuts the channels, height and width into the five `parts`, puts those in `order`, and joins them
// into `joined`. The result is a copy, and channels-last if `self` is.
Tensor regroup_pixels(const Tensor& self, IntArrayRef parts, IntArrayRef order,
                      IntArrayRef joined) {
  DimVector cut{product_of(self.sizes().slice(0, self.sizes().size() - 3))};
  for (const int64_t part : parts) cut.push_back(part);
  const Tensor moved = self.reshape(cut).permute(order).clone(MemoryFormat::Contiguous);
  return moved.view(with_last(self.sizes(), joined)).contiguous(self.suggest_memory_format());
}

void check_image_and_factor(const Tensor& self, int64_t factor) {
  TORCH_CHECK(self.dim() >= 3, "the sizes ", self.sizes(), " lack channels, height and width");
  TORCH_CHECK(factor > 0, "the factor should be positive, but it is ", factor);
}

}  // namespace

Tensor pixel_shuffle(const Tensor& self, int64_t upscale_factor) {
  const int64_t r = upscale_factor;
  check_image_and_factor(self, r);
  const int64_t square = product_of({r, r});
  TORCH_CHECK(self.size(-3) % square == 0, self.size(-3), " channels cannot fill squares of ", r,
              " by ", r, " pixels");
  const int64_t c = self.size(-3) / square, h = self.size(-2), w = self.size(-1);
  return regroup_pixels(self, {c, r, r, h, w}, {0, 1, 4, 2, 5, 3},
                        {c, product_of({h, r}), product_of({w, r})});
}

Tensor pixel_unshuffle(const Tensor& self, int64_t downscale_factor) {
  const int64_t r = downscale_factor;
  check_image_and_factor(self, r);
  TORCH_CHECK(self.size(-2) % r == 0 && self.size(-1) % r == 0, "an image of ", self.size(-2),
              " by ", self.size(-1), " pixels cannot be cut into squares of ", r, " by ", r);
  const int64_t c = self.size(-3), h = self.size(-2) / r, w = self.size(-1) / r;
  return regroup_pixels(self, {c, h, r, w, r}, {0, 1, 3, 5, 2, 4}, {product_of({c, r, r}), h, w});
}

// This is batch_norm over a batch of one, whose channels are those of all the examples.
Tensor instance_norm(const Tensor& input, const std::optional<Tensor>& weight,
                     const std::optional<Tensor>& bias, const std::optional<Tensor>& running_mean,
                     const std::optional<Tensor>& running_var, bool use_input_stats,
                     double momentum, double eps, bool cudnn_enabled) {
  TORCH_CHECK(input.dim() >= 2, "the sizes ", input.sizes(), " have no batch and channels");
  TORCH_CHECK(use_input_stats || (is_given(running_mean) && is_given(running_var)),
              "without `use_input_stats`, the running mean and variance are needed");
  const int64_t batch = input.size(0), channels = input.size(1);
  const auto for_each_example = [&](const std::optional<Tensor>& tensor, const char* name) {
    if (!is_given(tensor)) return Tensor();
    check_sizes(*tensor, channels, name);
    return tensor->repeat(batch);
  };
  const Tensor means = for_each_example(running_mean, "running_mean");
  const Tensor variances = for_each_example(running_var, "running_var");
  const Tensor output =
      at::batch_norm(input.contiguous().flatten(0, 1).unsqueeze(0),
                     for_each_example(weight, "weight"), for_each_example(bias, "bias"), means,
                     variances, use_input_stats, momentum, eps, cudnn_enabled);
  if (use_input_stats && input.numel() > 0) {
    const NoGradGuard no_grad;
    if (means.defined()) running_mean->copy_(means.view({batch, channels}).mean(0));
    if (variances.defined()) running_var->copy_(variances.view({batch, channels}).mean(0));
  }
  return output.view(input.sizes());
}

Tensor pairwise_distance(const Tensor& x1, const Tensor& x2, double p, double eps, bool keepdim) {
  return at::norm(x1 - x2 + eps, p, -1, keepdim);
}

Tensor bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight,
                const std::optional<Tensor>& bias) {
  check_rank(weight, 3, "weight");
  TORCH_CHECK(input1.dim() > 0, "`input1` needs a dimension of features");
  check_sizes(input1, with_last(input1.sizes(), weight.size(1)), "input1");
  check_sizes(input2, with_last(input1.sizes(), weight.size(2)), "input2");
  const Tensor halfway = at::linear(input2, weight.flatten(0, 1));
  const Tensor terms = halfway.unflatten(-1, weight.sizes().slice(0, 2)) * input1.unsqueeze(-2);
  Tensor forms = terms.sum(-1, /*keepdim=*/false, terms.scalar_type());
  if (!is_given(bias)) return forms;
  check_sizes(*bias, weight.size(0), "bias");
  return forms + *bias;
}

// Gram and Schmidt's method, in Double. A second pass removes what rounding left of the first.
Tensor _orthonormal_columns(const Tensor& self) {
  check_rank(self, 2, "self");
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(self.size(0) >= self.size(1), "a matrix with sizes ", self.sizes(),
              " has too many columns for them to be orthogonal");
  const Tensor vectors = at::_to_copy(self.t(), kDouble, false, MemoryFormat::Contiguous);
  for (int64_t i = 0; i < vectors.size(0); ++i) {
    const Tensor done = vectors.narrow(0, 0, i);
    const Tensor next = vectors.select(0, i);
    for (int pass = 0; pass < 2 && i > 0; ++pass) next.sub_(done.t().mv(done.mv(next)));
    next.div_(next.norm());
  }
  return dense_as(vectors.t(), self.scalar_type());
}

}  // namespace at::native
