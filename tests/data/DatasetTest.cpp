// Samplers, transforms and gathering. The seeded values were recorded from PyTorch 2.14.
#include <glass/Subset.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

using namespace data::samplers;
using data::Example;
using data::TensorExample;
using data::datasets::TensorDataset;
using data::transforms::Normalize;
using data::transforms::Stack;
using Numbers = std::vector<size_t>;

Numbers rest_of(Sampler<>&& sampler) {
  Numbers all;
  while (const auto part = sampler.next(3)) all.insert(all.end(), part->begin(), part->end());
  return all;
}

TEST(Sampler, RandomOneTakesANarrowDtypeAndANewSize) {
  manual_seed(0);
  EXPECT_EQ(rest_of(RandomSampler(7, kInt32)), (Numbers{4, 0, 5, 3, 2, 6, 1}));
  RandomSampler sampler(7);
  sampler.reset(1);
  EXPECT_EQ(rest_of(std::move(sampler)), Numbers{0});
}

TEST(Sampler, DistributedOnesShareOutEqualRuns) {
  EXPECT_EQ(rest_of(DistributedSequentialSampler(10, 3, 2)), (Numbers{8, 9, 0, 1}));
  EXPECT_EQ(rest_of(DistributedSequentialSampler(10, 3, 2, false)), (Numbers{6, 7, 8}));
  Numbers all;
  for (size_t rank = 0; rank < 3; ++rank) {
    DistributedRandomSampler sampler(10, 3, rank);
    sampler.set_epoch(2);
    sampler.reset();
    const Numbers run = rest_of(std::move(sampler));
    EXPECT_NE(run, rest_of(DistributedRandomSampler(10, 3, rank)));
    all.insert(all.end(), run.begin(), run.end());
  }
  std::sort(all.begin(), all.end());
  EXPECT_EQ(all, (Numbers{0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9}));
  EXPECT_EQ(rest_of(DistributedRandomSampler(0, 2, 1)), Numbers{});
  EXPECT_ERROR(DistributedRandomSampler(10, 3, 3), "no rank 3");
}

void expect_resumes(Sampler<>&& saved, Sampler<>&& fresh) {
  saved.next(2);
  std::stringstream file;
  torch::save(saved, file);
  torch::load(fresh, file);
  EXPECT_EQ(rest_of(std::move(fresh)), rest_of(std::move(saved)));
}

TEST(Sampler, SequentialOneTakesAPlaceBeyondItsSize) {
  SequentialSampler begun(5), resumed(0);
  begun.next(2);
  std::stringstream file;
  torch::save(begun, file);
  torch::load(resumed, file);
  EXPECT_EQ(resumed.index(), 2);
  EXPECT_FALSE(resumed.next(1));
}

TEST(Sampler, ResumesWhereItWasSaved) {
  expect_resumes(SequentialSampler(9), SequentialSampler(9));
  expect_resumes(RandomSampler(9), RandomSampler(2));
  expect_resumes(DistributedSequentialSampler(9, 2, 1), DistributedSequentialSampler(9, 2, 1));
  DistributedRandomSampler later(9, 2, 1);
  later.set_epoch(5);
  later.reset();
  expect_resumes(std::move(later), DistributedRandomSampler(9, 2, 1));
  EXPECT_ERROR(expect_resumes(DistributedRandomSampler(9, 2, 0), DistributedRandomSampler(9, 2, 1)),
               "'sample_index_' is 2", "5 to 10");
}

TEST(Gather, GivesWhatStackingTheItemsGives) {
  const Tensor images = counting({6, 2, 3, 4});
  for (const Tensor& tensor :
       {images, images.contiguous(MemoryFormat::ChannelsLast), images.view({24, 6}).t(),
        images.narrow(1, 0, 0), images.clone().requires_grad_(), counting({6}, kByte)}) {
    TensorDataset set(tensor);
    const Tensor stacked = Stack<TensorExample>().apply_batch(set.get_batch({4, 0, 4}));
    const Tensor batch = set.map(Stack<TensorExample>()).get_batch({4, 0, 4});
    EXPECT_SAME(batch, stacked);
    EXPECT_EQ(batch.strides(), stacked.strides());
    if (tensor.requires_grad()) {
      EXPECT_EQ(batch.grad_fn()->name(), "StackBackward0");
    }
  }
  EXPECT_RAISES(IndexError, TensorDataset(images).map(Stack<TensorExample>()).get_batch({6}), "6");
}

TEST(Gather, ReadsRowsThatLieFarApart) {
  const Tensor rows = arange(3000 * 1000, kInt).view({3000, 1000});
  const Tensor picks = randint(3000, {150}, kLong);
  picks.narrow(0, 0, 2).copy_(tensor({2999, 0}));
  for (const int threads : {1, 3}) {
    const ThreadCount count(threads);
    for (const int64_t width : {1000, 40}) {
      const Tensor expected = picks.view({-1, 1}) * 1000 + arange(7, width, kLong);
      EXPECT_TRUE(equal(rows.slice(1, 7, width).index_select(0, picks), expected.to(kInt)));
      EXPECT_TRUE(equal(rows.slice(1, 0, width).index({picks}).slice(1, 7), expected.to(kInt)));
    }
  }
}

TEST(Gather, IsOneCallEvenThroughASubset) {
  auto set = glass::Subset(TensorDataset(counting({6})), {5, 3, 1}).map(Stack<TensorExample>());
  const glass::Trace trace;
  EXPECT_VALUES(set.get_batch({2, 0}).data, 1, 5);
  EXPECT_HOLDS(trace.text(), "aten::index_select");
  EXPECT_EQ(trace.text().find("aten::stack"), std::string::npos);
  EXPECT_RAISES(IndexError, set.get_batch({3}), "no item 3 among 3");
}

TEST(Gather, NeverSkipsASubclasssGet) {
  struct Negated : TensorDataset {
    using TensorDataset::TensorDataset;
    TensorExample get(size_t index) override { return -TensorDataset::get(index).data; }
  };
  auto set = data::datasets::map(Negated(counting({3})), Stack<TensorExample>());
  EXPECT_VALUES(set.get_batch({2, 1}).data, -2, -1);
}

TEST(Transform, ChainsFromItemsToAStackedBatch) {
  using namespace data::transforms;
  auto set = TensorDataset(counting({3, 2, 1, 1}))
                 .map(Lambda<TensorExample, Example<>>(
                     [](TensorExample item) { return Example<>(item, item.data.sum()); }))
                 .map(TensorLambda<>([](const Tensor& input) { return input + 1; }))
                 .map(Normalize<>({1, 2}, {1, 4}))
                 .map(Stack<>());
  const Example<> batch = set.get_batch({2, 0});
  EXPECT_VALUES(batch.data, 4, 1, 0, 0);
  EXPECT_VALUES(batch.target, 9, 1);
  EXPECT_EQ(set.size(), 3);
}

TEST(Subset, RandomSplitGivesPythonsParts) {
  const TensorDataset set(counting({11}));
  manual_seed(0);
  auto parts = glass::random_split(set, {4, 3, 4});
  EXPECT_EQ(parts[0].indices(), (Numbers{10, 0, 4, 3}));
  EXPECT_VALUES(parts[2].get(1).data, 9);
  EXPECT_RAISES(ValueError, glass::random_split(set, {SIZE_MAX, 12}), "11 items");
}

}  // namespace
}  // namespace torch::test
