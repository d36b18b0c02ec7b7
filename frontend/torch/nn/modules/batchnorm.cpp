#include <ATen/ops/factories.h>
#include <ATen/ops/normalization.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/batchnorm.h>

namespace torch::nn {
namespace functional {

Tensor batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var,
                  const BatchNormFuncOptions& options) {
  TORCH_CHECK(input.dim() >= 2, "batch_norm: the sizes ", input.sizes(),
              " have no batch and channels");
  TORCH_CHECK(!options.training() || input.numel() != input.size(1),
              "batch_norm: one value for each channel has no variance, and the sizes are ",
              input.sizes(), "; use a larger batch, or call eval()");
  return at::batch_norm(input, options.weight(), options.bias(), running_mean, running_var,
                        options.training(), options.momentum(), options.eps(), false);
}

Tensor instance_norm(const Tensor& input, const InstanceNormFuncOptions& options) {
  return at::instance_norm(input, options.weight(), options.bias(), options.running_mean(),
                           options.running_var(), options.use_input_stats(), options.momentum(),
                           options.eps(), false);
}

}  // namespace functional

namespace impl {

template <class Options>
RunningNorm<Options>::RunningNorm(const Options& settings) : options(settings) {
  RunningNorm::reset();
}

template <class Options>
void RunningNorm<Options>::reset() {
  const int64_t channels = options.num_features();
  const bool tracks = options.track_running_stats();
  weight = register_parameter("weight", empty_if(options.affine(), channels));
  bias = register_parameter("bias", empty_if(options.affine(), channels));
  running_mean = register_buffer("running_mean", empty_if(tracks, channels));
  running_var = register_buffer("running_var", empty_if(tracks, channels));
  num_batches_tracked =
      register_buffer("num_batches_tracked", tracks ? torch::empty({}, kLong) : Tensor());
  reset_parameters();
}

template <class Options>
void RunningNorm<Options>::reset_running_stats() {
  if (!running_mean.defined()) return;
  init::zeros_(running_mean);
  init::ones_(running_var);
  init::zeros_(num_batches_tracked);
}

template <class Options>
void RunningNorm<Options>::reset_parameters() {
  reset_running_stats();
  if (weight.defined()) init::ones_(weight);
  if (bias.defined()) init::zeros_(bias);
}

template <class Options>
void RunningNorm<Options>::pretty_print(std::ostream& out) const {
  const std::optional<double> momentum = options.momentum();
  Printer(out, *this)
      .add(options.num_features())
      .add("eps", options.eps())
      .add("momentum", momentum ? str(*momentum) : "None")
      .add("affine", options.affine())
      .add("track_running_stats", options.track_running_stats());
}

// [batch_norm]
template <int64_t Axes>
Tensor BatchNorm<Axes>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  TORCH_CHECK(input.dim() == Axes + 2 || (Axes == 1 && input.dim() == 2), name(),
              " takes a batch, channels and ", Axes, " more dimensions, not sizes ", input.sizes());
  const bool tracks = options.track_running_stats() && running_mean.defined();
  const bool updates = is_training() && tracks;
  double share = options.momentum().value_or(0);
  if (updates && !options.momentum()) share = 1 / (num_batches_tracked.item<double>() + 1);

  Tensor output = functional::batch_norm(input, running_mean, running_var,
                                         functional::BatchNormFuncOptions()
                                             .weight(weight)
                                             .bias(bias)
                                             .training(is_training() || !tracks)
                                             .momentum(share)
                                             .eps(options.eps()));
  if (updates) num_batches_tracked.add_(1);
  return output;
}
// [batch_norm]

template <int64_t Axes>
Tensor InstanceNorm<Axes>::forward(const Tensor& input) {
  const impl::TracedCall call(*this);
  if (input.dim() == Axes + 1) return forward(input.unsqueeze(0)).squeeze(0);
  TORCH_CHECK(input.dim() == Axes + 2, name(), " takes perhaps a batch, then channels and ", Axes,
              " more dimensions, not sizes ", input.sizes());
  return at::instance_norm(input, weight, bias, running_mean, running_var,
                           is_training() || !options.track_running_stats(), options.momentum(),
                           options.eps(), false);
}

template class RunningNorm<BatchNormOptions>;
template class RunningNorm<InstanceNormOptions>;
template class BatchNorm<1>;
template class BatchNorm<2>;
template class BatchNorm<3>;
template class InstanceNorm<1>;
template class InstanceNorm<2>;
template class InstanceNorm<3>;

}  // namespace impl
}  // namespace torch::nn
