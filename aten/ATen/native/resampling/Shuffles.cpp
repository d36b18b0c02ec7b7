// The shuffles, which move elements among channels and pixels and compute nothing. Each cuts some
// dimensions in two, permutes, and copies, so its gradient is the opposite shuffle.
//
// In PyTorch: ATen/native/PixelShuffle.h and ChanelShuffle.cpp.
#include <ATen/native/Operands.h>
#include <ATen/ops/resampling.h>
#include <ATen/ops/resampling_native.h>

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

// [c * r * r, h, w] to [c, h * r, w * r].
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

// The channels, as a matrix with a row for each group, are transposed.
Tensor channel_shuffle(const Tensor& self, int64_t groups) {
  TORCH_CHECK(self.dim() >= 3,
              "the input should have a batch, channels and at least one more "
              "dimension, but its sizes are ",
              self.sizes());
  TORCH_CHECK(groups > 0 && self.size(1) % groups == 0, self.size(1), " channels do not make ",
              groups, " equal groups");
  const int64_t each = self.size(1) / groups;
  Tensor result =
      detail::empty(self.sizes(), self.scalar_type(), self.device(), self.suggest_memory_format());
  result.unflatten(1, {each, groups}).copy_(self.unflatten(1, {groups, each}).transpose(1, 2));
  return result;
}

Tensor native_channel_shuffle(const Tensor& self, int64_t groups) {
  return at::channel_shuffle(self, groups);
}

}  // namespace at::native
