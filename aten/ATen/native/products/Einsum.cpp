// Products that sum over named dimensions. Each is brought to the form of a matrix product.
//
// A dimension that both operands keep becomes the batch, one that only the left keeps the rows, one
// that only the right keeps the columns, and those that are summed the depth.
//
// In PyTorch: ATen/native/Linear.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/products.h>
#include <ATen/ops/products_native.h>
#include <c10/core/impl/Strides.h>

#include <algorithm>
#include <numeric>

namespace at::native {
namespace {

// A label is a letter, or a negative number for a dimension under "...", counted from its end.
using Labels = DimVector;
constexpr int64_t kEllipsis = '.';

bool has(IntArrayRef list, int64_t item) { return std::ranges::find(list, item) != list.end(); }

DimVector joined(std::initializer_list<IntArrayRef> lists) {
  DimVector all;
  for (const IntArrayRef list : lists) all.append(list.begin(), list.end());
  return all;
}

DimVector sizes_at(const Tensor& tensor, IntArrayRef dims) {
  DimVector sizes;
  for (const int64_t d : dims) sizes.push_back(tensor.size(d));
  return sizes;
}

int64_t count_at(const Tensor& tensor, IntArrayRef dims) {
  return c10::impl::checked_numel(sizes_at(tensor, dims));
}

Labels parse_term(std::string_view term) {
  Labels labels;
  for (size_t i = 0; i < term.size(); ++i) {
    const char symbol = term[i];
    if (symbol == ' ') continue;
    const bool is_ellipsis = term.substr(i).starts_with("...") && !has(labels, kEllipsis);
    TORCH_CHECK(is_ellipsis || (symbol >= 'a' && symbol <= 'z') || (symbol >= 'A' && symbol <= 'Z'),
                "the term '", term, "' should be letters, with at most one '...'");
    labels.push_back(symbol);
    if (is_ellipsis) i += 2;
  }
  return labels;
}

Labels with_ellipsis_as(const Labels& term, int64_t count) {
  Labels labels;
  for (const int64_t label : term) {
    if (label != kEllipsis) labels.push_back(label);
    for (int64_t d = -count; label == kEllipsis && d < 0; ++d) labels.push_back(d);
  }
  return labels;
}

struct Equation {
  std::vector<Labels> inputs;  // A label for each dimension of each operand.
  Labels order;                // Each label once: those of the result, and then those to sum over.
  int64_t result_rank = 0;
};

Equation parse_equation(std::string_view text, TensorList tensors) {
  const size_t arrow = text.find("->");
  std::string_view terms = text.substr(0, arrow);
  TORCH_CHECK(std::ranges::count(terms, ',') + 1 == std::ssize(tensors), "the equation '", text,
              "' does not have a term for each of ", tensors.size(), " operands");
  Equation equation;
  Labels all;
  int64_t most_hidden = 0;
  for (const Tensor& tensor : tensors) {
    const std::string_view written = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(terms.size(), written.size() + 1));
    const Labels term = parse_term(written);
    const int64_t hidden = std::max<int64_t>(tensor.dim() - std::ssize(term) + 1, 0);
    const Labels& labels = equation.inputs.emplace_back(with_ellipsis_as(term, hidden));
    TORCH_CHECK(std::ssize(labels) == tensor.dim(), "the term '", written,
                "' does not suit the sizes ", tensor.sizes());
    if (has(term, kEllipsis)) most_hidden = std::max(most_hidden, hidden);
    all.append(labels.begin(), labels.end());
  }
  std::ranges::sort(all);

