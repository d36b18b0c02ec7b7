// The blocked kernels, at sizes that cross the edges of their blocks. The elements are multiples of
// a quarter, so sums are exact in any order.
#include <tests/aten/properties/Property.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

PROPERTY_SUITE(Blocks);

Tensor in_quarters(const Tensor& tensor) { return (tensor * 4).to(kLong); }

TEST_P(Blocks, ProductsMatchThoseOfIntegers) {
  for_cases(60, [&] {
    const auto [m, n, k] =
        one_of<std::array<int64_t, 3>>({{2 + below(70), 2 + below(70), 1 + below(70)},
                                        {2 + below(6), 200 + below(200), 300},
                                        {400 + below(200), 2 + below(20), 290},
                                        {2 + below(20), 2 + below(20), 4000},
                                        {50 + below(9), 50 + below(9), 1100},
                                        {300, 140 + below(9), 9}});
    const ScalarType dtype = one_of({kFloat, kDouble});
    const Tensor a = one_in(2) ? any_tensor({m, k}, dtype) : any_tensor({k, m}, dtype).t();
    const Tensor b = one_in(2) ? any_tensor({k, n}, dtype) : any_tensor({n, k}, dtype).t();
    const Tensor c = any_tensor({m, n}, dtype);
    const Tensor product = in_quarters(a).mm(in_quarters(b)).to(dtype) / 16;
    EXPECT_SAME(a.mm(b), product);
    EXPECT_SAME(at::addmm(c, a, b, /*beta=*/0.5, /*alpha=*/-2), c * 0.5 - product * 2);
  });
}

TEST_P(Blocks, ProductsWithAVectorMatchThoseOfIntegers) {
  for_cases(60, [&] {
    const auto [m, k] = one_of<std::array<int64_t, 2>>({{25 + below(50), 250 + below(40)},
                                                        {2040 + below(20), 25 + below(20)},
                                                        {4200 + below(20), 1 + below(20)},
                                                        {32 + below(20), 3000}});
    const ScalarType dtype = one_of({kFloat, kDouble});
    // The rows have a gap between them, whose NaNs a read past their ends would bring in.
    const auto spaced = [&](int64_t rows, int64_t columns) {
      return at::full({rows, columns + 3}, NAN, dtype)
          .narrow(1, 1, columns)
          .copy_(any_tensor({rows, columns}, dtype));
    };
    const auto column = [&](int64_t length) {
      return one_in(2) ? spaced(length, 1) : spaced(1, length).t();
    };
    const Tensor a = one_in(2) ? spaced(m, k) : spaced(k, m).t();
    const Tensor v = column(k);
    const Tensor product = in_quarters(a).mm(in_quarters(v)).to(dtype) / 16;
    EXPECT_SAME(a.mm(v), product);
    EXPECT_SAME(v.t().mm(a.t()), product.t());

    const Tensor c = column(m);
    const Tensor expected = c * 0.5 - product * 2;
    EXPECT_SAME(c.addmm_(a, v, /*beta=*/0.5, /*alpha=*/-2), expected);
    EXPECT_SAME(c.fill_(NAN).addmm_(a, v, /*beta=*/0), product);
  });
}

// A convolution made of unfold and a product, for each group.
Tensor unfolded(const Tensor& x, const Tensor& w, const Tensor& bias, const Sizes& stride,
                const Sizes& padding, const Sizes& dilation, int64_t groups) {
  const Tensor patches = at::im2col(x, w.sizes().slice(2), dilation, padding, stride);
  const Tensor grouped = patches.view({x.size(0), groups, -1, patches.size(2)});
  return w.reshape({groups, w.size(0) / groups, -1}).matmul(grouped).flatten(1, 2) +
         bias.unsqueeze(1);
}

