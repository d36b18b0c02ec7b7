#include <tests/support/Support.h>

namespace torch::test {
namespace {

using indexing::Slice;

constexpr int64_t kHuge = int64_t{1} << 62;

// Every test here ends by checking that its refused calls changed no operand.
class BadInput : public testing::Test {
 protected:
  void SetUp() override { before_ = snapshot(); }
  void TearDown() override { EXPECT_EQ(snapshot(), before_); }

  Tensor x_ = counting({2, 3});
  Tensor row_ = counting({4});
  Tensor longs_ = counting({2, 3}, kLong);
  Tensor undefined_;

 private:
  std::string snapshot() const {
    std::string text;
    for (const Tensor& t : {x_, row_, longs_}) {
      text += str(t, t.strides(), " ", t.data_ptr(), " version ", t._version(), "\n");
    }
    return text;
  }

  std::string before_;
};

TEST_F(BadInput, ShapesThatDoNotFit) {
  EXPECT_ERROR(x_ + row_, "add", "[2, 3]", "[4]");
  EXPECT_ERROR(x_.mul_(row_), "mul_", "[2, 3]", "[4]");
  EXPECT_ERROR(x_[0].add_(x_), "add_", "[2, 3]", "[3]");
  EXPECT_ERROR(at::add_out(row_, x_, x_.t()), "add", "[2, 3]", "[3, 2]");
  EXPECT_ERROR(x_.copy_(row_), "copy_", "[2, 3]", "[4]");
  EXPECT_ERROR(x_.mm(x_), "mm", "[2, 3]");
  EXPECT_ERROR(x_.addmm_(x_, x_), "addmm_", "[2, 3]");
  EXPECT_ERROR(x_.matmul(row_), "matmul", "[2, 3]", "[4]");
  EXPECT_ERROR(x_.view({4}), "view", "[4]", "6");
  EXPECT_ERROR(x_.t().view({6}), "view", "[6]", "[1, 3]", "reshape");
  EXPECT_ERROR(x_.reshape({-1, -1}), "reshape", "[-1, -1]");
  EXPECT_ERROR(x_.expand({2, 4}), "expand", "[2, 3]", "[2, 4]");
  EXPECT_ERROR(cat({x_, x_.t()}), "cat", "[2, 3]", "[3, 2]");
  EXPECT_ERROR(x_.item(), "item", "[2, 3]");
  EXPECT_ERROR(x_.index_put_({tensor({0, 1})}, row_), "index_put_", "[4]", "[2, 3]");
}

TEST_F(BadInput, DtypesThatDoNotFit) {
  EXPECT_ERROR(longs_.add_(0.5), "add_", "Long");
  EXPECT_ERROR(longs_.sqrt_(), "sqrt_", "Float", "Long");
  EXPECT_ERROR(at::mul_out(longs_, x_, x_), "mul", "Float", "Long");
  EXPECT_ERROR(x_.mm(longs_.t()), "mm", "Float", "Long");
  EXPECT_ERROR(longs_.mean(), "mean", "Long");
  EXPECT_ERROR(longs_.requires_grad_(), "requires_grad_", "Long");
  EXPECT_ERROR(longs_.fill_(1e30), "fill_", "1e+30", "Long");
  EXPECT_ERROR(x_.masked_fill_(x_, 0), "masked_fill_", "Bool", "Float");
  EXPECT_ERROR(x_.data_ptr<double>(), "data_ptr", "Float", "Double");
  EXPECT_RAISES(NotImplementedError, x_.bitwise_not_(), "bitwise_not_", "Float");
  EXPECT_RAISES(NotImplementedError, longs_.softmax(0), "softmax", "Long");
  EXPECT_RAISES(IndexError, x_.index({row_}), "index", "Float");
}

TEST_F(BadInput, DevicesThatDiffer) {
  EXPECT_ERROR(x_.add_(x_.meta()), "add_", "cpu", "meta");
  EXPECT_ERROR(x_.mm(x_.t().meta()), "mm", "cpu", "meta");
}

TEST_F(BadInput, DimensionsOutOfRange) {
  EXPECT_RAISES(IndexError, x_.sum(7), "sum", "7");
  EXPECT_RAISES(IndexError, x_.softmax(-3), "softmax", "-3");
  EXPECT_RAISES(IndexError, x_.transpose_(0, 7), "transpose_", "7");
  EXPECT_RAISES(IndexError, x_.unsqueeze_(INT64_MIN), "unsqueeze_", str(INT64_MIN));
  EXPECT_RAISES(IndexError, x_.size(7), "7");
  EXPECT_ERROR(x_.permute({0, 0}), "permute", "[0, 0]");
  EXPECT_ERROR(x_.sum({1, -1}), "sum", "[1, -1]");
}

TEST_F(BadInput, IndicesOutOfRange) {
  // The good index comes first, so a kernel that wrote as it checked would be caught.
  const Tensor picks = tensor({0, 7});
  EXPECT_RAISES(IndexError, x_[7], "select", "7");
  EXPECT_RAISES(IndexError, x_[INT64_MIN], "select", str(INT64_MIN));
  EXPECT_RAISES(IndexError, x_.index({picks}), "index", "7");
  EXPECT_RAISES(IndexError, x_.index({0, 0, 0}), "index", "[2, 3]");
  EXPECT_RAISES(IndexError, x_.index({row_ > 0}), "index", "[4]", "[2, 3]");
  EXPECT_RAISES(IndexError, x_.index_put_({picks}, 9), "index_put_", "7");
  EXPECT_RAISES(IndexError, x_.index_select(0, picks), "index_select", "7");
  EXPECT_RAISES(IndexError, nll_loss(x_, picks), "nll_loss", "7");
  EXPECT_RAISES(ValueError, x_.index({Slice(0, 2, -1)}), "index", "-1");
  EXPECT_ERROR(row_.gather(0, picks), "gather", "7");
  EXPECT_ERROR(row_.scatter_(0, picks, 9), "scatter_", "7");
  EXPECT_ERROR(x_.narrow(1, 2, INT64_MAX), "narrow", str(INT64_MAX));
}

TEST_F(BadInput, SizesThatOverflowOrAreNegative) {
  EXPECT_ERROR(empty({kHuge, 4}), "empty", str(kHuge), "overflow");
  EXPECT_ERROR(zeros({kHuge}), "zeros", str(kHuge), "overflow");
  EXPECT_ERROR(empty({kHuge, 4}, kMeta), "empty", "overflow");
  EXPECT_ERROR(ones({2, -3}), "ones", "[2, -3]");
  EXPECT_ERROR(empty_strided({3}, {kHuge}), "empty_strided", "overflow");
  EXPECT_ERROR(x_.resize_({kHuge, kHuge}), "resize_", "overflow");
  EXPECT_ERROR(x_.expand({kHuge, 2, 3}), "expand", "overflow");
  EXPECT_ERROR(x_.view({kHuge, 4, -1}), "view", str(kHuge));
  EXPECT_ERROR(arange(0.0, 1e30, 1), "arange", "1e+30");
  const Tensor wide = x_[0][0].expand({kHuge});
  EXPECT_ERROR(wide.unsqueeze(1) + wide, "add", "overflow");
  EXPECT_ERROR(cat({wide, wide, wide, wide}), "cat", "overflow");
}

TEST_F(BadInput, ViewsPastTheirStorage) {
  EXPECT_ERROR(x_.as_strided({7}, {1}), "as_strided", "[7]", "28 bytes", "24");
  EXPECT_ERROR(x_.as_strided({2}, {1}, 5), "as_strided", "offset 5");
  EXPECT_ERROR(x_.as_strided({2}, {1}, -1), "as_strided", "-1");
  EXPECT_ERROR(x_.as_strided({2}, {-1}, 1), "as_strided", "[-1]");
  EXPECT_ERROR(x_.as_strided({5}, {kHuge}), "as_strided", "overflow");
  EXPECT_ERROR(x_.as_strided({1}, {1}, INT64_MAX), "as_strided", "overflow");
  EXPECT_ERROR(x_.as_strided_({3, 3}, {3, 1}), "as_strided_", "[3, 3]");
  EXPECT_ERROR(x_.unfold(1, 4, 1), "unfold", "4");
}

TEST_F(BadInput, UndefinedTensors) {
  EXPECT_ERROR(x_.add_(undefined_), "add_", "`other`", "undefined");
  EXPECT_ERROR(undefined_.sum(), "sum", "`self`", "undefined");
  EXPECT_ERROR(undefined_.resize_({2}), "resize_", "undefined");
  EXPECT_ERROR(cat({x_, undefined_}), "cat", "`tensors`", "undefined");
  EXPECT_ERROR(at::neg_out(undefined_, x_), "neg", "`out`", "undefined");
  EXPECT_ERROR(x_.index({undefined_}), "index", "undefined");
  EXPECT_ERROR(x_.index_put_({0}, undefined_), "index_put_", "undefined");
  EXPECT_ERROR(x_.set_data(undefined_), "set_data", "undefined");
  EXPECT_ERROR(undefined_.set_data(x_), "set_data", "undefined");
  EXPECT_ERROR(undefined_.backward(), "backward", "undefined");
  EXPECT_ERROR(undefined_.mutable_grad(), "mutable_grad", "undefined");
  EXPECT_ERROR(undefined_.data_ptr<float>(), "data_ptr", "undefined");
  EXPECT_ERROR(undefined_.device(), "undefined");
  EXPECT_PRINTS(undefined_, "tensor(undefined)");
}

TEST_F(BadInput, WritesThatOverlap) {
  EXPECT_ERROR(row_.expand({2, 4}).add_(1), "add_", "[0, 1]");
  EXPECT_ERROR(row_.slice(0, 1).add_(row_.slice(0, 0, 3)), "add_", "overlaps", "offset 1");
  EXPECT_ERROR(row_.slice(0, 1).copy_(row_.slice(0, 0, 3)), "copy_", "overlaps");
  EXPECT_ERROR(row_.view({2, 2}).mul_(row_.view({2, 2}).t()), "mul_", "overlaps");
  EXPECT_ERROR(x_.sub_(x_[0]), "sub_", "overlaps");
}

TEST_F(BadInput, IntegerDivisionByZero) {
  EXPECT_ERROR(longs_.floor_divide_(tensor({2, 2, 0})), "floor_divide_", "divided by 0");
  EXPECT_ERROR(longs_.remainder_(0), "remainder_", "divided by 0");
}

}  // namespace
}  // namespace torch::test