  // With no arrow, the result has the "...", and then the letters that come once, alphabetically.
  if (arrow != std::string_view::npos)
    equation.order = with_ellipsis_as(parse_term(text.substr(arrow + 2)), most_hidden);
  for (const int64_t label : all) {
    const bool is_kept =
        arrow == std::string_view::npos && (label < 0 || std::ranges::count(all, label) == 1);
    if (is_kept && !has(equation.order, label)) equation.order.push_back(label);
  }
  for (const int64_t label : equation.order) {
    TORCH_CHECK(has(all, label) && std::ranges::count(equation.order, label) == 1,
                "in the equation '", text, "' the result's '", static_cast<char>(label),
                "' should come once, and be in an operand");
  }
  equation.result_rank = std::ssize(equation.order);
  for (const int64_t label : all) {
    if (!has(equation.order, label)) equation.order.push_back(label);
  }
  return equation;
}

// A view with one dimension for each of `order`, which has size 1 where the operand lacks it.
Tensor aligned(Tensor tensor, Labels labels, const Labels& order) {
  for (int64_t d = tensor.dim() - 1; d > 0; --d) {
    const int64_t first = std::ranges::find(labels, labels[d]) - labels.begin();
    if (first == d) continue;
    TORCH_CHECK(tensor.size(first) == tensor.size(d), "an operand has '",
                static_cast<char>(labels[d]), "' with the sizes ", tensor.size(first), " and ",
                tensor.size(d));
    tensor = tensor.diagonal(0, first, d).movedim(-1, first);
    labels.erase(labels.begin() + d);
  }
  DimVector dims;
  for (const int64_t label : order) {
    if (!has(labels, label)) {
      labels.push_back(label);
      tensor = tensor.unsqueeze(-1);
    }
    dims.push_back(std::ranges::find(labels, label) - labels.begin());
  }
  return tensor.permute(dims);
}

// `(left * right).sum(summed, true)` for aligned operands, as one batch of matrix products.
Tensor contract(const Tensor& left, const Tensor& right, IntArrayRef summed) {
  if (summed.empty()) return left * right;
  DimVector batch;
  DimVector rows;
  DimVector columns;
  for (int64_t d = 0; d < left.dim(); ++d) {
    if (has(summed, d)) continue;
    (left.size(d) == 1 ? columns : (right.size(d) == 1 ? rows : batch)).push_back(d);
  }
  const int64_t count = count_at(left, batch);
  const int64_t depth = count_at(left, summed);
  const DimVector order = joined({batch, rows, summed, columns});
  const Tensor product = at::bmm(left.permute(order).reshape({count, count_at(left, rows), depth}),
                                 right.permute(joined({batch, summed, columns, rows}))
                                     .reshape({count, depth, count_at(right, columns)}));
  const DimVector sizes = joined({sizes_at(left, batch), sizes_at(left, rows),
                                  DimVector(summed.size(), 1), sizes_at(right, columns)});
  DimVector places(order.size());
  std::iota(places.begin(), places.end(), 0);
  return product.view(sizes).movedim(places, order);
}

void check_broadcast(const std::vector<Tensor>& operands, const Labels& order) {
  for (int64_t d = 0; d < std::ssize(order); ++d) {
    int64_t size = 1;
    for (const Tensor& operand : operands) {
      if (size == 1) size = operand.size(d);
      TORCH_CHECK(operand.size(d) == 1 || operand.size(d) == size, "the operands have '",
                  order[d] < 0 ? std::string("...") : std::string(1, static_cast<char>(order[d])),
                  "' with the sizes ", size, " and ", operand.size(d));
    }
  }
}

}  // namespace

Tensor einsum(std::string_view equation, TensorList tensors, OptionalIntArrayRef /*path*/) {
  // Give every operand the same dimensions in the same order, so that they broadcast.
  const auto [inputs, order, result_rank] = parse_equation(equation, tensors);
  std::vector<Tensor> operands;
  operands.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i)
    operands.push_back(aligned(tensors[i], inputs[i], order));
  check_broadcast(operands, order);

  // A dimension is summed as soon as no later operand has it.
  Tensor result = operands[0];
  for (auto next = operands.begin() + 1; next != operands.end(); ++next) {
    DimVector shared;
    for (int64_t d = result_rank; d < result.dim(); ++d) {
      if (std::any_of(next + 1, operands.end(),
                      [d](const Tensor& later) { return later.size(d) != 1; }))
        continue;
      if (result.size(d) != 1 && next->size(d) != 1) {
        shared.push_back(d);
      } else if (Tensor& owner = result.size(d) != 1 ? result : *next; owner.size(d) != 1) {
        owner = owner.sum(d, /*keepdim=*/true);
      }
    }
    result = contract(result, *next, shared);
  }

  // The summed dimensions come last. Only a lone operand has not had them summed yet.
  if (result.dim() == result_rank) return result;
  if (operands.size() > 1) return result.view(result.sizes().slice(0, result_rank));
  DimVector summed(static_cast<size_t>(result.dim() - result_rank));
  std::iota(summed.begin(), summed.end(), result_rank);
  return result.sum(IntArrayRef(summed));
}

Tensor tensordot(const Tensor& self, const Tensor& other, IntArrayRef dims_self,
                 IntArrayRef dims_other) {
  TORCH_CHECK(dims_self.size() == dims_other.size(), "the dimensions ", dims_self,
              " do not pair up with ", dims_other);
  check_alike(self, other, "other");
  Tensor left = self;
  Tensor right = other;
  for (size_t i = 0; i < dims_self.size(); ++i) {
    const int64_t a = self.size(dims_self[i]);
    const int64_t b = other.size(dims_other[i]);
    if (a == b) continue;
    TORCH_CHECK(a == 1 || b == 1, "dimension ", dims_self[i], " of the sizes ", self.sizes(),
                " does not match dimension ", dims_other[i], " of ", other.sizes());
    // What the other operand merely repeats can be summed beforehand.
    if (b == 1) left = left.sum(dims_self[i], true, self.scalar_type());
    if (a == 1) right = right.sum(dims_other[i], true, self.scalar_type());
  }

  // [rows, summed] @ [summed, columns]
  const auto others = [](const Tensor& tensor, IntArrayRef dims) {
    const DimSet summed(dims, tensor.dim());
    DimVector kept;
    for (int64_t d = 0; d < tensor.dim(); ++d) {
      if (!summed.has(d)) kept.push_back(d);
    }
    return kept;
  };
  const DimVector rows = others(left, dims_self);
  const DimVector columns = others(right, dims_other);
  const int64_t depth = count_at(left, dims_self);
  return left.permute(joined({rows, dims_self}))
      .reshape({count_at(left, rows), depth})
      .mm(right.permute(joined({dims_other, columns})).reshape({depth, count_at(right, columns)}))
      .view(joined({sizes_at(left, rows), sizes_at(right, columns)}));
}

}  // namespace at::native
