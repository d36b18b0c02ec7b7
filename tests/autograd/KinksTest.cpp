#include <tests/support/Support.h>

namespace torch::test {
namespace {

// Where a function is not smooth, finite differences cannot say what its gradient should be. The
// expected numbers are PyTorch's.
Tensor gradient_at(const Values& point, Tensor (*function)(const Tensor&)) {
  const Tensor x = leaf(point);
  return autograd::grad({function(x).sum()}, {x})[0];
}

#define GRADIENT(point, expression) gradient_at(point, [](const Tensor& x) { return expression; })

TEST(Kink, TiesShareTheGradientUnlessAnIndexIsReturned) {
  const Values tied{2, 2, 1};
  EXPECT_VALUES(GRADIENT(tied, x.max()), 0.5, 0.5, 0);
  EXPECT_VALUES(GRADIENT(tied, x.amax(0)), 0.5, 0.5, 0);
  EXPECT_VALUES(GRADIENT(tied, x.median()), 0.5, 0.5, 0);
  EXPECT_VALUES(GRADIENT(tied, x.maximum(x.detach())), 0.5, 0.5, 0.5);
  EXPECT_VALUES(GRADIENT(tied, std::get<0>(x.max(0))), 1, 0, 0);
  EXPECT_VALUES(GRADIENT(tied, std::get<0>(x.cummax(0))), 1, 2, 0);
}

TEST(Kink, CornerTakesItsSmallestSlope) {
  const Values zeros{0, 0};
  EXPECT_VALUES(GRADIENT(zeros, x.abs()), 0, 0);
  EXPECT_VALUES(GRADIENT(zeros, x.relu()), 0, 0);
  EXPECT_VALUES(GRADIENT(zeros, at::leaky_relu(x)), 0.01, 0.01);
  EXPECT_VALUES(GRADIENT(zeros, x.clamp(0, 1) + x.clamp(-1, 0)), 0, 0);
  EXPECT_VALUES(GRADIENT(zeros, at::linalg_vector_norm(x, 2)), 0, 0);
  EXPECT_VALUES(GRADIENT(zeros, x.std()), 0, 0);
}

TEST(Kink, PowersAtZeroGiveNoNaN) {
  const Values zero{0};
  EXPECT_VALUES(GRADIENT(zero, x.pow(0)), 0);
  EXPECT_VALUES(GRADIENT(zero, x.pow(x.detach())), 0);
  EXPECT_VALUES(GRADIENT(zero, x.detach().pow(x)), 0);
  EXPECT_VALUES(GRADIENT(zero, x.sqrt()), kInf);
}

TEST(Kink, ProductsDoNotDivideByAZeroFactor) {
  const Values one_zero{0, 2, 3};
  const Values two_zeros{0, 0, 3};
  EXPECT_VALUES(GRADIENT(one_zero, x.prod()), 6, 0, 0);
  EXPECT_VALUES(GRADIENT(one_zero, x.cumprod(0)), 9, 0, 0);
  EXPECT_VALUES(GRADIENT(two_zeros, x.prod()), 0, 0, 0);
  EXPECT_VALUES(GRADIENT(two_zeros, x.cumprod(0)), 1, 0, 0);
}

TEST(Kink, MaskedTermOfALogSumGetsNothing) {
  const Values masked{-kInf, 0};
  EXPECT_VALUES(GRADIENT(masked, x.logsumexp(0)), 0, 1);
}

}  // namespace
}  // namespace torch::test
