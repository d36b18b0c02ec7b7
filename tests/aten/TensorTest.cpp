#include <tests/support/Support.h>

namespace torch::test {
namespace {

using indexing::Ellipsis;
using indexing::None;
using indexing::Slice;

TEST(Tensor, CopyingTheHandleSharesAndCloningDoesNot) {
  const Tensor x = counting({2});
  const std::vector<Tensor> others{x, x.clone()};
  x.add_(1);
  EXPECT_VALUES(others[0], 1, 2);
  EXPECT_VALUES(others[1], 0, 1);
}

TEST(Tensor, AssigningToATemporaryWritesElements) {
  const Tensor x = zeros({2, 2});
  x[0] = 5;
  x[-1] = counting({2});
  EXPECT_VALUES(x, 5, 5, 0, 1);
}

TEST(Tensor, AccessorFollowsTheStrides) {
  const Tensor turned = counting({2, 3}).t();
  const auto cells = turned.accessor<float, 2>();
  cells[2][0] += 10;
  EXPECT_VALUES(turned, 0, 3, 1, 4, 12, 5);
  EXPECT_ERROR((turned.accessor<float, 1>()), "accessor", "[3, 2]");
  EXPECT_ERROR((turned.accessor<double, 2>()), "Float", "Double");
}

TEST(Tensor, NumbersAndZeroDimTensorsYieldInPromotion) {
  const Tensor bytes = ones({2}, kByte);
  EXPECT_EQ((bytes + 1).scalar_type(), kByte);
  EXPECT_EQ((bytes + 0.5).scalar_type(), kFloat);
  EXPECT_EQ((bytes + tensor(1)).scalar_type(), kByte);
  EXPECT_EQ((bytes + tensor({1})).scalar_type(), kLong);
  EXPECT_EQ((bytes + ones({}, kDouble)).scalar_type(), kDouble);
  EXPECT_EQ((ones({2}, kHalf) + ones({}, kDouble)).scalar_type(), kHalf);
  EXPECT_EQ((bytes / bytes).scalar_type(), kFloat);
}

TEST(Tensor, RangeTakesOneTwoOrThreeNumbers) {
  EXPECT_VALUES(cat({arange(2), arange(5, 7), arange(9, 3, -3)}), 0, 1, 5, 6, 9, 6);
}

TEST(Tensor, MetaHasShapesAndNoElements) {
  const Tensor huge = empty({1 << 20, 1 << 20}, kMeta);
  const Tensor result = (huge.mm(huge) + 1).sum(1);
  EXPECT_PRINTS(result.sizes(), "[1048576]");
  EXPECT_EQ(result.data_ptr(), nullptr);
  EXPECT_ERROR(result[0].item(), "item", "meta");
  EXPECT_RAISES(NotImplementedError, result.cpu(), "to", "meta");
}

TEST(TensorLiteral, TakesItsSizesFromTheBracesAndItsDtypeFromTheNumbers) {
  EXPECT_SAME(tensor({{0, 1, 2}, {3, 4, 5}}), counting({2, 3}, kLong));
  EXPECT_SAME(tensor({0.0, 1.0}), counting({2}, kFloat));
  EXPECT_SAME(tensor({false, true}), counting({2}, kBool));
  EXPECT_SAME(tensor({0, 1}, kHalf), counting({2}, kHalf));
  EXPECT_SAME(tensor(0), counting({}, kLong));
  EXPECT_SAME(tensor(std::vector<float>()), counting({0}));
}

TEST(TensorLiteral, RefusesRaggedRowsAndNumbersOutOfRange) {
  EXPECT_ERROR(tensor({{1, 2}, {3}}), "tensor", "ragged", "[2]", "[1]");
  EXPECT_ERROR(tensor({1, 300}, kChar), "tensor", "300", "Char");
}

TEST(FromBlob, SharesTheMemoryUntilTheLastViewGoes) {
  float cells[] = {1, 2, 3, 4, 5, 6};
  int deleted = 0;
  Tensor column = torch::from_blob(cells, {3, 2}, {1, 3}, [&](void*) { ++deleted; }).select(1, 1);
  column.neg_();
  EXPECT_EQ(cells[5], -6);
  EXPECT_EQ(deleted, 0);
  column.reset();
  EXPECT_EQ(deleted, 1);
}

TEST(FromBlob, CannotGrowOrBeReadPastItsEnd) {
  float cells[] = {1, 2};
  const Tensor x = torch::from_blob(cells, {2});
  EXPECT_ERROR(x.resize_({3}), "resize_", "8 bytes", "12");
  EXPECT_ERROR(x.as_strided({3}, {1}), "as_strided", "12 bytes");
  EXPECT_VALUES(x, 1, 2);
}

TEST(FromBlob, RefusalLeavesTheMemoryWithTheCaller) {
  int32_t cells[] = {1, 2};
  int deleted = 0;
  const auto deleter = [&](void*) { ++deleted; };
  EXPECT_ERROR(torch::from_blob(nullptr, {2}, deleter), "from_blob", "null");
  EXPECT_ERROR(torch::from_blob(cells, {-2}, deleter), "from_blob", "[-2]");
  EXPECT_ERROR(torch::from_blob(cells, {2}, {-1}, deleter), "from_blob", "[-1]");
  EXPECT_ERROR(torch::from_blob(reinterpret_cast<char*>(cells) + 1, {1}, deleter), "aligned");
  EXPECT_ERROR(torch::from_blob(cells, {2}, deleter, dtype(kInt).requires_grad(true)), "from_blob",
               "Int");
  EXPECT_EQ(deleted, 0);
}

TEST(Indexing, IntegersAndSlicesGiveViews) {
  const Tensor x = counting({2, 3, 4});
  const Tensor part = x.index({-1, Slice(None, None, 2), None, Slice(1, -1)});
  EXPECT_PRINTS(part.sizes(), "[2, 1, 2]");
  EXPECT_VALUES(part, 13, 14, 21, 22);
  EXPECT_TRUE(part.is_alias_of(x));
  EXPECT_VALUES(x.index({Ellipsis, 3}), 3, 7, 11, 15, 19, 23);
  EXPECT_PRINTS(x.index({"...", Slice(9, 99)}).sizes(), "[2, 3, 0]");
}

TEST(Indexing, TensorsAndMasksGiveCopies) {
  const Tensor x = counting({2, 3});
  EXPECT_VALUES(x.index({Slice(), tensor({-1, 0, 0})}), 2, 0, 0, 5, 3, 3);
  EXPECT_VALUES(x.index({tensor({0, 1}), tensor({2, 1})}), 2, 4);
  EXPECT_VALUES(x.index({x > 3}), 4, 5);
  EXPECT_FALSE(x.index({tensor({0})}).is_alias_of(x));
  EXPECT_PRINTS(x.index({false}).sizes(), "[0, 2, 3]");
}

TEST(Indexing, SeparatedTensorIndicesMoveToTheFront) {
  const Tensor x = counting({2, 3, 4, 5});
  const Tensor picks = zeros({7}, kLong);
  EXPECT_PRINTS(x.index({Slice(), picks, picks}).sizes(), "[2, 7, 5]");
  EXPECT_PRINTS(x.index({Slice(), picks, Slice(), picks}).sizes(), "[7, 2, 4]");
}

TEST(Indexing, PuttingBroadcastsAndCanAccumulate) {
  const Tensor x = zeros({2, 3});
  x.index_put_({Slice(), Slice(1)}, tensor({1.0, 2.0}));
  x.index_put_({x == 0}, -1);
  EXPECT_VALUES(x, -1, 1, 2, -1, 1, 2);
  x.index_put_(List<std::optional<Tensor>>{tensor({1, 1, -1})}, ones({3}), /*accumulate=*/true);
  EXPECT_VALUES(x, -1, 1, 2, 2, 4, 5);
}

TEST(Indexing, TruthValueAddsADimensionToACopy) {
  const Tensor x = counting({2});
  EXPECT_SAME(x.index({true}), counting({1, 2}));
  EXPECT_FALSE(x.index({true}).is_alias_of(x));
  x.index_put_({true}, 5).index_put_({false}, 6);
  EXPECT_VALUES(x, 5, 5);
}

TEST(Indexing, NumberOverflowsOnlyInASixteenBitReal) {
  const Tensor x = zeros({2}, kHalf);
  x.index_put_({0}, 1e9).index_put_({x == 0}, -1e9);
  EXPECT_VALUES(x, kInf, -kInf);
  EXPECT_ERROR(zeros({2}).index_put_({0}, 1e39), "index_put_", "1e+39");
}

// Each text is what PyTorch's Python prints.
TEST(Printing, ChoosesOneNotationForAllTheNumbers) {
  EXPECT_PRINTS(tensor(3.5), "tensor(3.5000)");
  EXPECT_PRINTS(tensor({1.0, 2.0}), "tensor([1., 2.])");
  EXPECT_PRINTS(tensor({1e-5, 1.0}), "tensor([1.0000e-05, 1.0000e+00])");
  EXPECT_PRINTS(tensor({1e9, 1.0}), "tensor([1.0000e+09, 1.0000e+00])");
  EXPECT_PRINTS(tensor({kNaN, kInf, -kInf, 1.5}), "tensor([   nan,    inf,   -inf, 1.5000])");
  EXPECT_PRINTS(tensor({1, -20, 300}), "tensor([  1, -20, 300])");
  EXPECT_PRINTS(tensor({true, false}), "tensor([ True, False])");
}

TEST(Printing, NestsAndWrapsRows) {
  EXPECT_PRINTS(tensor({{1.5, -2.25}, {100.0, 0.0}}),
                "tensor([[  1.5000,  -2.2500],\n"
                "        [100.0000,   0.0000]])");
  EXPECT_PRINTS(counting({2, 2, 2}, kLong),
                "tensor([[[0, 1],\n         [2, 3]],\n\n        [[4, 5],\n         [6, 7]]])");
  EXPECT_PRINTS(counting({30}),
                "tensor([ 0.,  1.,  2.,  3.,  4.,  5.,  6.,  7.,  8.,  9., 10., 11., 12., 13.,\n"
                "        14., 15., 16., 17., 18., 19., 20., 21., 22., 23., 24., 25., 26., 27.,\n"
                "        28., 29.])");
}

TEST(Printing, ShowsOnlyTheEdgesOfALargeTensor) {
  EXPECT_PRINTS(counting({2000}, kLong), "tensor([   0,    1,    2,  ..., 1997, 1998, 1999])");
  EXPECT_PRINTS(counting({40, 40}, kLong),
                "tensor([[   0,    1,    2,  ...,   37,   38,   39],\n"
                "        [  40,   41,   42,  ...,   77,   78,   79],\n"
                "        [  80,   81,   82,  ...,  117,  118,  119],\n"
                "        ...,\n"
                "        [1480, 1481, 1482,  ..., 1517, 1518, 1519],\n"
                "        [1520, 1521, 1522,  ..., 1557, 1558, 1559],\n"
                "        [1560, 1561, 1562,  ..., 1597, 1598, 1599]])");
}

TEST(Printing, FollowsItsOptions) {
  at::impl::print_options() = {.threshold = 2, .edgeitems = 0, .sci_mode = std::nullopt};
  EXPECT_PRINTS(ones({3, 4}), "tensor([...], size=(3, 4))");
  EXPECT_PRINTS(ones({2}), "tensor([1., 1.], size=(2,))");
  at::impl::print_options() = {.sci_mode = true};
  EXPECT_PRINTS(counting({2}), "tensor([0.0000e+00, 1.0000e+00])");
  EXPECT_PRINTS(tensor({0.0, kInf}), "tensor([0., inf])");
  at::impl::print_options() = {};
}

TEST(Printing, AddsWhatTheElementsDoNotTell) {
  EXPECT_PRINTS(tensor({1, 2}, kInt), "tensor([1, 2], dtype=torch.int32)");
  EXPECT_PRINTS(tensor({0.5}, kHalf), "tensor([0.5000], dtype=torch.float16)");
  EXPECT_PRINTS(zeros({0}), "tensor([])");
  EXPECT_PRINTS(zeros({2, 0}, kLong), "tensor([], size=(2, 0), dtype=torch.int64)");
  EXPECT_PRINTS(empty({2, 3}, kMeta), "tensor(..., device='meta', size=(2, 3))");
  const Tensor x = ones({2}, requires_grad());
  EXPECT_PRINTS(x, "tensor([1., 1.], requires_grad=True)");
  EXPECT_PRINTS(x * x, "tensor([1., 1.], grad_fn=<MulBackward0>)");
}

}  // namespace
}  // namespace torch::test
