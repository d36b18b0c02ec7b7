#include <c10/core/CPUAllocator.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

// Serves CPU tensors for as long as it lives, and refuses once it has granted enough.
class RationedAllocator final : public Allocator {
 public:
  explicit RationedAllocator(int grants) : grants_(grants) { SetCPUAllocator(this); }
  ~RationedAllocator() override { SetCPUAllocator(GetDefaultCPUAllocator()); }

  DataPtr allocate(size_t nbytes) override {
    TORCH_CHECK_WITH(OutOfMemoryError, grants_-- > 0, "no room for ", nbytes, " bytes");
    ++live;
    const auto free = [this](void* data) {
      --live;
      ::operator delete(data);
    };
    return c10::impl::make_data_ptr(::operator new(nbytes), free, kCPU);
  }
  void copy_data(void* destination, const void* source, size_t count) const override {
    default_copy_data(destination, source, count);
  }

  int live = 0;

 private:
  int grants_;
};

TEST(DataPtr, RunsItsDeleterOnceWhereverItHasMoved) {
  int calls = 0;
  DataPtr first(nullptr, &calls, [](void* context) { ++*static_cast<int*>(context); }, kCPU);
  DataPtr second = std::move(first);
  first = DataPtr();
  EXPECT_EQ(calls, 0);
  second.clear();
  second.clear();
  EXPECT_EQ(calls, 1);
}

TEST(CPUAllocator, AlignsEverySizeTo64Bytes) {
  for (size_t bytes = 1; bytes < (1 << 22); bytes = bytes * 3 / 2 + 1) {
    const DataPtr data = GetCPUAllocator()->allocate(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(data.get()) % 64, 0) << bytes;
    std::fill_n(static_cast<char*>(data.get()), bytes, 1);
  }
}

TEST(CPUAllocator, RefusesASizeThatItsHeaderWouldOverflow) {
  EXPECT_RAISES(OutOfMemoryError, GetCPUAllocator()->allocate(SIZE_MAX), str(SIZE_MAX));
}

// Under a sanitizer there is no cache, and a request that is too large ends the program.
#ifndef C10_SANITIZED
TEST(CPUAllocator, ReusesALargeBlockAndKeepsABoundedAmount) {
  c10::impl::empty_cpu_cache();
  const void* first = GetCPUAllocator()->allocate(1 << 20).get();
  EXPECT_GE(c10::impl::cpu_cached_bytes(), 1 << 20);
  EXPECT_EQ(GetCPUAllocator()->allocate(1 << 20).get(), first);
  for (size_t megabytes = 50; megabytes < 200; megabytes += 20) {
    GetCPUAllocator()->allocate(megabytes << 20);
  }
  EXPECT_LE(c10::impl::cpu_cached_bytes(), 256 << 20);
  c10::impl::empty_cpu_cache();
  EXPECT_EQ(c10::impl::cpu_cached_bytes(), 0);
}

TEST(CPUAllocator, KeepsMoreWhileMuchIsInUseAndLetsItGoAfterwards) {
  constexpr size_t kBlock = 100 << 20;  // None of them is touched.
  std::vector<DataPtr> weights;
  std::vector<DataPtr> activations;
  c10::impl::empty_cpu_cache();
  for (auto* blocks : {&weights, &activations}) {
    for (int i = 0; i < 6; ++i) blocks->push_back(GetCPUAllocator()->allocate(kBlock));
  }
  activations.clear();
  EXPECT_GE(c10::impl::cpu_cached_bytes(), 6 * kBlock);
  // Blocks of another size take the room of those, and do not come on top of them.
  for (int i = 0; i < 3; ++i) activations.push_back(GetCPUAllocator()->allocate(2 * kBlock));
  EXPECT_LE(c10::impl::cpu_cached_bytes(), 256 << 20);
  activations.clear();
  weights.clear();
  EXPECT_LE(c10::impl::cpu_cached_bytes(), 256 << 20);
  c10::impl::empty_cpu_cache();
}

TEST(CPUAllocator, RaisesThePeakOnlyForSizesThatAreWantedAgain) {
  c10::impl::empty_cpu_cache();
  const auto step = [] {
    for (const size_t megabytes : {60, 70}) GetCPUAllocator()->allocate(megabytes << 20);
    return c10::impl::cpu_cached_bytes() >> 20;
  };
  EXPECT_LT(step(), 80);  // The first block was dropped to make room for the second.
  EXPECT_GE(step(), 130);
  c10::impl::empty_cpu_cache();
}

TEST(CPUAllocator, ReportsWhatTheSystemRefuses) {
  EXPECT_RAISES(OutOfMemoryError, empty({int64_t{1} << 60}, kByte), "empty",
                "1152921504606846976 bytes");
}
#endif

TEST(FailedAllocation, NamesTheOperatorAndTheBytes) {
  const Tensor x = counting({2, 3});
  const RationedAllocator allocator(0);
  EXPECT_RAISES(OutOfMemoryError, x + x, "add", "24 bytes");
  EXPECT_RAISES(OutOfMemoryError, x.mm(x.t()), "mm", "16 bytes");
}

