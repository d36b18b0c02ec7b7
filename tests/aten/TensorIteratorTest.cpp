#include <ATen/MemoryOverlap.h>
#include <ATen/TensorIterator.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

TensorIterator binary(const Tensor& a, const Tensor& b) {
  return TensorIterator::binary_op(Tensor(), a, b);
}

// Adds the inputs, which are of Float, to the output.
void accumulate(const TensorIterator& iter, int64_t grain = 1) {
  iter.for_each(
      [&](char** data, const int64_t* strides, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
          for (int k = 1; k < iter.ntensors(); ++k) {
            *reinterpret_cast<float*>(data[0] + i * strides[0]) +=
                *reinterpret_cast<float*>(data[k] + i * strides[k]);
          }
        }
      },
      grain);
}

TEST(TensorIterator, MergesDimensionsThatLieEndToEnd) {
  const Tensor x = counting({2, 3, 4});
  EXPECT_PRINTS(binary(x, x).shape(), "[24]");
  EXPECT_TRUE(binary(x, x).is_contiguous());
  EXPECT_PRINTS(binary(x, x[0]).shape(), "[12, 2]");
  EXPECT_PRINTS(binary(x, x.slice(2, 0, 1)).shape(), "[4, 6]");
}

TEST(TensorIterator, BroadcastOperandHasAStrideOfZero) {
  const TensorIterator iter = binary(counting({3, 1}), counting({4}));
  EXPECT_PRINTS(iter.output().sizes(), "[3, 4]");
  EXPECT_PRINTS(iter.strides(1), "[0, 4]");
  EXPECT_PRINTS(iter.strides(2), "[4, 0]");
}

TEST(TensorIterator, WalksInMemoryOrderAndTheOutputFollows) {
  const Tensor turned = counting({2, 3, 4}).permute({2, 0, 1});
  const TensorIterator iter = binary(turned, turned);
  EXPECT_PRINTS(iter.shape(), "[24]");
  EXPECT_EQ(iter.output().strides(), turned.strides());
  EXPECT_TRUE(binary(turned.contiguous(), turned).output().is_contiguous());
}

TEST(TensorIterator, PromotesOnlyWhenAsked) {
  const Tensor ints = counting({2}, kInt);
  const TensorIterator iter = binary(ints, counting({2}, kDouble));
  EXPECT_TRUE(iter.dtype(0) == kDouble && iter.dtype(1) == kDouble);
  TensorIteratorConfig config;
  config.add_output(Tensor()).add_input(ints).add_input(counting({2}, kByte));
  EXPECT_ERROR(config.build(), "Int", "Byte");
  config.promote_inputs_to_common_dtype(true).promote_integer_inputs_to_float(true);
  EXPECT_EQ(config.build().common_dtype(), kFloat);
}

TEST(TensorIterator, ThreadsVisitEachElementOnce) {
  const ThreadCount threads(3);
  const Tensor out = zeros({5, 14}).slice(1, 0, 14, 2);
  const Tensor turned = counting({7, 5}).t();
  accumulate(TensorIterator::binary_op(out, turned, counting({7})));
  Values expected;
  for (int i = 0; i < 35; ++i) expected.push_back(i % 7 * 6 + (i - i % 7) / 7.0);
  EXPECT_SAME(values_of(out), expected);
}

TEST(TensorIterator, EmptyLoopNeverRunsAndZeroDimOneRunsOnce) {
  int64_t steps = 0;
  const auto count = [&](char**, const int64_t*, int64_t length) { steps += 100 + length; };
  binary(ones({3, 0}), ones({1})).for_each(count);
  binary(ones({}), ones({})).for_each(count);
  EXPECT_EQ(steps, 101);
}

TEST(TensorIterator, ReductionFoldsIntoDimensionsOfSizeOne) {
  const Tensor totals = zeros({1, 3, 1});
  accumulate(TensorIterator::reduce_op(totals, counting({2, 3, 2})));
  EXPECT_VALUES(totals, 14, 22, 30);
  EXPECT_ERROR(TensorIterator::reduce_op(zeros({2}), ones({3})), "[2]", "[3]");
}

TEST(TensorIterator, ResizesAnOutputAndWarnsUnlessItWasEmpty) {
  Warnings warnings;
  Tensor out = empty({0});
  EXPECT_VALUES(at::neg_out(out, ones({2})), -1, -1);
  EXPECT_TRUE(warnings.texts.empty());
  EXPECT_VALUES(at::neg_out(out, ones({3})), -1, -1, -1);
  ASSERT_EQ(warnings.texts.size(), 1);
  EXPECT_HOLDS(warnings.texts[0], "[2]", "[3]");
}

TEST(TensorIterator, MisuseIsRefused) {
  const Tensor x = ones({2});
  EXPECT_ERROR(TensorIteratorConfig().add_input(x).add_output(x), "outputs before");
  EXPECT_ERROR(TensorIteratorConfig().add_input(Tensor()), "undefined");
  EXPECT_ERROR(TensorIteratorConfig().build(), "operand");
  EXPECT_ERROR(accumulate(binary(x.meta(), x.meta())), "meta");
}

TEST(Overlap, SameOrDisjointElementsMayBeWritten) {
  const Tensor x = counting({4});
  EXPECT_VALUES(x.add_(x), 0, 2, 4, 6);
  x.slice(0, 0, 2).add_(x.slice(0, 2));
  EXPECT_VALUES(x, 4, 8, 4, 6);
  x.slice(0, 0, 4, 2).copy_(x.slice(0, 1, 4, 2));
  EXPECT_VALUES(x, 8, 8, 6, 6);
}

TEST(Overlap, IsMeasuredInBytes) {
  const Tensor x = counting({4});
  const Tensor bytes = x.view(kByte);
  EXPECT_ERROR(assert_no_overlap(x[1], bytes[7]), "overlaps");
  EXPECT_NO_THROW(assert_no_overlap(x[1], bytes[8]));
  EXPECT_ERROR(assert_no_overlap(x, x), "overlaps");
}

}  // namespace
}  // namespace torch::test
