// The checks of the lab "Compute a view's strides". The library gives the right answers.
#pragma once

#include <optional>

#include "steps.h"

namespace lab {

using Numbers = std::vector<int64_t>;

struct Geometry {
  Numbers sizes;
  Numbers strides;
  int64_t offset = 0;
};

struct Views {
  Geometry (*contiguous)(const Numbers& sizes);
  Geometry (*transpose)(Geometry x, int64_t a, int64_t b);
  Geometry (*slice)(Geometry x, int64_t dim, int64_t start, int64_t stop, int64_t step);
  Geometry (*expand)(const Geometry& x, const Numbers& sizes);
  Geometry (*diagonal)(const Geometry& x);
  std::optional<Geometry> (*view)(const Geometry& x, const Numbers& sizes);
};

inline Geometry geometry_of(const torch::Tensor& x) {
  return {x.sizes().vec(), x.strides().vec(), x.storage_offset()};
}

inline std::string describe(const std::optional<Geometry>& x) {
  if (!x) return "no view";
  return c10::str("sizes ", c10::IntArrayRef(x->sizes), " strides ", c10::IntArrayRef(x->strides),
                  " offset ", x->offset);
}

// Nothing ever steps along a dimension of size 1, so any stride will do there.
inline bool same_elements(const Geometry& a, const Geometry& b) {
  if (a.sizes != b.sizes || a.strides.size() != b.strides.size()) return false;
  for (size_t d = 0; d < a.sizes.size(); ++d) {
    if (a.sizes[d] != 1 && a.strides[d] != b.strides[d]) return false;
  }
  return a.offset == b.offset;
}

inline void expect_geometry(const std::string& call, const std::optional<Geometry>& yours,
                            const torch::Tensor& answer) {
  const auto right = answer.defined() ? std::optional(geometry_of(answer)) : std::nullopt;
  expect(yours && right ? same_elements(*yours, *right) : !yours && !right, call, "\n   gives     ",
         describe(yours), "\n   should be ", describe(right));
}

// Calls `check` with tensors of many layouts, the plainest first, and words for each.
inline void for_each_layout(
    const std::function<void(const torch::Tensor&, const std::string&)>& check) {
  const torch::Tensor matrix = torch::empty({4, 6}), cube = torch::empty({2, 3, 4});
  for (const torch::Tensor& x :
       {matrix, matrix.t(), matrix.slice(1, 2), matrix.slice(1, 1, 6, 2), matrix.slice(0, 1, 4, 2),
        matrix[1], matrix.slice(0, 2, 3), matrix.slice(1, 2, 3), matrix[1].expand({2, 6}), cube,
        cube.permute({2, 0, 1}), cube.transpose(0, 1), cube.slice(2, 1, 3),
        cube.as_strided({3, 1, 4}, {4, 7, 1})}) {
    check(x, "on " + describe(geometry_of(x)) + ", ");
  }
}

// Every way to spread `numel` elements over `dims` dimensions.
inline std::vector<Numbers> shapes_of(int64_t numel, int dims) {
  if (dims == 1) return {{numel}};
  std::vector<Numbers> shapes;
  for (int64_t last = numel; last > 0; --last) {
    if (numel % last != 0) continue;
    for (Numbers& shape : shapes_of(numel / last, dims - 1)) {
      shape.push_back(last);
      shapes.push_back(shape);
    }
  }
  return shapes;
}

inline int check_strides(const Views& yours) {
  using c10::IntArrayRef;
  using c10::str;
  using torch::Tensor;

  const auto contiguous = [&] {
    for (const Numbers& sizes : {Numbers{2, 3}, {5}, {2, 3, 4}, {3, 1, 2, 5}, {}}) {
      expect_geometry(str("contiguous(", IntArrayRef(sizes), ")"), yours.contiguous(sizes),
                      torch::empty(sizes));
    }
  };
  const auto transpose = [&](const Tensor& x, const std::string& on) {
    for (int64_t a = 0; a < x.dim(); ++a) {
      for (int64_t b = 0; b < x.dim(); ++b) {
        expect_geometry(str(on, "transpose(", a, ", ", b, ")"),
                        yours.transpose(geometry_of(x), a, b), x.transpose(a, b));
      }
    }
  };
  const auto slice = [&](const Tensor& x, const std::string& on) {
    for (int64_t step = 1; step <= 3; ++step) {
      for (int64_t dim = 0; dim < x.dim(); ++dim) {
        for (int64_t start = 0; start < x.size(dim); ++start) {
          for (int64_t stop = x.size(dim); stop > start; --stop) {
            expect_geometry(str(on, "slice(", dim, ", ", start, ", ", stop, ", ", step, ")"),
                            yours.slice(geometry_of(x), dim, start, stop, step),
                            x.slice(dim, start, stop, step));
          }
        }
      }
    }
  };
  const auto expand = [&](const Tensor& x, const std::string& on) {
    Numbers sizes = x.sizes().vec();
    std::replace(sizes.begin(), sizes.end(), 1, 5);
    for (int64_t added = 0; added < 3; ++added) {
      expect_geometry(str(on, "expand(", IntArrayRef(sizes), ")"),
                      yours.expand(geometry_of(x), sizes), x.expand(sizes));
      sizes.insert(sizes.begin(), added + 2);
    }
  };
  const auto diagonal = [&](const Tensor& x, const std::string& on) {
    if (x.dim() != 2) return;
    expect_geometry(on + "diagonal()", yours.diagonal(geometry_of(x)), x.diagonal());
  };
  const auto view = [&](const Tensor& x, const std::string& on) {
    for (int dims = 1; dims <= 4; ++dims) {
      for (const Numbers& sizes : shapes_of(x.numel(), dims)) {
        const Tensor reshaped = x.reshape(sizes);  // A view if there is one, and else a copy.
        expect_geometry(str(on, "view(", IntArrayRef(sizes), ")"),
                        yours.view(geometry_of(x), sizes),
                        reshaped.is_alias_of(x) ? reshaped : Tensor());
      }
    }
  };
  return run_steps({{"contiguous", contiguous},
                    {"transpose", [&] { for_each_layout(transpose); }},
                    {"slice", [&] { for_each_layout(slice); }},
                    {"expand", [&] { for_each_layout(expand); }},
                    {"diagonal", [&] { for_each_layout(diagonal); }},
                    {"view", [&] { for_each_layout(view); }}});
}

}  // namespace lab
