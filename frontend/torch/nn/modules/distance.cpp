#include <ATen/ops/distances.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/modules/distance.h>

namespace torch::nn {

Tensor functional::cosine_similarity(const Tensor& x1, const Tensor& x2,
                                     const CosineSimilarityFuncOptions& options) {
  return at::cosine_similarity(x1, x2, options.dim(), options.eps());
}

Tensor functional::pairwise_distance(const Tensor& x1, const Tensor& x2,
                                     const PairwiseDistanceFuncOptions& options) {
  return at::pairwise_distance(x1, x2, options.p(), options.eps(), options.keepdim());
}

void CosineSimilarityImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this).add("dim", options.dim()).add("eps", options.eps());
}

void PairwiseDistanceImpl::pretty_print(std::ostream& out) const {
  impl::Printer(out, *this)
      .add("p", options.p())
      .add("eps", options.eps())
      .add("keepdim", options.keepdim());
}

}  // namespace torch::nn