TEST_P(Blocks, EveryWayToConvolveMatchesUnfolding) {
  for_cases(70, [&] {
    const auto [groups, ins, outs] = one_of<std::array<int64_t, 3>>(
        {{1, 1, 17}, {1, 35, 70}, {1, 3, 2}, {1, 50, 6}, {3, 9, 16}, {19, 1, 1}, {5, 1, 2}});
    const auto pair = [&](std::initializer_list<int64_t> choices) {
      return Sizes{one_of(choices), one_of(choices)};
    };
    const bool is_pointwise = one_in(5);
    const Sizes ones{1, 1};
    const Sizes taps = is_pointwise ? ones : pair({1, 2, 3});
    const Sizes stride = is_pointwise ? ones : pair({1, 1, 2, 3});
    const Sizes padding = is_pointwise ? Sizes{0, 0} : pair({0, 1, 2});
    const Sizes dilation = pair({1, 1, 2});
    const auto order = one_of({MemoryFormat::Contiguous, MemoryFormat::ChannelsLast});
    SCOPED_TRACE(str(IntArrayRef(stride), IntArrayRef(padding), IntArrayRef(dilation), order));
    const ScalarType dtype = one_of({kFloat, kDouble});
    const auto variable = [&](const Sizes& sizes) {
      return any_tensor(sizes, dtype).contiguous(order).requires_grad_();
    };
    const Tensor x = variable({one_of({1, 2, 3, 7}), groups * ins, 5 + below(9), 5 + below(18)});
    const Tensor w = variable({groups * outs, ins, taps[0], taps[1]});
    const Tensor bias = any_tensor({groups * outs}, dtype);

    const Tensor y = at::conv2d(x, w, bias, stride, padding, dilation, groups);
    const Tensor expected = unfolded(x, w, bias, stride, padding, dilation, groups).view(y.sizes());
    EXPECT_SAME(y, expected);
    const Tensor upstream = any_tensor(y.sizes().vec(), dtype);
    const std::vector<Tensor> gradients = autograd::grad({y}, {x, w}, {upstream});
    const std::vector<Tensor> wanted = autograd::grad({expected}, {x, w}, {upstream});
    EXPECT_SAME(gradients[0], wanted[0]);
    EXPECT_SAME(gradients[1], wanted[1]);

    // A transposed convolution is the gradient of the images, with a bias of its own.
    const Tensor shift = any_tensor({groups * ins}, dtype);
    Sizes extra;
    for (const int d : {0, 1}) {
      extra.push_back((x.size(2 + d) + 2 * padding[d] - dilation[d] * (taps[d] - 1) - 1) %
                      stride[d]);
    }
    EXPECT_SAME(at::conv_transpose2d(upstream, w, shift, stride, padding, extra, groups, dilation),
                wanted[0] + shift.view({-1, 1, 1}));
  });
}

TEST_P(Blocks, PaddedImagesTooLargeToCopyAtOnceAreAllConvolved) {
  const Tensor x = any_tensor({5, 8, 100, 130}, kDouble).contiguous();
  const Tensor w = any_tensor({5, 8, 1, 2}, kDouble).contiguous().requires_grad_();
  const Tensor bias = any_tensor({5}, kDouble);
  const Tensor y = at::conv2d(x, w, bias, 2, 1);
  const Tensor expected = unfolded(x, w, bias, {2, 2}, {1, 1}, {1, 1}, 1).view(y.sizes());
  EXPECT_SAME(y, expected);
  EXPECT_SAME(autograd::grad({y.sum()}, {w})[0], autograd::grad({expected.sum()}, {w})[0]);
}

TEST_P(Blocks, AttentionByTilesMatchesItsDefinition) {
  for_cases(30, [&] {
    const int64_t queries = one_of({1, 2, 17, 70, 131});
    const int64_t keys = one_of({1, 5, 96, 97, 270});
    const int64_t features = one_of({1, 7, 32, 70});
    const bool is_causal = one_in(3);
    const ScalarType dtype = one_of({kFloat, kDouble});
    const auto variable = [&](int64_t heads, int64_t length) {
      return (any_tensor({2, heads, length, features}, dtype).contiguous() / 4).requires_grad_();
    };
    const int64_t key_heads = one_of({1, 2});
    const std::vector<Tensor> inputs{variable(2, queries), variable(key_heads, keys),
                                     variable(key_heads, keys)};
    // Whole tiles are hidden from some queries, and every key from the first.
    std::optional<Tensor> mask;
    Tensor hidden = at::zeros({queries, keys}, kBool);
    if (is_causal) {
      hidden = at::ones({queries, keys}, kBool).triu(1);
    } else if (one_in(2)) {
      hidden = at::ones({queries, keys}, kBool).tril(keys - queries - 1).flip(0);
      hidden[0].fill_(true);
      mask = ~hidden;
    }
    const Tensor scores = inputs[0].matmul(inputs[1].mT()) * 0.3;
    const Tensor expected =
        at::_safe_softmax(scores.masked_fill(hidden, -kInf), -1).matmul(inputs[2]);
    const Tensor result =
        at::scaled_dot_product_attention(inputs[0], inputs[1], inputs[2], mask, 0, is_causal, 0.3);
    const double tolerance = 300 * epsilon_of(dtype);
    EXPECT_NO_PROBLEM("result", difference(result, expected, tolerance));
    const Tensor upstream = any_tensor(result.sizes().vec(), dtype) / 4;
    const std::vector<Tensor> gradients = autograd::grad({result}, inputs, {upstream});
    const std::vector<Tensor> wanted = autograd::grad({expected}, inputs, {upstream});
    for (size_t i = 0; i < 3; ++i) {
      EXPECT_NO_PROBLEM("gradient", difference(gradients[i], wanted[i], tolerance));
    }
  });
}

