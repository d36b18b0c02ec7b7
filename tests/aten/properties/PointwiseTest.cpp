#include <tests/aten/properties/Property.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

PROPERTY_SUITE(Pointwise);

// The elements of `tensor`, broadcast to `sizes` and converted to `dtype`.
Values broadcast_values(const Tensor& tensor, IntArrayRef sizes, ScalarType dtype) {
  Values values = values_of(tensor.expand(sizes));
  for (double& value : values) value = rounded_to(dtype, value);
  return values;
}

struct Binary {
  const char* name;
  double (*model)(double, double);
  bool gives_bool = false;
};

constexpr Binary kBinaries[] = {
    {"add.Tensor", [](double a, double b) { return a + b; }},
    {"mul.Tensor", [](double a, double b) { return a * b; }},
    {"maximum", [](double a, double b) { return std::max(a, b); }},
    {"lt.Tensor", [](double a, double b) -> double { return a < b; }, true},
    {"eq.Tensor", [](double a, double b) -> double { return a == b; }, true},
};

TEST_P(Pointwise, BinaryOperatorsMatchALoopForAnyShapesStridesAndDtypes) {
  for_cases(400, [&] {
    const Binary& op = kBinaries[below(std::size(kBinaries))];
    const Sizes sizes = any_sizes();
    const Tensor a = any_tensor(narrowed(sizes), any_dtype());
    const Tensor b = any_tensor(narrowed(sizes), one_in(2) ? a.scalar_type() : any_dtype());
    const Tensor result = call(op.name, {a, b})[0];

    const ScalarType common = at::result_type(a, b);
    EXPECT_EQ(result.scalar_type(), op.gives_bool ? kBool : common) << op.name;
    Values expected = broadcast_values(a, result.sizes(), common);
    const Values others = broadcast_values(b, result.sizes(), common);
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = rounded_to(result.scalar_type(), op.model(expected[i], others[i]));
    }
    EXPECT_NO_PROBLEM(op.name, difference(values_of(result), expected));
  });
}

TEST_P(Pointwise, WritingInPlaceChangesTheElementsAndNothingBetweenThem) {
  for_cases(200, [&] {
    const Sizes sizes = any_sizes();
    const Tensor self = any_tensor(sizes, real_dtype());
    const Tensor a = any_tensor(narrowed(sizes), real_dtype());
    const Tensor b = any_tensor(narrowed(sizes), any_dtype());
    const Tensor memory =
        self.as_strided({static_cast<int64_t>(self.storage().nbytes() / self.itemsize())}, {1}, 0);

    Values expected = values_of(memory);
    const Values as = broadcast_values(a, sizes, kDouble);
    const Values bs = broadcast_values(b, sizes, kDouble);
    const Sizes offsets = offsets_of(sizes, self.strides());
    for (size_t i = 0; i < offsets.size(); ++i) {
      double& cell = expected[self.storage_offset() + offsets[i]];
      cell = (cell + as[i] * bs[i]) * 0.5;
    }
    self.addcmul_(a, b).mul_(0.5);
    EXPECT_SAME(
        values_of(memory), expected,
        epsilon_of(kBFloat16) * (self.scalar_type() == kBFloat16 || a.scalar_type() == kBFloat16));
  });
}

TEST_P(Pointwise, WhereMatchesALoop) {
  for_cases(100, [&] {
    const Sizes sizes = any_sizes();
    const Tensor mask = any_tensor(narrowed(sizes), kBool);
    const Tensor a = any_tensor(narrowed(sizes), any_dtype());
    const Tensor b = any_tensor(narrowed(sizes), any_dtype());
    const Tensor result = at::where(mask, a, b);
    Values expected = broadcast_values(a, result.sizes(), result.scalar_type());
    const Values others = broadcast_values(b, result.sizes(), result.scalar_type());
    const Values picks = broadcast_values(mask, result.sizes(), kBool);
    for (size_t i = 0; i < picks.size(); ++i) expected[i] = picks[i] != 0 ? expected[i] : others[i];
    EXPECT_SAME(values_of(result), expected);
  });
}

TEST_P(Pointwise, IntegerDivisionRoundsAsItsModeSays) {
  for_cases(100, [&] {
    const Sizes sizes = any_sizes();
    const ScalarType dtype = one_of({kByte, kChar, kShort, kInt, kLong, kFloat, kDouble});
    const Tensor a = any_tensor(sizes, dtype);
    const Tensor b = any_tensor(sizes, dtype);
    Values divisors = values_of(b);
    std::ranges::replace(divisors, 0.0, 3.0);
    assign(b, divisors);
    const Values dividends = values_of(a);
    Values floors;
    Values truncs;
    Values remainders;
    for (size_t i = 0; i < divisors.size(); ++i) {
      floors.push_back(std::floor(dividends[i] / divisors[i]));
      truncs.push_back(std::trunc(dividends[i] / divisors[i]));
      remainders.push_back(dividends[i] - floors[i] * divisors[i]);
    }
    EXPECT_SAME(values_of(a.div(b, "floor")), floors);
    EXPECT_SAME(values_of(a.div(b, "trunc")), truncs);
    EXPECT_SAME(values_of(a.remainder(b)), remainders);
  });
}

// Numbers at which some function, or some conversion, changes its behaviour.
const Values kEdges{0,     1,      0.5,   2.5,    1e-3,   0.999,  1.001,      3.14159, 9.1,
                    20.5,  88.5,   89.5,  103.5,  127.5,  255.5,  709.5,      710.3,   745,
                    1e4,   65504,  65520, 0x1p24, 0x1p31, 0x1p63, 1e-7,       6e-8,    1e-20,
                    1e-40, 1e-310, 1e20,  3.4e38, 1e300,  2049,   1.00390625, kInf,    kNaN};

