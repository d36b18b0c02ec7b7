#include <autograd/formulas/Formulas.h>

namespace torch::autograd::formulas {

// Each element of the result was made from a group: those scattered to it, and perhaps its own.
GradientPair scatter_reduce_gradients(const Tensor& grad, const Tensor& self, int64_t dim,
                                      const Tensor& index, const Tensor& src, const Tensor& result,
                                      std::string_view reduce, bool include_self) {
  if (index.numel() == 0) return {grad, zeros_like(src)};
  const Tensor everywhere = ones_like(self, kBool);
  const Tensor own_counts = include_self ? everywhere : everywhere.scatter(dim, index, 0);
  const auto of_group = [&](const Tensor& t) {
    return scattered_gradient(t, dim, index, src.sizes());
  };
  const auto count = [&](const Tensor& own, const Tensor& scattered) {
    return (own & own_counts).to(kLong).scatter_add(dim, index, scattered.to(kLong));
  };

  if (reduce == "sum" || reduce == "mean") {
    const Tensor share = reduce == "sum" ? grad : grad / count(everywhere, ones_like(src, kBool));
    return {only_where(own_counts, share), of_group(share)};
  }
  if (reduce == "prod") {
    // The product of the others is that of the group's nonzero factors, unless another is zero.
    const auto nonzero = [](const Tensor& t) { return where(t == 0, 1, t); };
    const Tensor rest =
        nonzero(self).scatter_reduce(dim, index, nonzero(src), reduce, include_self) * grad;
    const Tensor zeros = count(self == 0, src == 0);
    const auto slope = [&](const Tensor& x, const Tensor& product, const Tensor& zeros_in_group) {
      return only_where(zeros_in_group == (x == 0), product / nonzero(x));
    };
    return {only_where(own_counts, slope(self, rest, zeros)),
            slope(src, of_group(rest), of_group(zeros))};
  }
  const Tensor wins = src == of_group(result.detach());
  const Tensor share = grad / count(self == result, wins).clamp_min(1);
  return {only_where(own_counts & (self == result), share), only_where(wins, of_group(share))};
}

GradientPair index_reduce_gradients(const Tensor& grad, const Tensor& self, int64_t dim,
                                    const Tensor& index, const Tensor& source, const Tensor& result,
                                    std::string_view reduce, bool include_self) {
  DimVector sizes(source.dim(), 1);
  if (!sizes.empty()) sizes[maybe_wrap_dim(dim, source.dim())] = index.numel();
  return scatter_reduce_gradients(grad, self, dim, index.reshape(sizes).expand(source.sizes()),
                                  source, result, reduce, include_self);
}

}  // namespace torch::autograd::formulas
