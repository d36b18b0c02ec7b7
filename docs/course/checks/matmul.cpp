#include <checks/Values.h>
#include <tiny/Cuda.h>

namespace tiny {
namespace {

using Multiply = Tensor (*)(const Tensor&, const Tensor&);

void check(Multiply multiply, int64_t m, int64_t k, int64_t n, const char* hint) {
  const Tensor a = uniform({m, k}), b = uniform({k, n});
  expect_values(str("a [", m, ", ", k, "] times a [", k, ", ", n, "]"), multiply(a, b), {m, n},
                product_of(a, b), hint);
}

void naive() {
  check(matmul_naive, 2, 3, 4, "A's rows have k elements, and those of B and C have n.");
  check(matmul_naive, 17, 3, 20, "Use row and column, which count the block's place too.");
}

void one_tile() {
  check(matmul_tiled, kTile, kTile, kTile,
        "Thread (y, x) fills [y][x] of both tiles. It reads what others filled, so it must first "
        "wait for them with __syncthreads().");
}

void many_tiles() {
  check(matmul_tiled, 2 * kTile, kTile, 2 * kTile,
        "The tiles come from this block's rows and columns.");
  check(matmul_tiled, kTile, 3 * kTile, kTile,
        "A's tile moves right and B's moves down. And a quick thread must not refill the tiles "
        "while a slow one reads them, which takes a second barrier.");
}

void edges() {
  const char* hint =
      "Store 0 for what lies past an edge, or the last tile's numbers are used again.";
  check(matmul_tiled, kTile, kTile + 5, kTile, hint);
  check(matmul_tiled, 3, 20, 18, hint);
}

void traffic() {
  const Tensor a = uniform({32, 32}), b = uniform({32, 32});
  const auto reads = [&](Multiply multiply) {
    std::vector<Access> seen;
    accesses = &seen;
    multiply(a, b);
    accesses = nullptr;
    return std::ranges::count_if(
        seen, [&](const Access& each) { return each.array == a.data() || each.array == b.data(); });
  };
  const int64_t tiled = reads(matmul_tiled);
  expect_at_most("the reads of global memory for a product of two [32, 32]", tiled,
                 2 * 32 * 32 * 32 / kTile,
                 "A thread reads one element of A and one of B for each tile, and the rest from "
                 "shared memory.");
  std::cout << '(' << tiled << " reads, against " << reads(matmul_naive) << " with no tiles) ";
}

}  // namespace
}  // namespace tiny

int main() {
  using namespace tiny;
  return run_tasks({{"a thread for each element", naive},
                    {"one tile", one_tile},
                    {"many tiles", many_tiles},
                    {"ragged edges", edges},
                    {"memory traffic", traffic}});
}
