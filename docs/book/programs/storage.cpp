// The programs of the chapter "Storage and allocators".
#include <c10/core/CPUAllocator.h>

#include <array>
#include <new>

#include "book.h"

namespace {

void keeps_alive() {
  // [keeps_alive]
  torch::Tensor big = torch::zeros({1000, 1000});
  torch::Tensor one = big[0][0];
  print("owners:", one.storage().use_count());

  big.reset();
  print("owners:", one.storage().use_count(), " bytes:", one.storage().nbytes());
  one = one.clone();
  print("owners:", one.storage().use_count(), " bytes:", one.storage().nbytes());
  // [keeps_alive]
}

void untyped() {
  // [untyped]
  const torch::Tensor real = torch::ones({1});
  const torch::Tensor bits = real.view(torch::kInt);
  bits.add_(1 << 23);  // One more in a float's exponent.
  print(real, bits.is_alias_of(real));
  // [untyped]
}

void blob() {
  // [blob]
  std::array<float, 4> mine = {1, 2, 3, 4};
  torch::Tensor x = torch::from_blob(mine.data(), {2, 2}, [](void*) { print("deleter runs"); });
  torch::Tensor row = x[1];

  row.mul_(10);
  print("mine[3] is", mine[3]);
  x.reset();
  print("x is gone");
  row.reset();
  // [blob]
}

// [loud]
struct LoudAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t nbytes) override {
    print("  allocate", nbytes);
    void* bytes = ::operator new(nbytes);
    return {bytes, /*context=*/bytes, release, torch::kCPU};
  }
  void copy_data(void* to, const void* from, size_t count) const override {
    default_copy_data(to, from, count);
  }
  static void release(void* context) {
    print("  release");
    ::operator delete(context);
  }
};
// [loud]

void listen() {
  // [listen]
  static LoudAllocator loud;
  c10::Allocator* usual = c10::GetCPUAllocator();
  c10::SetCPUAllocator(&loud);

  print("ones");
  torch::Tensor x = torch::ones({10, 10});
  print("views, and a write in place");
  x.t()[3].neg_();
  print("exp, then sin");
  x = x.exp().sin();

  c10::SetCPUAllocator(usual);
  print("the usual allocator is back");
  x.reset();
  // [listen]
}

void grow() {
  // [grow]
  const torch::Tensor x = torch::arange(4);
  const torch::Tensor tail = x.slice(0, 2);
  const void* before = tail.data_ptr();

  x.resize_({1000});
  print(tail, " moved:", tail.data_ptr() != before, " bytes:", tail.storage().nbytes());
  // [grow]
}

void shrink() {
  // [shrink]
  const torch::Tensor x = torch::zeros({1000});
  x.resize_({1});
  print(x.storage().nbytes(), x.contiguous().storage().nbytes(), x.clone().storage().nbytes());
  // [shrink]
}

void strangers() {
  // [strangers]
  std::array<float, 4> mine = {};
  const torch::Tensor a = torch::from_blob(mine.data(), {4});
  const torch::Tensor b = torch::from_blob(mine.data(), {4});
  a.fill_(7);
  // [strangers]
  print(b, " is_alias_of:", b.is_alias_of(a), " versions:", a._version(), b._version());
}

}  // namespace

int main() {
  return run_parts({{"keeps_alive", keeps_alive},
                    {"untyped", untyped},
                    {"blob", blob},
                    {"listen", listen},
                    {"grow", grow},
                    {"shrink", shrink},
                    {"strangers", strangers}});
}
