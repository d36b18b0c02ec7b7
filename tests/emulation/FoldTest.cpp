// Reductions, scans, sorting and indexing.
#include <tests/emulation/Emulated.h>

namespace torch::test {
namespace {

Tensors both(const std::tuple<Tensor, Tensor>& pair) {
  return {std::get<0>(pair), std::get<1>(pair)};
}

TEST(Reduce, TakesEveryDtype) {
  for (const ScalarType dtype : kAllDtypes) {
    SCOPED_TRACE(dtype);
    const Tensor x = sample({7, 9}, dtype);
    EXPECT_AS_CPU(8, x.sum(1), x.sum(0, false, kFloat), x.sum(0, false, kChar), x.prod(0),
                  x.amax(1), x.amin(0), x.any(1), x.all(0));
    EXPECT_AS_CPU(0, both(x.max(1)));
    EXPECT_AS_CPU(0, both(x.min(0)));
  }
}

TEST(Reduce, FoldsAnyDimensionsOfAnyLayout) {
  const std::vector<std::vector<int64_t>> choices{{0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}};
  const Tensor base = sample({3, 5, 70}, kLong);
  for (const Tensor& x : {base, base.permute({2, 0, 1}), base.slice(2, 1, 70, 3),
                          base.slice(1, 0, 1).expand({3, 4, 70}), base.slice(0, 0, 1)}) {
    for (const auto& dims : choices) {
      SCOPED_TRACE(str(x.strides(), IntArrayRef(dims)));
      EXPECT_AS_CPU(0, x.sum(dims));
    }
  }
}

TEST(Reduce, SharesLongFoldsAmongBlocks) {
  for (const auto& [rows, columns] : {std::pair(20011, 1), {4099, 3}, {600, 40}}) {
    const Tensor x = sample({rows, columns}, kInt);
    EXPECT_AS_CPU(0, x.sum(0));
    EXPECT_EQ(Emulated::launches(), (Strings{"Sum", "Sum"}));
    EXPECT_AS_CPU(0, x.argmax(0), x.t().contiguous().argmin(1));
  }
  const Tensor more_results_than_threads = sample({2, 33001});
  EXPECT_AS_CPU(2, more_results_than_threads.mean(0));
}

TEST(Reduce, TreatsNaNAndInfinityAsTheCpuDoes) {
  const Tensor x =
      torch::tensor({1.0, kNaN, 3.0, kNaN, -kInf, -kInf, -kInf, -kInf, 2.0, kInf, 2.0, kInf})
          .view({3, 4});
  EXPECT_AS_CPU(0, x.argmax(1), x.argmin(1), x.amax(1), x.sum(1), x.nansum(1), x.var(1),
                x.logsumexp(1), x.norm(kInf, {1}), x.logcumsumexp(1).slice(1, 1));
  const Tensor edges = torch::tensor(std::vector<int64_t>{INT64_MAX, INT64_MIN, INT64_MAX - 1});
  EXPECT_AS_CPU(0, edges.min(), edges.max(), edges.sum());
}

TEST(Reduce, FindsNormsAndLogSumExpInEveryRealDtype) {
  for (const ScalarType dtype : {kHalf, kBFloat16, kFloat, kDouble}) {
    SCOPED_TRACE(dtype);
    const Tensor x = sample({5, 700}, dtype);
    for (const double order : {0.0, 1.0, 2.0, 2.5, -1.0, kInf, -kInf}) {
      SCOPED_TRACE(order);
      EXPECT_AS_CPU(16, x.norm(order, {0}), x.norm(order, {1}));
    }
    EXPECT_AS_CPU(16, x.logsumexp(0), x.logsumexp(1), x.var(1), x.std(0), x.prod(0));
    EXPECT_AS_CPU(16, x.abs().cumsum(1), (x + 4).logcumsumexp(1));
    EXPECT_AS_CPU(0, both(x.cummax(1)));
  }
}

TEST(Reduce, ReadsSixteenBitRealsWithoutACopy) {
  const Tensor x = sample({4, 20}, kBFloat16);
  const Emulated emulated;
  for (const Tensor& result : {x.prod(1), x.norm(), x.logsumexp(1), x.var(1), x.cumsum(1)})
    EXPECT_EQ(result.scalar_type(), kBFloat16);
  EXPECT_EQ(Emulated::launches(), (Strings{"Prod", "vector norm", "logsumexp", "moments", "scan"}));
}

TEST(Moments, KeepTheirDigitsFarFromZero) {
  for (const ScalarType dtype : {kFloat, kDouble}) {
    const Tensor x = sample({3, 1500, 2}, dtype) + 1e4;
    EXPECT_AS_CPU(16, x.var(1), x.flatten(1).var(1), x.var());
  }
}

TEST(Scan, CarriesBetweenSegments) {
  for (const int64_t length : {1, 32, 33, 1100}) {
    SCOPED_TRACE(length);
    const Tensor x = sample({2, length, 3}, kLong);
    const Tensor reals = x.to(kFloat);
    reals[1][length / 2][0] = kNaN;
    EXPECT_AS_CPU(0, x.cumsum(1), x.cumprod(1), reals.cumsum(1), x.flatten().cumsum(0));
    EXPECT_AS_CPU(0, both(x.cummax(1)));
    EXPECT_AS_CPU(0, both(reals.cummin(1)));
  }
}

TEST(Order, IsStableAndPutsNaNLast) {
  for (const int64_t length : {1, 2, 5, 64, 301}) {
    for (const ScalarType dtype : {kLong, kFloat, kDouble}) {
      SCOPED_TRACE(str(length, dtype));
      const Tensor x = sample({3, length}, kLong).to(dtype);
      if (dtype != kLong) x[1].slice(0, 0, length, 3).fill_(kNaN);
      EXPECT_AS_CPU(0, x.argsort(true, 1, false), x.argsort(true, 1, true));
      EXPECT_AS_CPU(0, both(x.topk((length + 1) / 2)));
      EXPECT_AS_CPU(0, both(x.kthvalue((length + 1) / 2)));
      const Tensor sorted = std::get<0>(x.sort(1));
      EXPECT_AS_CPU(0, torch::searchsorted(sorted, x), torch::searchsorted(sorted, x, false, true));
    }
  }
}

TEST(Indexed, ReadsWritesAndCombinesEveryDtype) {
  const Tensor rows = torch::tensor({4, 0, 4, 2, 4});
  const Tensor distinct = torch::tensor({3, 1, 0, 5, 2});
  for (const ScalarType dtype : kAllDtypes) {
    SCOPED_TRACE(dtype);
    // Small whole numbers add up exactly in any order.
    const Tensor x = sample({6, 21}, kChar).to(dtype);
    const Tensor values = sample({5, 21}, kChar).clamp(-2, 2).to(dtype);
    const Tensor places = sample({5, 21}, kLong).remainder(6);
    EXPECT_AS_CPU(0, x.index_select(0, rows), x.index_select(1, rows), x.gather(0, places),
                  x.index({rows - 6, distinct}), x.index_copy(0, distinct, values),
                  x.index_add(0, rows, values), x.scatter_add(0, places, values),
                  x.scatter(0, places, values, "multiply"));
  }
}

TEST(Indexed, FindsTheTrueElements) {
  const Tensor mask = sample({3, 1, 400}, kBool);
  const Tensor x = sample({3, 1, 400});
  EXPECT_AS_CPU(0, mask.nonzero(), x.masked_select(mask));
}

TEST(Indexed, ReportsABadIndexLaterAndSkipsIt) {
  const Tensor x = counting({3}) + 1;
  const Tensor places = torch::tensor({1, 7});
  const Emulated emulated;
  EXPECT_VALUES(x.index({places}), 2, 0);
  EXPECT_RAISES(c10::IndexError, Emulated::synchronize(), "the index 7", "whose size is 3");
  EXPECT_VALUES(x.scatter(0, places, 9), 1, 9, 3);
  EXPECT_ERROR(Emulated::synchronize(), "the index 7");
  EXPECT_VALUES(x.scatter_add(0, places, x), 1, 3, 3);
  EXPECT_ERROR(Emulated::synchronize(), "the index 7");
}

}  // namespace
}  // namespace torch::test