TEST_P(Blocks, ResultsTooLargeForTheCachesAreWrittenWhole) {
  // Odd sizes, and a result that starts inside a line of the cache.
  const int64_t rows = 3001;
  const int64_t columns = 1403;
  const Tensor x = at::arange(rows * columns, kDouble).view({rows, columns});
  const auto total_gap = [&](const Tensor& actual, const Tensor& expected) {
    double gap = 0;
    for (int64_t row = 0; row < actual.size(0); row += 100) {  // Each part fits the caches.
      gap += (actual.slice(0, row, row + 100) - expected.slice(0, row, row + 100))
                 .abs()
                 .sum()
                 .item<double>();
    }
    return gap;
  };
  Tensor out = at::zeros({rows, columns + 2}, kDouble);
  Tensor inside = out.narrow(1, 1, columns);
  EXPECT_EQ(total_gap(at::add_out(inside, x, x[0], 0), x), 0);
  EXPECT_EQ(out.select(1, 0).sum().item<double>() + out.select(1, -1).sum().item<double>(), 0);
  EXPECT_EQ(total_gap(x.t().contiguous(), x.t()), 0);
  EXPECT_EQ(total_gap(x.flip({0, 1}), (rows * columns - 1) - x), 0);
  EXPECT_EQ(total_gap(x.index_select(0, at::arange(rows, kLong)), x), 0);
  const Tensor planes = x.view({-1}).narrow(0, 0, x.numel() / 700 * 700).view({-1, 7, 100});
  EXPECT_EQ(total_gap(planes.index_select(1, at::arange(6, -1, -1, kLong)), planes.flip(1)), 0);
}

TEST_P(Blocks, RowsFarApartAreReadInTheOrderOfTheirIndices) {
  constexpr int64_t kRows = 40'000, kColumns = 40;
  const Tensor table = at::arange(kRows * kColumns, kDouble).view({kRows, kColumns});
  const Tensor picks = at::arange(2'001, kLong) * 30'011 % kRows;
  const Tensor expected = picks.unsqueeze(1) * kColumns + at::arange(kColumns, kDouble);
  EXPECT_TRUE(table.index_select(0, picks).equal(expected));
}

TEST_P(Blocks, RemaindersAreExactForQuotientsOfAnySize) {
  for_cases(200, [&] {
    const ScalarType dtype = one_of({kFloat, kDouble});
    const Tensor a = any_tensor({37}, dtype) * one_of({0.1, 7.0, 1e6, 1e30});
    const Tensor b = any_tensor({37}, dtype) * one_of({0.1, 1.0, 1e-30, kInf});
    Values expected = values_of(a);
    const Values divisors = values_of(b);
    for (size_t i = 0; i < expected.size(); ++i) expected[i] = std::fmod(expected[i], divisors[i]);
    EXPECT_SAME(values_of(a.fmod(b)), expected);
  });
}

TEST_P(Blocks, PoolingInLanesFindsThePlacesThatThePlainLoopDoes) {
  for_cases(60, [&] {
    const auto order = one_of({MemoryFormat::Contiguous, MemoryFormat::ChannelsLast});
    const Tensor x =
        any_tensor({2, one_of({1, 19}), 4 + below(40), 4 + below(40)}, one_of({kFloat, kDouble}))
            .contiguous(order);
    const int64_t size = one_of({2, 3});
    const Sizes stride{1 + below(3), 1 + below(3)};
    const int64_t padding = below(2);
    const bool ceil_mode = one_in(2);
    const auto [maxima, places] =
        at::max_pool2d_with_indices(x, size, stride, padding, 1, ceil_mode);
    const auto [plain, plain_places] =
        at::max_pool2d_with_indices(in_quarters(x), size, stride, padding, 1, ceil_mode);
    EXPECT_SAME(in_quarters(maxima), plain);
    EXPECT_SAME(places, plain_places);
  });
}

TEST_P(Blocks, ThreadsThatShareAScatterLoseNoWrite) {
  for (const int64_t dim : {0, 1, 2}) {
    const Tensor source = any_tensor({31, 50, 60}, kDouble).contiguous();
    const Tensor places = at::randint(4, source.sizes(), kLong);
    const Tensor shared = at::zeros_like(source).scatter_add_(dim, places, source);
    EXPECT_SAME(shared.sum(dim), source.sum(dim));
    const ThreadCount one(1);
    EXPECT_SAME(shared, at::zeros_like(source).scatter_add_(dim, places, source));
  }
}

TEST_P(Blocks, TransposingMovesEveryElementOfEveryWidth) {
  for_cases(100, [&] {
    const Tensor x = any_tensor({1 + below(70), 1 + below(70)}, any_dtype()).contiguous();
    EXPECT_SAME(values_of(x.t().contiguous()), values_of(x.t()));
  });
}

}  // namespace
}  // namespace torch::test
