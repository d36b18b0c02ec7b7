#include <tests/aten/properties/Property.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

PROPERTY_SUITE(Product);

// beta * c + alpha * a @ b, for stacks of matrices whose elements are listed in order.
Values product_by_loop(const Tensor& c, const Tensor& a, const Tensor& b, double beta,
                       double alpha) {
  const int64_t m = a.size(-2);
  const int64_t k = a.size(-1);
  const int64_t n = b.size(-1);
  const Values left = values_of(a);
  const Values right = values_of(b);
  Values result = values_of(c);
  for (int64_t at = 0; at < std::ssize(result); ++at) {
    const double* row = left.data() + at / n * k;
    const double* matrix = right.data() + at / (m * n) * k * n;
    double sum = 0;
    for (int64_t l = 0; l < k; ++l) sum += row[l] * matrix[l * n + at % n];
    result[at] = rounded_to(c.scalar_type(), alpha * sum + (beta == 0 ? 0 : beta * result[at]));
  }
  return result;
}

TEST_P(Product, MatchesALoopForAnySizesAndStrides) {
  for_cases(300, [&] {
    const auto side = [&] { return one_of<int64_t>({0, 1, 1, 1, 2, 3, 7, 8, 9, 17, 33, 70}); };
    const auto [m, k, n] = std::array{side(), side(), side()};
    const ScalarType dtype =
        one_of({kFloat, kFloat, kDouble, kDouble, kHalf, kBFloat16, kInt, kLong});
    const int64_t batch = below(4);
    const auto stacked = [&](int64_t rows, int64_t columns, bool may_expand) {
      const Sizes sizes = batch > 0 ? Sizes{batch, rows, columns} : Sizes{rows, columns};
      return may_expand && one_in(4) ? any_tensor(narrowed(sizes), dtype).expand(sizes)
                                     : any_tensor(sizes, dtype);
    };
    const bool in_place = one_in(2);
    const Tensor a = stacked(m, k, true);
    const Tensor b = stacked(k, n, true);
    const Tensor c = stacked(m, n, !in_place);
    const int64_t beta = below(3);
    const int64_t alpha = one_of({1, -2});
    // With a beta of 0 the old elements must not be read.
    if (beta == 0 && c.is_floating_point()) assign(c, Values(c.numel(), kNaN));

    const Values expected = product_by_loop(c, a, b, beta, alpha);
    const std::string name = str(batch > 0 ? "baddbmm" : "addmm", in_place ? "_" : "");
    EXPECT_SAME(values_of(call(name, {c, a, b, beta, alpha})[0]), expected);
  });
}

// Views run no kernel, so one target is enough.
class View : public Property {};
INSTANTIATE_TEST_SUITE_P(On, View, testing::Values(native::simd::available_targets().back()));

// The strides with which `sizes` walk exactly `offsets`, if any do.
std::optional<Sizes> strides_that_walk(const Sizes& offsets, const Sizes& sizes) {
  Sizes strides(sizes.size());
  int64_t step = 1;
  for (size_t d = sizes.size(); d-- > 0; step *= sizes[d])
    strides[d] = sizes[d] > 1 ? offsets[step] : 0;
  return offsets_of(sizes, strides) == offsets ? std::optional(strides) : std::nullopt;
}

TEST_P(View, ExistsExactlyWhenSomeStridesWalkTheSameElements) {
  int refused = 0;
  for_cases(1500, [&] {
    // Two groupings of the same factors.
    Sizes from{1};
    Sizes to{1};
    for (int64_t i = below(6); i > 0; --i) {
      const int64_t factor = one_of({1, 2, 2, 3});
      for (Sizes* sizes : {&from, &to}) {
        if (one_in(2)) sizes->push_back(1);
        sizes->back() *= factor;
      }
    }
    if (one_in(4)) std::swap(to.front(), to.back());
    const Tensor x = any_tensor(narrowed(from), kFloat).expand(from);

    const Sizes offsets = offsets_of(x.sizes(), x.strides());
    const bool is_possible = strides_that_walk(offsets, to).has_value();
    const Tensor reshaped = x.reshape(to);
    EXPECT_EQ(reshaped.is_alias_of(x), is_possible) << IntArrayRef(to);
    EXPECT_SAME(values_of(reshaped), values_of(x));
    if (is_possible) {
      const Tensor view = x.view(to);
      EXPECT_TRUE(offsets_of(view.sizes(), view.strides()) == offsets);
    } else {
      EXPECT_ERROR(x.view(to), "view");
      ++refused;
    }
  });
  EXPECT_TRUE(refused > 100 && refused < 1400) << refused;
}

TEST_P(View, ContiguityAndDensityMatchTheirDefinitions) {
  for_cases(500, [&] {
    Sizes sizes(below(5));
    for (int64_t& size : sizes) size = 1 + below(3);
    const Tensor x = any_tensor(narrowed(sizes), kFloat).expand(sizes);
    Sizes offsets = offsets_of(x.sizes(), x.strides());
    const Sizes in_a_run = offsets_of({x.numel()}, {1});
    EXPECT_EQ(x.is_contiguous(), offsets == in_a_run);
    std::sort(offsets.begin(), offsets.end());
    EXPECT_EQ(x.is_non_overlapping_and_dense(), offsets == in_a_run);
  });
}

TEST_P(View, SlicesAreClampedAsPythonsAre) {
  for_cases(500, [&] {
    const int64_t length = below(6);
    const auto bound = [&] { return one_in(8) ? one_of({INT64_MIN, INT64_MAX}) : below(15) - 7; };
    const auto [start, end] = std::array{bound(), bound()};
    const int64_t step = one_of<int64_t>({1, 2, 3, INT64_MAX});
    const auto clamped = [&](int64_t i) {
      return std::clamp<int64_t>(i < 0 ? i + length : i, 0, length);
    };
    Values expected;
    for (int64_t i = clamped(start); i < clamped(end); ++i) {
      if ((i - clamped(start)) % step == 0) expected.push_back(2.0 * i);
    }
    EXPECT_SAME(values_of(counting({length, 2}).select(1, 0).slice(0, start, end, step)), expected);
  });
}

}  // namespace
}  // namespace torch::test
