#include <checks/Values.h>
#include <tiny/Cuda.h>

namespace tiny {
namespace {

// What each thread of two blocks gets from `function`. The second block's threads run backwards.
Tensor in_each_thread(int threads, const std::function<float(float)>& function) {
  const Tensor got = empty({2, threads});
  emulation::run_grid(2, threads, [&] {
    const float result = function(threadIdx.x + 1000.0F * blockIdx.x);
    got.data()[blockIdx.x * threads + threadIdx.x] = result;
  });
  return got;
}

std::vector<float> totals(int threads, float scale = 1) {
  const float first = threads * (threads - 1) / 2.0F;
  std::vector<float> expected(threads, scale * first);
  expected.resize(2 * threads, scale * (first + 1000.0F * threads));
  return expected;
}

void warps() {
  expect_values("warp_sum(the lane's number), in each lane", in_each_thread(kWarp, warp_sum),
                {2, kWarp}, totals(kWarp),
                "Add the value from a gap of 16, then 8, 4, 2 and 1. Every lane takes part.");
}

void blocks() {
  expect_values("block_sum(the thread's number), in each thread",
                in_each_thread(kThreads, block_sum), {2, kThreads}, totals(kThreads),
                "One lane of each warp writes to a __shared__ array. A thread may read that only "
                "after a __syncthreads(), since the other warps may not have started.");
}

void twice() {
  const auto both = [](float value) {
    const float first = block_sum(value);
    return first + block_sum(2 * value);
  };
  has_slow_warps = true;
  const Tensor got = in_each_thread(kThreads, both);
  has_slow_warps = false;
  expect_values("block_sum(x) + block_sum(2 * x), in each thread", got, {2, kThreads},
                totals(kThreads, 3),
                "A quick warp wrote for the second call while a slow one had yet to read for the "
                "first. That needs another barrier.");
}

void rows() {
  for (const int64_t columns : {kThreads, 5, 300}) {
    const Tensor matrix = uniform({3, columns});
    expect_values(str("the sums of 3 rows of ", columns), sum_rows(matrix), {3, 1},
                  product_of(matrix, full({columns, 1}, 1)),
                  "Each thread first adds up its share of the row, which may be nothing. Then all "
                  "of them call block_sum, and one writes.");
  }
}

void coalescing() {
  const Tensor row = uniform({1, 4 * kThreads});
  std::vector<Access> seen;
  accesses = &seen;
  sum_rows(row);
  accesses = nullptr;
  std::vector<Sizes> reads(kThreads);
  for (const Access& each : seen) {
    if (each.array == row.data()) reads[each.thread].push_back(each.index);
  }
  for (const Sizes& own : reads) {
    expect("the reads of one thread, for a row 4 times the block", own.size(), 4,
           "Share the row evenly, and read each element once.");
  }
  expect("the first elements that threads 0, 1 and 2 read",
         Sizes{reads[0][0], reads[1][0], reads[2][0]}, {0, 1, 2},
         "A warp's reads become one transaction if they are neighbours. So give a thread every "
         "kThreads-th element, and not a stretch of its own as on a CPU.");
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"a warp", warps},
                    {"a block", blocks},
                    {"two calls in a row", twice},
                    {"rows of any length", rows},
                    {"coalesced reads", coalescing}});
}
