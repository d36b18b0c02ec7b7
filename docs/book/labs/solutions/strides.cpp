// A solution to the lab "Compute a view's strides".
#include "checks/strides.h"

using lab::Geometry;  // struct { Numbers sizes; Numbers strides; int64_t offset; }
using lab::Numbers;   // std::vector<int64_t>

// A new tensor, in which the last index runs fastest.
Geometry contiguous(const Numbers& sizes) {
  Numbers strides(sizes.size());
  int64_t step = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    strides[d] = step;
    step *= sizes[d];
  }
  return {sizes, strides, 0};
}

Geometry transpose(Geometry x, int64_t a, int64_t b) {
  std::swap(x.sizes[a], x.sizes[b]);
  std::swap(x.strides[a], x.strides[b]);
  return x;
}

// Python's start:stop:step along `dim`, where 0 <= start < stop <= x.sizes[dim] and step > 0.
Geometry slice(Geometry x, int64_t dim, int64_t start, int64_t stop, int64_t step) {
  x.offset += start * x.strides[dim];
  x.sizes[dim] = (stop - start + step - 1) / step;
  x.strides[dim] *= step;
  return x;
}

// Repeats `x` along its dimensions of size 1, and along any new ones in front.
Geometry expand(const Geometry& x, const Numbers& sizes) {
  Numbers strides(sizes.size(), 0);
  const size_t added = sizes.size() - x.sizes.size();
  for (size_t d = 0; d < x.sizes.size(); ++d) {
    if (x.sizes[d] != 1) strides[added + d] = x.strides[d];
  }
  return {sizes, strides, x.offset};
}

// The elements x[i][i] of a matrix, which need not be square.
Geometry diagonal(const Geometry& x) {
  return {{std::min(x.sizes[0], x.sizes[1])}, {x.strides[0] + x.strides[1]}, x.offset};
}

// The same elements in the same order with other sizes, or nothing if no strides can do that.
std::optional<Geometry> view(const Geometry& x, const Numbers& sizes) {
  // Merge the old dimensions into runs of evenly spaced elements.
  struct Run {
    int64_t size, stride;
  };
  std::vector<Run> runs;
  for (size_t d = 0; d < x.sizes.size(); ++d) {
    if (x.sizes[d] == 1) continue;
    if (!runs.empty() && runs.back().stride == x.sizes[d] * x.strides[d]) {
      runs.back() = {runs.back().size * x.sizes[d], x.strides[d]};
    } else {
      runs.push_back({x.sizes[d], x.strides[d]});
    }
  }

  // Cut each new dimension from a run, the last first. None may straddle two.
  Numbers strides(sizes.size(), 1);
  for (size_t d = sizes.size(); d-- > 0;) {
    if (sizes[d] == 1) continue;
    Run& run = runs.back();
    if (run.size % sizes[d] != 0) return std::nullopt;
    strides[d] = run.stride;
    run = {run.size / sizes[d], run.stride * sizes[d]};
    if (run.size == 1) runs.pop_back();
  }
  return Geometry{sizes, strides, x.offset};
}

int main() { return lab::check_strides({contiguous, transpose, slice, expand, diagonal, view}); }
