#include <ATen/ops/rearrange.h>
#include <ATen/ops/views.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/adaptive.h>
#include <torch/nn/modules/container/sequential.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace torch::nn {
namespace {

// The log-probabilities of the classes of one cluster, given that the class is among them.
Tensor within_cluster(const ModuleList& tail, int64_t cluster, const Tensor& input) {
  return tail->at<SequentialImpl>(cluster).forward(input).log_softmax(1);
}

}  // namespace

AdaptiveLogSoftmaxWithLossImpl::AdaptiveLogSoftmaxWithLossImpl(int64_t in_features,
                                                               int64_t n_classes,
                                                               std::vector<int64_t> first_classes)
    : AdaptiveLogSoftmaxWithLossImpl(
          AdaptiveLogSoftmaxWithLossOptions(in_features, n_classes, std::move(first_classes))) {}

AdaptiveLogSoftmaxWithLossImpl::AdaptiveLogSoftmaxWithLossImpl(
    AdaptiveLogSoftmaxWithLossOptions settings)
    : options(std::move(settings)) {
  AdaptiveLogSoftmaxWithLossImpl::reset();
}

void AdaptiveLogSoftmaxWithLossImpl::reset() {
  cutoffs = options.cutoffs();
  cutoffs.push_back(options.n_classes());
  TORCH_CHECK(cutoffs.size() > 1 && cutoffs[0] > 0 &&
                  std::ranges::adjacent_find(cutoffs, std::greater_equal()) == cutoffs.end(),
              "AdaptiveLogSoftmaxWithLoss: the cutoffs should rise from 1 to ",
              options.n_classes() - 1, " at most, not be ", IntArrayRef(options.cutoffs()));
  TORCH_CHECK(options.div_value() > 0,
              "AdaptiveLogSoftmaxWithLoss: div_value should be positive, not ",
              options.div_value());
  shortlist_size = cutoffs[0];
  n_clusters = std::ssize(cutoffs) - 1;
  head_size = shortlist_size + n_clusters;
  const int64_t features = options.in_features();
  head =
      register_module("head", Linear(LinearOptions(features, head_size).bias(options.head_bias())));
  tail = register_module("tail", ModuleList());
  for (int64_t i = 0; i < n_clusters; ++i) {
    const int64_t width =
        Scalar(static_cast<double>(features) / std::pow(options.div_value(), i + 1)).toLong();
    const Linear narrowing(LinearOptions(features, width).bias(false));
    const Linear scoring(LinearOptions(width, cutoffs[i + 1] - cutoffs[i]).bias(false));
    tail->push_back(Sequential(narrowing, scoring));
  }
}

void AdaptiveLogSoftmaxWithLossImpl::reset_parameters() {
  for (const auto& module : modules(/*include_self=*/false)) {
    if (auto* layer = module->as<Linear>()) layer->reset_parameters();
  }
}

ASMoutput AdaptiveLogSoftmaxWithLossImpl::forward(const Tensor& input, const Tensor& target) {
  const impl::TracedCall call(*this);
  TORCH_CHECK(target.dim() <= 1 && input.dim() == target.dim() + 1 &&
                  input.sizes().slice(0, target.dim()) == target.sizes(),
              "AdaptiveLogSoftmaxWithLoss: expected [batch, features] and [batch], or one example, "
              "not the sizes ",
              input.sizes(), " and ", target.sizes());
  const Tensor batch = at::atleast_2d(input);
  const Tensor classes = at::atleast_1d(target).to(kLong);
  TORCH_CHECK(((classes >= 0) & (classes < options.n_classes())).all().item<bool>(),
              "AdaptiveLogSoftmaxWithLoss: the targets run from ", classes.min().item(), " to ",
              classes.max().item(), ", but there are ", options.n_classes(), " classes");

  Tensor in_head = classes;
  Tensor within = batch.new_zeros(classes.sizes());
  for (int64_t i = 0; i < n_clusters; ++i) {
    const Tensor is_member = (classes >= cutoffs[i]) & (classes < cutoffs[i + 1]);
    const Tensor rows = is_member.nonzero().squeeze(1);
    if (rows.numel() == 0) continue;
    const Tensor columns = classes.index_select(0, rows).unsqueeze(1) - cutoffs[i];
    const Tensor own = within_cluster(tail, i, batch.index_select(0, rows)).gather(1, columns);
    within = within.index_copy(0, rows, own.squeeze(1).to(within.scalar_type()));
    in_head = in_head.masked_fill(is_member, shortlist_size + i);
  }
  const Tensor output =
      within + head(batch).log_softmax(1).gather(1, in_head.unsqueeze(1)).squeeze(1);
  return {target.dim() == 0 ? output.squeeze(0) : output, -output.mean().item<double>()};
}

Tensor AdaptiveLogSoftmaxWithLossImpl::_get_full_log_prob(const Tensor& input,
                                                          const Tensor& head_output) {
  const Tensor of_head = head_output.log_softmax(1);
  std::vector<Tensor> parts{of_head.narrow(1, 0, shortlist_size)};
  for (int64_t i = 0; i < n_clusters; ++i)
    parts.push_back(within_cluster(tail, i, input) + of_head.narrow(1, shortlist_size + i, 1));
  return at::cat(parts, 1);
}

Tensor AdaptiveLogSoftmaxWithLossImpl::log_prob(const Tensor& input) {
  return _get_full_log_prob(input, head(input));
}

// No class is likelier than its cluster, so the clusters run only where one of them leads.
Tensor AdaptiveLogSoftmaxWithLossImpl::predict(const Tensor& input) {
  const Tensor scores = head(input);
  Tensor best = scores.argmax(1);
  const Tensor rows = (best >= shortlist_size).nonzero().squeeze(1);
  if (rows.numel() == 0) return best;
  const Tensor all = _get_full_log_prob(input.index_select(0, rows), scores.index_select(0, rows));
  return best.index_copy_(0, rows, all.argmax(1));
}

void AdaptiveLogSoftmaxWithLossImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::AdaptiveLogSoftmaxWithLoss";
}

}  // namespace torch::nn
