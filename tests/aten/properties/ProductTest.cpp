// Products and convolutions of 16 bits, the bias of a linear layer, and any number of threads.
#include <ATen/native/cpu/simd/Amx.h>
#include <tests/aten/properties/Property.h>

#include <cstring>

namespace torch::test {
namespace {

namespace simd = native::simd;

// AMX's instructions, as Intel's manual defines them.
struct ModelOfAmx {
  static constexpr int64_t kSide = simd::kTileSide;
  static inline thread_local float tiles[8][kSide][kSide];

  template <int... kTiles>
  static void zero() {
    (std::memset(tiles[kTiles], 0, sizeof(tiles[0])), ...);
  }
  template <int kTile>
  static void load(const float* in, int64_t stride) {
    for (int64_t r = 0; r < kSide; ++r) std::memcpy(tiles[kTile][r], in + r * stride, 64);
  }
  template <int kTile>
  static void store(float* out, int64_t stride) {
    for (int64_t r = 0; r < kSide; ++r) std::memcpy(out + r * stride, tiles[kTile][r], 64);
  }
  template <int kSums, int kLeft, int kRight>
  static void multiply_add() {
    float left[2][kSide][kSide];
    float right[2][kSide][kSide];
    widen(left, kLeft);
    widen(right, kRight);
    for (int64_t m = 0; m < kSide; ++m) {
      for (int64_t n = 0; n < kSide; ++n) {
        for (int64_t k = 0; k < kSide; ++k)
          tiles[kSums][m][n] += left[0][m][k] * right[0][k][n] + left[1][m][k] * right[1][k][n];
      }
    }
  }

  // The low half of each word, and the high half.
  static void widen(float (*halves)[kSide][kSide], int tile) {
    uint32_t words[kSide * kSide];
    std::memcpy(words, tiles[tile], sizeof(words));
    for (uint32_t& word : words) word <<= 16;
    std::memcpy(halves[0], words, sizeof(words));
    std::memcpy(words, tiles[tile], sizeof(words));
    for (uint32_t& word : words) word &= 0xFFFF0000;
    std::memcpy(halves[1], words, sizeof(words));
  }
};

// The elements are small multiples of a quarter, so a sum in Float is exact in any order.
class Exact : public Property {
 protected:
  void check_product(ScalarType dtype, int64_t m, int64_t n, int64_t k) {
    const Tensor a = one_in(2) ? any_tensor({m, k}, dtype) : any_tensor({k, m}, dtype).t();
    const Tensor b = one_in(2) ? any_tensor({k, n}, dtype) : any_tensor({n, k}, dtype).t();
    const Tensor bias = any_tensor({n}, dtype).contiguous();
    const Tensor c = any_tensor({m, n}, dtype);
    const Tensor product = (a * 4).to(kLong).mm((b * 4).to(kLong)).to(kDouble) / 16;
    EXPECT_SAME(a.mm(b), product.to(dtype));
    EXPECT_SAME(at::addmm(bias, a, b, /*beta=*/1, /*alpha=*/2), (bias + product * 2).to(dtype));
    EXPECT_SAME(at::addmm(c, a, b, /*beta=*/0.5, /*alpha=*/-2), (c * 0.5 - product * 2).to(dtype));
  }

