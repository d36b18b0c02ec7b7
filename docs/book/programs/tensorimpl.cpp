// The programs of the chapter "TensorImpl, strides and views".
#include "book.h"

namespace {

void describe(const char* name, const torch::Tensor& t) {
  print(name, " sizes", t.sizes(), " strides", t.strides(), " offset", t.storage_offset(),
        t.is_contiguous() ? " contiguous" : "");
}

void views() {
  // [views]
  const torch::Tensor x = torch::arange(6).view({2, 3});
  const torch::Tensor flipped = x.t();
  const torch::Tensor column = x.select(1, 2);  // x[:, 2]

  describe("x      ", x);
  describe("flipped", flipped);
  describe("column ", column);

  column.fill_(-1);
  print(flipped);
  // [views]
}

void by_hand() {
  // [by_hand]
  const torch::Tensor flipped = torch::arange(6).view({2, 3}).t();
  const auto* storage = static_cast<const int64_t*>(flipped.storage().data());

  const int64_t at = flipped.storage_offset() + 2 * flipped.stride(0) + 1 * flipped.stride(1);
  print("by hand:", storage[at], " by indexing:", flipped[2][1].item<int64_t>());
  // [by_hand]
}

void expand() {
  // [expand]
  const torch::Tensor wide = torch::arange(3).expand({1000000, 3});
  describe("wide", wide);
  print(wide.numel(), "elements in", wide.storage().nbytes(), "bytes");
  // [expand]
}

void refused() {
  // [refused]
  const torch::Tensor x = torch::arange(6).view({2, 3});
  const torch::Tensor flipped = x.t();
  print_error([&] { return flipped.view({6}); });

  print("reshape of x shares its memory:      ", x.reshape({6}).is_alias_of(x));
  print("reshape of flipped shares its memory:", flipped.reshape({6}).is_alias_of(x));
  print(flipped.reshape({6}));
  // [refused]
}

void slices() {
  // [slices]
  using namespace torch::indexing;
  const torch::Tensor x = torch::zeros({4, 5, 6});
  const torch::Tensor y = x.index({Slice(1, None), 2, Slice(None, None, 2)});  // x[1:, 2, ::2]
  // [slices]
  describe("y", y);
}

void gaps() {
  // [gaps]
  const torch::Tensor x = torch::zeros({4, 6});
  const torch::Tensor even = x.slice(1, 0, 6, 2);  // x[:, ::2]
  const torch::Tensor left = x.slice(1, 0, 3);     // x[:, :3]
  // [gaps]
  describe("even", even);
  describe("left", left);
  describe("even.view(12)", even.view({12}));
  print_error([&] { return left.view({12}); });
}

void windows() {
  // [windows]
  print(torch::arange(5).as_strided({3, 3}, {1, 1}));
  // [windows]
}

}  // namespace

int main() {
  return run_parts({{"views", views},
                    {"by_hand", by_hand},
                    {"expand", expand},
                    {"refused", refused},
                    {"slices", slices},
                    {"gaps", gaps},
                    {"windows", windows}});
}
