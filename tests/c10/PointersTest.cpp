#include <tests/support/Support.h>

namespace torch::test {
namespace {

struct Log {
  int released = 0;
  int destroyed = 0;
};

struct Thing : intrusive_ptr_target {
  explicit Thing(Log& own) : log(own) {}
  Thing(const Thing&) = default;
  ~Thing() override { ++log.destroyed; }
  void release_resources() override { ++log.released; }
  Log& log;
};

struct Special : Thing {
  using Thing::Thing;
};

TEST(IntrusivePtr, LastOwnerDestroysTheObject) {
  Log log;
  auto first = make_intrusive<Thing>(log);
  auto second = first;
  EXPECT_EQ(first.use_count(), 2);
  first.reset();
  EXPECT_TRUE(first == nullptr && second.unique());
  EXPECT_EQ(log.destroyed, 0);
  second = nullptr;
  EXPECT_EQ(log.destroyed, 1);
}

TEST(IntrusivePtr, MovingAndSelfAssignmentKeepTheCount) {
  Log log;
  auto first = make_intrusive<Thing>(log);
  auto second = std::move(first);
  const auto& same = second;
  second = same;
  EXPECT_EQ(second.use_count(), 1);
  EXPECT_EQ(log.destroyed, 0);
}

TEST(IntrusivePtr, RawPointerBecomesAnOwnerAgain) {
  Log log;
  Thing* raw = make_intrusive<Thing>(log).release();
  EXPECT_EQ(intrusive_ptr<Thing>::reclaim_copy(raw).use_count(), 2);
  EXPECT_EQ(log.destroyed, 0);
  EXPECT_EQ(intrusive_ptr<Thing>::reclaim(raw).use_count(), 1);
  EXPECT_EQ(log.destroyed, 1);
}

TEST(IntrusivePtr, CopyOfTheObjectHasItsOwnCount) {
  Log log;
  const auto original = make_intrusive<Thing>(log);
  const std::vector owners(3, original);
  EXPECT_EQ(make_intrusive<Thing>(*original).use_count(), 1);
  EXPECT_EQ(original.use_count(), 4);
}

TEST(IntrusivePtr, CastsShareOwnership) {
  Log log;
  const intrusive_ptr<Thing> special = make_intrusive<Special>(log);
  EXPECT_EQ(dynamic_intrusive_pointer_cast<Special>(special).use_count(), 2);
  EXPECT_EQ(static_intrusive_pointer_cast<Special>(special).get(), special.get());
  EXPECT_FALSE(dynamic_intrusive_pointer_cast<Special>(make_intrusive<Thing>(log)));
  EXPECT_TRUE(special.unique());
}

TEST(WeakIntrusivePtr, KeepsTheBytesButNotTheResources) {
  Log log;
  auto owner = make_intrusive<Thing>(log);
  weak_intrusive_ptr<Thing> weak(owner);
  EXPECT_EQ(weak.lock().get(), owner.get());
  owner.reset();
  EXPECT_TRUE(weak.expired() && !weak.lock());
  EXPECT_EQ(log.released, 1);
  EXPECT_EQ(log.destroyed, 0);
  weak.reset();
  EXPECT_EQ(log.destroyed, 1);
}

TEST(WeakIntrusivePtr, LockingMayRaceWithTheLastOwner) {
  Log log;
  for (int round = 0; round < 50; ++round) {
    auto owner = make_intrusive<Thing>(log);
    const weak_intrusive_ptr<Thing> weak(owner);
    on_threads(3, [&](int thread) {
      for (int i = 0; i < 500; ++i) weak.lock();
      if (thread == 0) owner.reset();
    });
  }
  EXPECT_EQ(log.released, 50);
  EXPECT_EQ(log.destroyed, 50);
}

TEST(MaybeOwned, BorrowsAContiguousTensorAndOwnsACopyOfAnother) {
  const Tensor matrix = counting({2, 2});
  const MaybeOwned<Tensor> borrowed = matrix.expect_contiguous();
  EXPECT_TRUE(borrowed->is_same(matrix));
  EXPECT_EQ(matrix.use_count(), 1);

  const Tensor turned = matrix.t();
  const MaybeOwned<Tensor> owned = turned.expect_contiguous();
  EXPECT_TRUE(!owned.unsafeIsBorrowed() && owned->is_contiguous());
  EXPECT_VALUES(*owned, 0, 2, 1, 3);
}

TEST(ArrayRef, BorrowsSlicesAndCompares) {
  const std::vector<int64_t> numbers{4, 5, 6};
  const IntArrayRef list = numbers;
  EXPECT_EQ(list.data(), numbers.data());
  EXPECT_PRINTS(list.slice(1), "[5, 6]");
  EXPECT_PRINTS(list.slice(3), "[]");
  EXPECT_TRUE(list == IntArrayRef({4, 5, 6}) && list != list.slice(0, 2));
}

TEST(ArrayRef, RefusesToReachOutside) {
  const std::vector<int64_t> numbers{4, 5, 6};
  EXPECT_ERROR(IntArrayRef(numbers).at(3), "3 elements", "index 3");
  EXPECT_ERROR(IntArrayRef(numbers).slice(2, SIZE_MAX), "from index 2");
  EXPECT_ERROR(IntArrayRef(numbers).slice(4), "from index 4");
  EXPECT_ERROR(IntArrayRef().back(), "0 elements");
}

TEST(Irange, CountsUpToTheBoundAndIsEmptyBelowIt) {
  Values seen;
  for (const int i : irange(3)) seen.push_back(i);
  for (const int i : irange(-2, 0)) seen.push_back(i);
  for (const int i : irange(5, 2)) seen.push_back(i);
  for (const int i : irange(-1)) seen.push_back(i);
  EXPECT_SAME(seen, {0, 1, 2, -2, -1});
}

TEST(SmallVector, BehavesAsAVectorInsideAndOutsideItsRoom) {
  SmallVector<std::string, 3> small;
  Strings model;
  uint32_t state = 1;
  for (int step = 0; step < 2000; ++step) {
    state = state * 1664525 + 1013904223;
    const auto place = static_cast<ptrdiff_t>((state >> 8) % (model.size() + 1));
    const std::string text(40, static_cast<char>('a' + step % 26));
    const uint32_t action = (state >> 24) % 6;
    if (action == 0) {
      small.resize(place);
      model.resize(place);
    } else if (action == 1 && place > 0) {
      small.erase(small.begin() + place - 1);
      model.erase(model.begin() + place - 1);
    } else if (action == 2 && place > 0) {
      small.push_back(small[place - 1]);  // The argument lives in the memory that growing frees.
      model.push_back(model[place - 1]);
    } else if (action == 3) {
      auto copy = small;
      small = std::move(copy);
    } else {
      small.insert(small.begin() + place, text);
      model.insert(model.begin() + place, text);
    }
    ASSERT_TRUE(Strings(small.begin(), small.end()) == model) << "at step " << step;
  }
}

}  // namespace
}  // namespace torch::test