TEST_P(Pointwise, EveryConversionMatchesTheScalarOne) {
  int pair = 0;
  for_cases(300, [&] {
    const Sizes sizes = pair < 100 ? Sizes{333} : any_sizes();
    const Tensor from = any_tensor(sizes, kAllDtypes[pair / 10 % 10]);
    const Tensor to = any_tensor(sizes, kAllDtypes[pair++ % 10]);
    Values values(from.numel());
    for (double& value : values) value = kEdges[below(kEdges.size())] * (one_in(2) ? 1 : -1);
    assign(from, values);

    // A Scalar holds each element exactly, and converts it without any kernel.
    Values expected = values_of(from);
    for (double& value : expected) {
      const Scalar number =
          from.is_floating_point() ? Scalar(value) : Scalar(convert<int64_t>(value));
      value = c10::impl::visit_dtype(to.scalar_type(), [&]<class T>() {
        return static_cast<double>(number.to_unchecked<T>());
      });
    }
    EXPECT_SAME(values_of(to.copy_(from)), expected);
  });
}

struct Unary {
  const char* name;
  double (*model)(double);
};

#define FROM_CMATH(name) {#name, [](double x) { return std::name(x); }}
constexpr Unary kUnaries[] = {
    FROM_CMATH(abs),
    FROM_CMATH(sqrt),
    FROM_CMATH(exp),
    FROM_CMATH(exp2),
    FROM_CMATH(expm1),
    FROM_CMATH(log),
    FROM_CMATH(log2),
    FROM_CMATH(log10),
    FROM_CMATH(log1p),
    FROM_CMATH(sin),
    FROM_CMATH(cos),
    FROM_CMATH(tan),
    FROM_CMATH(asin),
    FROM_CMATH(acos),
    FROM_CMATH(atan),
    FROM_CMATH(sinh),
    FROM_CMATH(cosh),
    FROM_CMATH(tanh),
    FROM_CMATH(asinh),
    FROM_CMATH(acosh),
    FROM_CMATH(atanh),
    FROM_CMATH(erf),
    FROM_CMATH(erfc),
    FROM_CMATH(floor),
    FROM_CMATH(ceil),
    FROM_CMATH(trunc),
    {"round", [](double x) { return std::nearbyint(x); }},
    {"reciprocal", [](double x) { return 1 / x; }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"relu", [](double x) { return x < 0 ? 0 : x; }},
};

// Whether `actual` is within a few units in the last place, or both have underflowed.
bool is_accurate(double actual, double expected, ScalarType dtype) {
  if (!std::isfinite(expected))
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  const double smallest = dtype == kDouble ? 0x1p-1022 : dtype == kHalf ? 0x1p-24 : 0x1p-126;
  const double units = isReducedFloatingType(dtype) ? 1 : 4;
  return std::abs(actual - expected) <= units * epsilon_of(dtype) * std::abs(expected) + smallest;
}

TEST_P(Pointwise, FunctionsAreAccurateOverTheirWholeRangeAndAtTheirEdges) {
  Values values = kEdges;
  for (int i = 0; i < 600; ++i) {
    values.push_back(std::ldexp(1 + static_cast<double>(below(1 << 30)) * 0x1p-30, below(22) - 14));
  }
  for (const double value : Values(values)) values.push_back(-value);

  for (const ScalarType dtype : kRealDtypes) {
    const Tensor input = at::empty({std::ssize(values)}, dtype);
    assign(input, values);
    const Values stored = values_of(input);
    for (const Unary& op : kUnaries) {
      const Values actual = values_of(call(op.name, {input})[0]);
      for (size_t i = 0; i < stored.size(); ++i) {
        const double expected = rounded_to(dtype, op.model(stored[i]));
        if (is_accurate(actual[i], expected, dtype)) continue;
        ADD_FAILURE() << op.name << "(" << stored[i] << ") in " << dtype << " is " << actual[i]
                      << ", off by " << actual[i] - expected;
        break;
      }
    }
  }
}

TEST_P(Pointwise, NaNSurvivesAtEachPlaceOfAVectorsBodyAndTail) {
  constexpr int64_t kLength = 37;
  for (const ScalarType dtype : kRealDtypes) {
    const Tensor half = at::full({kLength}, 0.5, dtype);
    for (int64_t place = 0; place < kLength && !HasFailure(); ++place) {
      SCOPED_TRACE(str(dtype, " at ", place));
      const Tensor x = half.clone();
      x[place] = kNaN;
      const auto expect_kept = [&](const char* name, const Stack& arguments) {
        const Values values = values_of(call(name, arguments)[0]);
        const auto count = std::ranges::count_if(values, [](double v) { return std::isnan(v); });
        EXPECT_TRUE(count == 1 && std::isnan(values[place])) << name;
      };
      for (const char* name :
           {"relu", "relu6", "hardtanh", "leaky_relu", "elu", "gelu", "silu", "mish", "softplus",
            "hardsigmoid", "hardswish", "log_sigmoid", "sigmoid", "tanh", "exp", "log", "round"}) {
        expect_kept(name, {x});
      }
      for (const char* name : {"maximum", "minimum", "clamp_min.Tensor", "pow.Tensor_Tensor"}) {
        expect_kept(name, {x, half});
        expect_kept(name, {half, x});
      }
      expect_kept("clamp", {x, 1, 2});
      expect_kept("clamp_max", {x, 0});
    }
  }
}

}  // namespace
}  // namespace torch::test
