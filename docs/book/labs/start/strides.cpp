// Lab: compute a view's strides. The text is docs/book/labs/strides.md.
#include "checks/strides.h"

using lab::Geometry;  // struct { Numbers sizes; Numbers strides; int64_t offset; }
using lab::Numbers;   // std::vector<int64_t>

// A new tensor, in which the last index runs fastest.
Geometry contiguous(const Numbers& sizes) {
  return {};  // TODO, step 1.
}

Geometry transpose(Geometry x, int64_t a, int64_t b) {
  return x;  // TODO, step 2.
}

// Python's start:stop:step along `dim`, where 0 <= start < stop <= x.sizes[dim] and step > 0.
Geometry slice(Geometry x, int64_t dim, int64_t start, int64_t stop, int64_t step) {
  return x;  // TODO, step 3.
}

// Repeats `x` along its dimensions of size 1, and along any new ones in front.
Geometry expand(const Geometry& x, const Numbers& sizes) {
  return x;  // TODO, step 4.
}

// The elements x[i][i] of a matrix, which need not be square.
Geometry diagonal(const Geometry& x) {
  return x;  // TODO, step 5.
}

// The same elements in the same order with other sizes, or nothing if no strides can do that.
std::optional<Geometry> view(const Geometry& x, const Numbers& sizes) {
  return std::nullopt;  // TODO, step 6.
}

int main() { return lab::check_strides({contiguous, transpose, slice, expand, diagonal, view}); }
