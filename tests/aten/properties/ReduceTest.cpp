#include <tests/aten/properties/Property.h>
#include <tests/support/Support.h>

#include <numeric>

namespace torch::test {
namespace {

PROPERTY_SUITE(Reduce);

// For each result of a reduction over `dims`, the positions of its terms among the elements.
std::vector<Sizes> lanes_of(IntArrayRef sizes, const Sizes& dims) {
  Sizes strides(sizes.size());
  int64_t count = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    if (std::ranges::count(dims, d) == 0) strides[d] = std::exchange(count, count * sizes[d]);
  }
  std::vector<Sizes> lanes(count);
  int64_t position = 0;
  for (const int64_t lane : offsets_of(sizes, strides)) lanes[lane].push_back(position++);
  return lanes;
}

Values picked(const Values& values, const Sizes& positions) {
  Values result;
  for (const int64_t position : positions) result.push_back(values[position]);
  return result;
}

// What `fold` makes of each lane, rounded to `dtype`.
Values folded(const Tensor& x, const Sizes& dims, ScalarType dtype,
              function_ref<double(const Values&)> fold) {
  const Values values = values_of(x);
  Values results;
  for (const Sizes& lane : lanes_of(x.sizes(), dims))
    results.push_back(rounded_to(dtype, fold(picked(values, lane))));
  return results;
}

// The elements after `map` has changed each lane along `dim`.
Values mapped(const Tensor& x, int64_t dim, function_ref<void(Values&)> map) {
  Values values = values_of(x);
  for (const Sizes& lane : lanes_of(x.sizes(), {dim})) {
    Values own = picked(values, lane);
    if (!own.empty()) map(own);
    for (size_t i = 0; i < lane.size(); ++i) values[lane[i]] = own[i];
  }
  return values;
}

double sum_of(const Values& terms) { return std::accumulate(terms.begin(), terms.end(), 0.0); }
double mean_of(const Values& terms) { return sum_of(terms) / static_cast<double>(terms.size()); }
double max_of(const Values& terms) { return std::ranges::max(terms); }
double min_of(const Values& terms) { return std::ranges::min(terms); }

TEST_P(Reduce, AnyDimensionsMatchALoop) {
  for_cases(250, [&] {
    const Tensor x = any_tensor(any_sizes(/*least_rank=*/1), any_dtype());
    Sizes dims{below(x.dim())};
    for (int64_t d = 0; d < x.dim(); ++d) {
      if (d != dims[0] && one_in(2)) dims.push_back(d);
    }
    SCOPED_TRACE(str("over ", IntArrayRef(dims)));
    const auto expect = [&](const char* name, function_ref<double(const Values&)> fold,
                            double units = 0) {
      const Tensor result = call(name, {x, dims, one_in(2)})[0];
      EXPECT_NO_PROBLEM(name,
                        difference(values_of(result), folded(x, dims, result.scalar_type(), fold),
                                   units * epsilon_of(result.scalar_type())));
    };
    expect("sum.dim_IntList", [](const Values& v) { return sum_of(v); });
    expect("all.dims", [](const Values& v) -> double { return std::ranges::count(v, 0) == 0; });
    expect("any.dims",
           [](const Values& v) -> double { return std::ranges::count(v, 0) != std::ssize(v); });
    if (x.is_floating_point()) expect("mean.dim", [](const Values& v) { return mean_of(v); }, 1);
    if (x.numel() == 0) return;
    expect("amax", [](const Values& v) { return max_of(v); });
    expect("amin", [](const Values& v) { return min_of(v); });
  });
}

TEST_P(Reduce, IndexOfAnExtremeIsTheFirstAmongTies) {
  for_cases(200, [&] {
    const Tensor x = any_tensor(any_sizes(/*least_rank=*/1), any_dtype());
    if (x.numel() == 0) return;
    // One large element, so that the answer is not always near the start.
    Values values = values_of(x);
    values[below(x.numel())] = 100;
    assign(x, values);
    const int64_t dim = below(x.dim());
    const auto first_max = [](const Values& v) -> double {
      return std::ranges::max_element(v) - v.begin();
    };
    const auto first_min = [](const Values& v) -> double {
      return std::ranges::min_element(v) - v.begin();
    };
    EXPECT_SAME(values_of(std::get<1>(x.max(dim))), folded(x, {dim}, kLong, first_max));
    EXPECT_SAME(values_of(std::get<1>(x.min(dim))), folded(x, {dim}, kLong, first_min));
    if (x.scalar_type() != kBool) EXPECT_VALUES(x.argmax(), first_max(values_of(x)));
  });
}

TEST_P(Reduce, VarianceIsNotLostUnderALargeMean) {
  for_cases(60, [&] {
    const Tensor x = any_tensor(any_sizes(/*least_rank=*/1), one_of({kFloat, kDouble}));
    if (x.numel() == 0) return;
    const Sizes dims{below(x.dim())};
    const Values expected = folded(x, dims, kDouble, [](const Values& v) {
      const double mean = mean_of(v);
      Values squares;
      for (const double term : v) squares.push_back((term - mean) * (term - mean));
      return mean_of(squares);
    });
    EXPECT_SAME(values_of(x.add_(1e5).var(dims, /*unbiased=*/false)), expected, 1e-4);
  });
}

TEST_P(Reduce, NaNWinsAtEachPlaceOfAVectorsBodyAndTail) {
  constexpr int64_t kLength = 71;
  for (const ScalarType dtype : kRealDtypes) {
    for (int64_t place = 0; place < kLength && !HasFailure(); ++place) {
      SCOPED_TRACE(str(dtype, " at ", place));
      const Tensor row = counting({kLength}, dtype);
      row[place] = kNaN;
      for (const char* name : {"max", "min", "sum", "median"}) {
        EXPECT_NO_PROBLEM(name, difference(values_of(call(name, {row})[0]), {kNaN}));
      }
      EXPECT_VALUES(stack({row.argmax(), row.argmin(), row.argsort()[-1]}), 1.0 * place,
                    1.0 * place, 1.0 * place);
      EXPECT_SAME(values_of(row.softmax(0)), Values(kLength, kNaN));

      // Down columns, the vector runs across the results.
      const Tensor block = zeros({3, kLength}, dtype);
      block[1][place] = kNaN;
      EXPECT_SAME(block.amax(0), block[1]);
      EXPECT_SAME(block.amin(0), block[1]);
      EXPECT_VALUES(block.argmax(0).nonzero(), 1.0 * place);
    }
  }
}

TEST_P(Reduce, SoftmaxMatchesALoopWithLargeAndMaskedElements) {
  for_cases(150, [&] {
    const Tensor x = any_tensor(any_sizes(/*least_rank=*/1), real_dtype());
    const int64_t dim = below(x.dim());
    const double scale = one_of({1.0, 8.0, 1024.0});
    Values values = values_of(x);
    for (double& value : values) value = one_in(10) ? -kInf : value * scale;
    assign(x, values);

    Values expected = mapped(x, dim, [](Values& lane) {
      const double top = max_of(lane);
      double total = 0;
      for (const double value : lane) total += std::exp(value - top);
      for (double& value : lane) value = value - top - std::log(total);
    });
    const double tolerance = std::max(1e-13, 4 * epsilon_of(x.scalar_type()));
    EXPECT_SAME(values_of(x.log_softmax(dim)), expected, tolerance);
    for (double& value : expected) value = std::exp(value);
    EXPECT_SAME(values_of(x.softmax(dim)), expected, tolerance);
  });
}

TEST_P(Reduce, SoftmaxGradientsMatchThoseOfTheirParts) {
  for_cases(40, [&] {
    const Tensor x = any_tensor(any_sizes(/*least_rank=*/1), one_of({kFloat, kDouble}));
    const Tensor weights = any_tensor(x.sizes().vec(), x.scalar_type());
    const int64_t dim = below(x.dim());
    x.requires_grad_();
    const auto gradient = [&](const Tensor& y) {
      return autograd::grad({y}, {x}, {weights}, true)[0];
    };
    const Tensor parts = x.exp() / x.exp().sum(dim, /*keepdim=*/true);
    const double tolerance = 200 * epsilon_of(x.scalar_type());
    EXPECT_SAME(gradient(x.softmax(dim)), gradient(parts), tolerance);
    EXPECT_SAME(gradient(x.log_softmax(dim)), gradient(parts.log()), tolerance);
  });
}

TEST_P(Reduce, ScanAndSortMatchALoop) {
  for_cases(60, [&] {
    const Tensor x =
        any_tensor(any_sizes(/*least_rank=*/1), one_of({kByte, kInt, kLong, kFloat, kDouble}));
    const int64_t dim = below(x.dim());
    EXPECT_SAME(values_of(x.cumsum(dim)),
                mapped(x, dim, [](Values& v) { std::partial_sum(v.begin(), v.end(), v.begin()); }));
    const auto [sorted, indices] = x.sort(dim);
    EXPECT_SAME(values_of(sorted),
                mapped(x, dim, [](Values& v) { std::sort(v.begin(), v.end()); }));
    EXPECT_SAME(x.gather(dim, indices), sorted);
  });
}

}  // namespace
}  // namespace torch::test