  void check_convolution(ScalarType dtype) {
    const auto [groups, ins, outs] =
        one_of<std::array<int64_t, 3>>({{1, 3, 17}, {1, 33, 40}, {2, 9, 16}});
    const int64_t taps = one_of({1, 3});
    const int64_t stride = one_of({1, 2});
    const int64_t padding = below(2);
    const auto order = one_of({MemoryFormat::Contiguous, MemoryFormat::ChannelsLast});
    const std::vector<Tensor> given{
        any_tensor({one_of({1, 3}), groups * ins, 3 + below(3), 3 + below(4)}, dtype),
        any_tensor({groups * outs, ins, taps, taps}, dtype), any_tensor({groups * outs}, dtype)};
    Tensor upstream;
    const auto solve = [&](ScalarType in) {
      const Tensor x = given[0].to(in).detach().contiguous(order).requires_grad_();
      const Tensor w = given[1].to(in).detach().contiguous(order).requires_grad_();
      const Tensor y = at::conv2d(x, w, given[2].to(in), stride, padding, 1, groups);
      if (!upstream.defined()) upstream = any_tensor(y.sizes().vec(), dtype);
      std::vector<Tensor> all = autograd::grad({y}, {x, w}, {upstream.to(in)});
      all.push_back(y);
      return all;
    };
    const std::vector<Tensor> narrow = solve(dtype);
    const std::vector<Tensor> wide = solve(kDouble);
    for (size_t i = 0; i < wide.size(); ++i) EXPECT_SAME(narrow[i], wide[i].to(dtype));
  }
};
INSTANTIATE_TEST_SUITE_P(On, Exact, testing::ValuesIn(simd::available_targets()),
                         [](const auto& target) { return target.param; });

TEST_P(Exact, ProductsOfEveryRealDtypeAreRoundedOnce) {
  for_cases(40, [&] {
    const auto [m, n, k] =
        one_of<std::array<int64_t, 3>>({{1 + below(70), 1 + below(70), 1 + below(70)},
                                        {1 + below(17), 64 + below(200), 64 + below(40)},
                                        {64 + below(200), 1 + below(17), 64 + below(40)},
                                        {17 + below(4), 17 + below(4), 2100 + below(2)},
                                        {20, 600, 33}});
    check_product(one_of({kBFloat16, kBFloat16, kHalf, kFloat, kDouble}), m, n, k);
  });
}

TEST_P(Exact, ConvolutionsOfSixteenBitsAreRoundedOnce) {
  for_cases(16, [&] { check_convolution(one_of({kBFloat16, kBFloat16, kHalf})); });
}

TEST_P(Exact, TilesGiveTheSameOnAModelOfAmx) {
  if (simd::block_kernels<float>().lanes < simd::kTileSide)
    GTEST_SKIP() << "panels are narrower than a tile";
  const simd::PairKernels outer = simd::pair_kernels();
  simd::pair_kernels() = {simd::multiply_tiles<ModelOfAmx>, false, outer.interleave};
  for_cases(20, [&] { check_product(kBFloat16, 17 + below(50), 17 + below(70), 1 + below(70)); });
  for_cases(2, [&] { check_product(kBFloat16, 17, 18, 1101); });
  for_cases(6, [&] { check_convolution(kBFloat16); });
  simd::pair_kernels() = outer;
}

TEST(Bias, MayBeARowOfTheResult) {
  const Tensor a = at::ones({40, 40});
  Tensor out = at::arange(1600, kFloat).view({40, 40});
  const Tensor expected = (out[0] + 40).expand({40, 40});
  EXPECT_SAME(at::addmm_out(out, out[0], a, a), expected);
}

#ifdef C10_SANITIZED
constexpr std::array kThreadCounts{3};  // Clang's OpenMP leaks as a team grows large.
#else
constexpr std::array kThreadCounts{2, 3, 64};
#endif

// `work` returns a result and its gradients, or just a result.
void expect_same_bits_on_any_threads(function_ref<std::vector<Tensor>()> work) {
  const auto on = [&](int threads) {
    const ThreadCount count(threads);
    return work();
  };
  const std::vector<Tensor> alone = on(1);
  for (const int threads : kThreadCounts) {
    const std::vector<Tensor> shared = on(threads);
    for (size_t i = 0; i < alone.size(); ++i)
      EXPECT_TRUE(shared[i].equal(alone[i])) << "result " << i << " on " << threads << " threads";
  }
}

std::vector<Tensor> with_gradients(const Tensor& result, const std::vector<Tensor>& inputs) {
  std::vector<Tensor> all = autograd::grad({result}, inputs, {result.detach()});
  all.push_back(result);
  return all;
}

TEST(AnyThreads, ProductsGiveTheSameBits) {
  // Narrower vectors leave Float to the BLAS, which promises no such thing.
  const ScalarType wide = simd::block_kernels<float>().lanes >= 8 ? kFloat : kHalf;
  manual_seed(0);
  for (const ScalarType dtype : {wide, kBFloat16}) {
    for (const auto& [batch, m, n, k] : std::vector<std::array<int64_t, 4>>{{1, 70, 300, 530},
                                                                            {1, 20, 30, 5000},
                                                                            {1, 1, 1, 200'000},
                                                                            {1, 5, 700, 300},
                                                                            {6, 40, 40, 2100}}) {
      SCOPED_TRACE(str(dtype, IntArrayRef({batch, m, n, k})));
      const Tensor a = at::randn({batch, m, k}, dtype).requires_grad_();
      const Tensor b = at::randn({batch, k, n}, dtype).requires_grad_();
      expect_same_bits_on_any_threads([&] { return with_gradients(a.bmm(b) / 64, {a, b}); });
    }
  }
}

TEST(AnyThreads, ConvolutionsGiveTheSameBits) {
  if (simd::block_kernels<float>().lanes < 8) GTEST_SKIP() << "some products are the BLAS's";
  manual_seed(0);
  for (const auto order : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    for (const auto& [batch, ins, outs, side, taps] : std::vector<std::array<int64_t, 5>>{
             {6, 3, 16, 24, 3}, {2, 64, 48, 5, 3}, {6, 2, 2, 40, 3}, {6, 40, 24, 20, 1}}) {
      SCOPED_TRACE(str(order, IntArrayRef({batch, ins, outs, side, taps})));
      const Tensor x = at::randn({batch, ins, side, side}).contiguous(order).requires_grad_();
      const Tensor w = at::randn({outs, ins, taps, taps}).contiguous(order).requires_grad_();
      const int64_t padding = taps / 2;
      expect_same_bits_on_any_threads(
          [&] { return with_gradients(at::conv2d(x, w, {}, 1, padding), {x, w}); });
    }
  }
}

TEST(AnyThreads, AttentionOfOneHeadGivesTheSameBits) {
  manual_seed(0);
  for (const ScalarType dtype : {kFloat, kBFloat16}) {
    for (const bool is_causal : {false, true}) {
      const std::vector<Tensor> x{at::randn({1, 2, 200, 8}, dtype).requires_grad_(),
                                  at::randn({1, 1, 700, 8}, dtype).requires_grad_(),
                                  at::randn({1, 1, 700, 8}, dtype).requires_grad_()};
      expect_same_bits_on_any_threads([&] {
        return with_gradients(
            at::scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, is_causal, {}, true), x);
      });
    }
  }
}

TEST(AnyThreads, LstmLayerGivesTheSameBits) {
  manual_seed(0);
  const std::vector<Tensor> x{at::randn({4, 30, 4 * 70}).requires_grad_(),
                              at::randn({30, 70}).requires_grad_()};
  const Tensor w = at::randn({4 * 70, 70}) / 8;
  expect_same_bits_on_any_threads(
      [&] { return with_gradients(std::get<0>(at::_lstm_layer(x[0], w, x[1], x[1], false)), x); });
}

}  // namespace
}  // namespace torch::test