TEST(FailedAllocation, LeavesATensorThatWasToGrowAsItWas) {
  const Tensor large = counting({100});
  RationedAllocator allocator(1);
  Tensor x = counting({3});
  const Warnings quiet;
  EXPECT_RAISES(OutOfMemoryError, x.resize_({100}), "resize_", "400 bytes");
  EXPECT_RAISES(OutOfMemoryError, at::neg_out(x, large), "neg", "400 bytes");
  EXPECT_VALUES(x, 0, 1, 2);
  EXPECT_EQ(x.storage().nbytes(), 12);
}

TEST(FailedAllocation, AtAnyPointOfAStepLeaksNothingAndChangesNoOperand) {
  const Tensor input = counting({4, 3});
  const Tensor weight = counting({2, 3}).requires_grad_();
  const Tensor target = tensor({0, 1, 1, 0});
  int failures = 0;
  for (bool done = false; !done && failures < 1000;) {
    RationedAllocator allocator(failures);
    try {
      autograd::grad({nll_loss(linear(input, weight).relu().log_softmax(1), target)}, {weight});
      done = true;
    } catch (const OutOfMemoryError&) {
      ++failures;
    }
    ASSERT_EQ(allocator.live, 0);
  }
  EXPECT_TRUE(failures > 5 && failures < 1000) << failures;
  EXPECT_SAME(input, counting({4, 3}));
  EXPECT_SAME(weight, counting({2, 3}));
  EXPECT_TRUE(GradMode::is_enabled());
}

TEST(Storage, LivesAsLongAsAnyViewOfIt) {
  RationedAllocator allocator(1);
  Tensor row = counting({2, 3})[1];
  EXPECT_EQ(allocator.live, 1);
  EXPECT_VALUES(row, 3, 4, 5);
  row.reset();
  EXPECT_EQ(allocator.live, 0);
}

TEST(Storage, IsFreedThoughAWeakPointerWatchesItsTensor) {
  RationedAllocator allocator(1);
  const weak_intrusive_ptr<TensorImpl, UndefinedTensorImpl> weak(empty({3}).getIntrusivePtr());
  EXPECT_EQ(allocator.live, 0);
}

TEST(Storage, GrowingKeepsTheContentsAndViewsFollow) {
  const Tensor base = counting({3});
  const Tensor tail = base.slice(0, 1);
  base.resize_({100000});
  base[2] = 7;
  EXPECT_VALUES(tail, 1, 7);
}

TEST(Storage, NeedsAnAllocatorToAllocateOrGrow) {
  EXPECT_ERROR(Storage(Storage::use_byte_size_t(), 8), "8 bytes", "allocator");
  EXPECT_ERROR(Storage(Storage::use_byte_size_t(), 0, DataPtr(), nullptr, true), "allocator");
  EXPECT_ERROR(Storage().nbytes(), "no storage");
}

TEST(TensorImpl, KnowsWhenItIsContiguousOrDense) {
  const Tensor x = counting({4, 6});
  const auto kind = [](const Tensor& t) {
    return str(t.is_contiguous(), t.is_non_overlapping_and_dense());
  };
  EXPECT_EQ(kind(x), "11");
  EXPECT_EQ(kind(x.t()), "01");
  EXPECT_EQ(kind(x.slice(1, 0, 3)), "00");
  EXPECT_EQ(kind(x[0].expand({2, 6})), "00");
  EXPECT_EQ(kind(x.as_strided({1, 6}, {99, 1})), "11");
  EXPECT_EQ(kind(x.as_strided({0, 6}, {1, 5})), "11");
}

TEST(TensorImpl, HoldsMoreDimensionsThanFitInline) {
  const Tensor x = counting({2, 1, 2, 1, 2, 1, 2, 3});
  x.transpose_(0, 7);
  EXPECT_PRINTS(x.sizes(), "[3, 1, 2, 1, 2, 1, 2, 2]");
  EXPECT_PRINTS(x.strides(), "[1, 24, 12, 12, 6, 6, 3, 24]");
  EXPECT_ERROR(at::empty(std::vector<int64_t>(65, 1)), "empty", "64", "65");
}

TEST(TensorImpl, ViewSharesVersionCounterWithBase) {
  const Tensor base = zeros({2, 2});
  const Tensor detached = base.detach();
  const Tensor unwatched = base.data();
  const int64_t before = base._version();
  base[0].add_(1);
  EXPECT_EQ(base._version(), before + 1);
  EXPECT_EQ(detached._version(), before + 1);
  unwatched.add_(1);
  EXPECT_EQ(base._version(), before + 1);
}

TEST(UndefinedTensor, IsOneUncountedObjectWithNoKeys) {
  const Tensor undefined;
  EXPECT_EQ(undefined.unsafeGetTensorImpl(), UndefinedTensorImpl::singleton());
  EXPECT_TRUE(undefined.key_set().empty() && !undefined.has_storage());
  EXPECT_EQ(undefined.use_count(), 0);
  EXPECT_FALSE(undefined.defined() || undefined.requires_grad() || undefined.grad().defined());
}

}  // namespace
}  // namespace torch::test
