// Sorting, indexing, bags and histograms, and what deterministic algorithms change.
#include <tests/emulation/Emulated.h>
#include <tests/emulation/device/Emulator.h>

namespace torch::test {
namespace {

Tensors both(const std::tuple<Tensor, Tensor>& pair) {
  return {std::get<0>(pair), std::get<1>(pair)};
}

struct Deterministic {
  explicit Deterministic(bool warn_only = false) {
    at::globalContext().setDeterministicAlgorithms(true, warn_only);
  }
  ~Deterministic() { at::globalContext().setDeterministicAlgorithms(false, false); }
};

TEST(Order, IsStableAndPutsNaNLast) {
  for (const int64_t length : {1, 2, 5, 64, 301}) {
    for (const ScalarType dtype : {kByte, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble}) {
      SCOPED_TRACE(str(length, dtype));
      const Tensor x = sample({3, length}, kLong).to(dtype);
      if (isFloatingType(dtype)) x[1].slice(0, 0, length, 3).fill_(kNaN);
      EXPECT_AS_CPU(0, x.argsort(true, 1, false), x.argsort(true, 1, true));
      EXPECT_AS_CPU(0, both(x.topk((length + 1) / 2)));
      EXPECT_AS_CPU(0, both(x.kthvalue((length + 1) / 2)));
      EXPECT_AS_CPU(0, both(x.median(1)));
      EXPECT_AS_CPU(0, both(x.t().sort(0)));
      const Tensor sorted = std::get<0>(x.sort(1));
      EXPECT_AS_CPU(0, torch::searchsorted(sorted, x), torch::searchsorted(sorted, x, true, true));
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

TEST(Indexed, TakesExtremesAndMeansOfEveryDtype) {
  const Tensor rows = torch::tensor({4, 0, 4, 2, 4}, kInt);
  for (const ScalarType dtype : kAllDtypes) {
    const Tensor x = sample({2, 6, 7}, dtype);
    const Tensor values = sample({2, 5, 7}, dtype);
    if (isFloatingType(dtype)) values[0][0][0] = kNaN;
    const Tensor places = sample({2, 5, 7}, kLong).remainder(6);
    for (const char* reduce : {"amax", "amin", "prod", "mean"}) {
      if (dtype == kBool && reduce == std::string_view("mean")) continue;
      SCOPED_TRACE(str(reduce, " of ", dtype));
      EXPECT_AS_CPU(0, x.scatter_reduce(1, places, values, reduce),
                    x.index_reduce(1, rows, values, reduce, /*include_self=*/false));
    }
  }
}

TEST(Indexed, RoundsA16BitSumOnce) {
  const Emulated emulated;
  for (const ScalarType dtype : {kHalf, kBFloat16}) {
    const Tensor ones = torch::ones({2560, 2}, dtype);
    const Tensor zeros = torch::zeros({2560}, kLong);
    EXPECT_VALUES(torch::zeros({1, 2}, dtype).index_add(0, zeros, ones, 2), 5120, 5120);
  }
}

TEST(Bags, MatchInBothDirectionsForEveryRealDtype) {
  const Tensor indices = sample({40}, kLong).remainder(6);
  const Tensor offsets = torch::tensor({0, 9, 9, 30, 37}, kInt);
  for (const ScalarType dtype : {kHalf, kBFloat16, kFloat, kDouble}) {
    const Tensors inputs{sample({5, 6}, dtype).t(), sample({40}, dtype)};
    for (const int64_t mode : {0, 1, 2}) {
      SCOPED_TRACE(str("mode ", mode, " of ", dtype));
      EXPECT_AS_CPU(2, with_gradients({inputs[0]}, [&](const Tensors& x) {
                      return std::get<0>(embedding_bag(x[0], indices, offsets, mode == 1, mode,
                                                       false, {}, true, 2));
                    }));
    }
    EXPECT_AS_CPU(
        2, with_gradients(inputs, [&](const Tensors& x) {
          return std::get<0>(embedding_bag(x[0], indices, offsets, false, 0, false, x[1]));
        }));
  }
}

TEST(Bags, ReportBadIndicesAndOffsetsLater) {
  const Tensor table = counting({3, 1}) + 1;
  const Tensor indices = torch::tensor({1, 7});
  const Emulated emulated;
  EXPECT_VALUES(std::get<0>(embedding_bag(table, indices, torch::tensor({0}))), 2);
  EXPECT_ERROR(Emulated::synchronize(), "the index 7", "3 rows");
  EXPECT_VALUES(std::get<0>(embedding_bag(table, indices, torch::tensor({0, 5}))), 0, 0);
  EXPECT_ERROR(Emulated::synchronize(), "`offsets` should start at 0");
}

TEST(Histogram, CountsAndWeighsEveryDtype) {
  const Tensor bins = sample({600}, kLong).abs();
  for (const ScalarType dtype : kAllDtypes) {
    SCOPED_TRACE(dtype);
    const Tensor x = sample({30, 20}, dtype);
    EXPECT_AS_CPU(64, bins.bincount(x.flatten()));
    if (isFloatingType(dtype)) {
      EXPECT_AS_CPU(0, x.t().histc(7), x.slice(1, 0, 20, 3).histc(4, -1, 0.5));
    } else if (dtype != kBool) {
      EXPECT_AS_CPU(0, x.abs().flatten().bincount());
    }
  }
}

TEST(Deterministic, ScattersTakeNoAtomicsAndAddInTheCpusOrder) {
  const Deterministic deterministic;
  const Tensor values = sample({300, 3}) * 1000;
  const Tensor rows = sample({300}, kLong).remainder(2);
  const Tensor x = sample({2, 3});
  EXPECT_AS_CPU(0, x.index_add(0, rows, values), x.index_copy(0, rows, values));
  const Strings launches = Emulated::launches();
  EXPECT_EQ(std::ranges::count(launches, "destinations"), 2);
}

TEST(Deterministic, PoolingAndInterpolationGiveEachPlaneOneThread) {
  const Deterministic deterministic;
  for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
    const Tensor images = sample({2, 3, 20, 20}).contiguous(format);
    EXPECT_AS_CPU(8, with_gradients({images}, [](const Tensors& x) {
                    return max_pool2d(x[0], {3, 3}, {1, 1}) + avg_pool2d(x[0], {3, 3}, {1, 1});
                  }));
    // The six planes fit in one block, where their 1,944 positions would not.
    int64_t blocks = 0;
    const Emulated emulated;
    with_gradients({images}, [](const Tensors& x) { return max_pool2d(x[0], {3, 3}, {1, 1}); });
    with_gradients({images}, [](const Tensors& x) { return avg_pool2d(x[0], {3, 3}, {1, 1}); });
    for (const emulation::Launch& launch : emulation::launches)
      blocks += std::string_view(launch.name).ends_with(" backward") ? launch.blocks : 0;
    EXPECT_EQ(blocks, 2);
  }
}

TEST(Deterministic, AKernelWithNoOrderedFormThrowsOrWarns) {
  const Tensor bins = torch::tensor({0, 1, 1});
  const Tensor weights = torch::ones({3});
  const Emulated emulated;
  {
    const Deterministic deterministic;
    EXPECT_VALUES(bins.bincount(), 1, 2);
    EXPECT_ERROR(bins.bincount(weights), "bincount with weights", "warn_only");
  }
  const Deterministic lenient(/*warn_only=*/true);
  Warnings warnings;
  EXPECT_VALUES(bins.bincount(weights), 1, 2);
  EXPECT_EQ(warnings.texts.size(), 1);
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
  EXPECT_VALUES(x.scatter_reduce(0, places, x + 4, "amax"), 1, 5, 3);
  EXPECT_ERROR(Emulated::synchronize(), "the index 7");
}

}  // namespace
}  // namespace torch::test
