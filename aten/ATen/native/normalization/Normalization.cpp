// Batch, group and layer normalisation, which share a kernel, and their composite kin.
//
// The statistics that forward saves are in Float even for 16-bit inputs, where a rounded mean would
// spoil the gradient.
#include <ATen/native/Operands.h>
#include <ATen/native/stubs/Normalization.h>
#include <ATen/ops/normalization.h>
#include <ATen/ops/normalization_native.h>
#include <ATen/ops/pointwise.h>

#include <limits>

namespace at::native {
namespace {

using Optional = std::optional<Tensor>;
using Three = std::tuple<Tensor, Tensor, Tensor>;

// One normalisation, checked and readied for its kernels.
class Norm {
 public:
  static Norm batch(const Tensor& input, const Optional& weight, bool training) {
    TORCH_CHECK_INDEX(input.dim() >= 2, "the input should have sizes [batch, channels, ...], not ",
                      input.sizes());
    Norm norm(training ? Normalization::Batch : Normalization::Running, input);
    norm.parameter_sizes_ = norm.statistics_sizes_ = {input.size(1)};
    norm.channels_ = input.size(1);
    norm.batch_ = input.size(0);
    norm.length_ = product_of(input.sizes().slice(2));
    // With the channels last, each pixel is as good as an example of its own.
    norm.order_ = norm.kernel_order_ = input.suggest_memory_format();
    if (norm.order_ != MemoryFormat::Contiguous) norm.batch_ *= std::exchange(norm.length_, 1);
    norm.weight_ = norm.parameter(weight, "weight");
    return norm;
  }

  static Norm group(const Tensor& input, const Optional& weight, int64_t batch, int64_t channels,
                    int64_t length, int64_t groups) {
    TORCH_CHECK(batch >= 0 && product_of({batch, channels, length}) == input.numel(), "the sizes ",
                input.sizes(), " do not hold ", batch, " examples of ", channels,
                " channels of length ", length);
    TORCH_CHECK(channels > 0 && length > 0,
                "only the batch may be empty, but the input's sizes are ", input.sizes());
    TORCH_CHECK(groups > 0 && channels % groups == 0, "the ", channels,
                " channels cannot be shared equally among ", groups, " groups");
    Norm norm(Normalization::Group, input);
    norm.parameter_sizes_ = {channels};
    norm.statistics_sizes_ = {batch, groups};
    norm.batch_ = batch;
    norm.channels_ = channels;
    norm.length_ = length;
    norm.groups_ = groups;
    norm.order_ = input.suggest_memory_format();
    norm.weight_ = norm.parameter(weight, "weight");
    return norm;
  }

  static Norm layer(const Tensor& input, const Optional& weight, IntArrayRef shape) {
    check_normalized_shape(input, shape);
    Norm norm(Normalization::Layer, input);
    norm.parameter_sizes_ = DimVector(shape);
    norm.statistics_sizes_ = with_last(input.sizes(), DimVector(shape.size(), 1));
    norm.batch_ = product_of(norm.statistics_sizes_);
    norm.channels_ = product_of(shape);
    norm.weight_ = norm.parameter(weight, "weight");
    return norm;
  }

  static void check_normalized_shape(const Tensor& input, IntArrayRef shape) {
    TORCH_CHECK(!shape.empty(), "`normalized_shape` should have at least one size");
    TORCH_CHECK(std::ssize(shape) <= input.dim() &&
                    input.sizes().slice(input.dim() - shape.size()) == shape,
                "the input's sizes ", input.sizes(), " should end in the normalized shape ", shape);
  }

  // Checks something that has a value for each channel, and readies it if it is there.
  Tensor parameter(const Optional& given, const char* name) const {
    return given && given->defined() ? readied(*given, parameter_sizes_, name) : Tensor();
  }

  Tensor statistic(const Optional& given, const char* name) const {
    const Tensor tensor = given.value_or(Tensor());
    TORCH_CHECK(tensor.defined(), "`", name, "` is needed",
                kind_ == Normalization::Running ? " when not training" : "");
    return readied(tensor, statistics_sizes_, name);
  }

  Tensor new_statistic() const { return fresh(statistics_sizes_); }

  Tensor forward(const Optional& bias, double eps, const Tensor& mean, const Tensor& rstd,
                 const Tensor& variance = {}) const {
    const Tensor shift = parameter(bias, "bias");
    const Tensor x = for_kernel(input_, kernel_order_);
    const Tensor output = detail::empty(x.sizes(), x.scalar_type(), x.device(), kernel_order_);
    if (x.numel() > 0) {
      norm_stub(x.device(), kind_, problem(x, mean, rstd),
                {eps, data_or_null(shift), output.data_ptr(), data_or_null(variance)});
    }
    return dense_as(output, input_.scalar_type(), order_);
  }

  Three backward(const Tensor& grad_output, const Tensor& mean, const Tensor& rstd,
                 std::array<bool, 3> wanted, ScalarType parameter_dtype) const {
    check_gradient(grad_output, input_, input_.sizes());
    const Tensor x = for_kernel(input_, kernel_order_);
    const Tensor grad = for_kernel(grad_output, kernel_order_);
    const Tensor grad_input =
        wanted[0] ? detail::empty(x.sizes(), x.scalar_type(), x.device(), kernel_order_) : Tensor();
    const Tensor grad_weight = wanted[1] ? fresh(parameter_sizes_) : Tensor();
    const Tensor grad_bias = wanted[2] ? fresh(parameter_sizes_) : Tensor();
    if (x.numel() > 0) {
      norm_backward_stub(x.device(), kind_, problem(x, mean, rstd),
                         {grad.data_ptr(), data_or_null(grad_input), data_or_null(grad_weight),
                          data_or_null(grad_bias)});
    }
    return {wanted[0] ? dense_as(grad_input, input_.scalar_type(), order_) : Tensor(),
            wanted[1] ? as_dtype(grad_weight, parameter_dtype) : Tensor(),
            wanted[2] ? as_dtype(grad_bias, parameter_dtype) : Tensor()};
  }

 private:
  Norm(Normalization kind, Tensor input) : kind_(kind), input_(std::move(input)) {
    check_domain(Domain::Reals, input_.scalar_type());
  }

  // A 16-bit input may come with parameters in Float.
  Tensor readied(const Tensor& tensor, IntArrayRef sizes, const char* name) const {
    check_sizes(tensor, sizes, name);
    check_same_device(input_, tensor, name);
    if (tensor.scalar_type() != kernel_dtype(input_.scalar_type())) {
      check_alike(input_, tensor, name);
    }
    return for_kernel(tensor);
  }

  // An empty input launches no kernel, so what is summed over it starts as zeros.
  Tensor fresh(IntArrayRef sizes) const {
    Tensor tensor = detail::empty(sizes, kernel_dtype(input_.scalar_type()), input_.device());
    return input_.numel() == 0 ? tensor.zero_() : tensor;
  }

  NormProblem problem(const Tensor& x, const Tensor& mean, const Tensor& rstd) const {
    return {x.scalar_type(),       batch_,          channels_,      length_, groups_, x.data_ptr(),
            data_or_null(weight_), mean.data_ptr(), rstd.data_ptr()};
  }

  Normalization kind_;
  Tensor input_;
  Tensor weight_;
  int64_t batch_ = 0;
  int64_t channels_ = 0;
  int64_t length_ = 1;
  int64_t groups_ = 1;
  DimVector parameter_sizes_;
  DimVector statistics_sizes_;
  MemoryFormat order_ = MemoryFormat::Contiguous;  // Of the results.
  MemoryFormat kernel_order_ = MemoryFormat::Contiguous;
};

ScalarType parameter_dtype(const Tensor& input, const Optional& weight) {
  return (weight && weight->defined() ? *weight : input).scalar_type();
}

Three with_statistics(const Norm& norm, const Optional& bias, double eps) {
  const Tensor mean = norm.new_statistic();
  const Tensor rstd = norm.new_statistic();
  return {norm.forward(bias, eps, mean, rstd), mean, rstd};
}

void move_towards(const Optional& running, const Tensor& seen, double momentum) {
  if (running && running->defined()) {
    running->copy_(at::add(in_full_precision(*running) * (1 - momentum), seen, momentum));
  }
}

}  // namespace

Three native_batch_norm(const Tensor& input, const Optional& weight, const Optional& bias,
                        const Optional& running_mean, const Optional& running_var, bool training,
                        double momentum, double eps) {
  const Norm norm = Norm::batch(input, weight, training);
  check_is_constant(running_mean, "running_mean");
  check_is_constant(running_var, "running_var");
  TORCH_CHECK_VALUE(is_given(running_mean) == is_given(running_var),
                    "give both `running_mean` and `running_var`, or neither");
  if (!training) {
    const Tensor mean = norm.statistic(running_mean, "running_mean");
    const Tensor rstd = (norm.statistic(running_var, "running_var") + eps).rsqrt_();
    return {norm.forward(bias, eps, mean, rstd), mean.new_empty({0}), mean.new_empty({0})};
  }

  TORCH_CHECK(input.numel() > 0, "an input with sizes ", input.sizes(), " has no statistics");
  norm.parameter(running_mean, "running_mean");
  norm.parameter(running_var, "running_var");
  const Tensor mean = norm.new_statistic();
  const Tensor rstd = norm.new_statistic();
  const Tensor variance = norm.new_statistic();
  Tensor output = norm.forward(bias, eps, mean, rstd, variance);
  move_towards(running_mean, mean, momentum);
  move_towards(running_var, variance, momentum);
  return {std::move(output), mean, rstd};
}

Three native_batch_norm_backward(const Tensor& grad_out, const Tensor& input,
                                 const Optional& weight, const Optional& running_mean,
                                 const Optional& running_var, const Optional& save_mean,
                                 const Optional& save_invstd, bool train, double eps,
                                 std::array<bool, 3> output_mask) {
  const Norm norm = Norm::batch(input, weight, train);
  const Tensor mean =
      train ? norm.statistic(save_mean, "save_mean") : norm.statistic(running_mean, "running_mean");
  const Tensor rstd = train ? norm.statistic(save_invstd, "save_invstd")
                            : (norm.statistic(running_var, "running_var") + eps).rsqrt_();
  return norm.backward(grad_out, mean, rstd, output_mask, parameter_dtype(input, weight));
}

Tensor batch_norm(const Tensor& input, const Optional& weight, const Optional& bias,
                  const Optional& running_mean, const Optional& running_var, bool training,
                  double momentum, double eps, bool /*cudnn_enabled*/) {
  if (input.numel() > 0) {
    return std::get<0>(at::native_batch_norm(input, weight, bias, running_mean, running_var,
                                             training, momentum, eps));
  }
  // There is nothing to measure, but the parameters should still get their gradients of zero.
  Tensor output = input.clone();
  if (weight && weight->numel() > 0) output = output * weight->select(0, 0);
  if (bias && bias->numel() > 0) output = output + bias->select(0, 0);
  return output;
}

Three native_group_norm(const Tensor& input, const Optional& weight, const Optional& bias,
                        int64_t N, int64_t C, int64_t HxW, int64_t group, double eps) {
  return with_statistics(Norm::group(input, weight, N, C, HxW, group), bias, eps);
}

Three native_group_norm_backward(const Tensor& grad_out, const Tensor& input, const Tensor& mean,
                                 const Tensor& rstd, const Optional& weight, int64_t N, int64_t C,
                                 int64_t HxW, int64_t group, std::array<bool, 3> output_mask) {
  const Norm norm = Norm::group(input, weight, N, C, HxW, group);
  return norm.backward(grad_out, norm.statistic(mean, "mean"), norm.statistic(rstd, "rstd"),
                       output_mask, parameter_dtype(input, weight));
}

Tensor group_norm(const Tensor& input, int64_t num_groups, const Optional& weight,
                  const Optional& bias, double eps, bool /*cudnn_enabled*/) {
  TORCH_CHECK(input.dim() >= 2, "the input should have sizes [batch, channels, ...], not ",
              input.sizes());
  return std::get<0>(at::native_group_norm(input, weight, bias, input.size(0), input.size(1),
                                           product_of(input.sizes().slice(2)), num_groups, eps));
}

Three native_layer_norm(const Tensor& input, IntArrayRef normalized_shape, const Optional& weight,
                        const Optional& bias, double eps) {
  return with_statistics(Norm::layer(input, weight, normalized_shape), bias, eps);
}

Three native_layer_norm_backward(const Tensor& grad_out, const Tensor& input,
                                 IntArrayRef normalized_shape, const Tensor& mean,
                                 const Tensor& rstd, const Optional& weight, const Optional& bias,
                                 std::array<bool, 3> output_mask) {
  const Norm norm = Norm::layer(input, weight, normalized_shape);
  return norm.backward(grad_out, norm.statistic(mean, "mean"), norm.statistic(rstd, "rstd"),
                       output_mask, parameter_dtype(input, is_given(weight) ? weight : bias));
}

Tensor layer_norm(const Tensor& input, IntArrayRef normalized_shape, const Optional& weight,
                  const Optional& bias, double eps, bool /*cudnn_enable*/) {
  return std::get<0>(at::native_layer_norm(input, normalized_shape, weight, bias, eps));
}

Tensor rms_norm(const Tensor& input, IntArrayRef normalized_shape, const Optional& weight,
                std::optional<double> eps) {
  TORCH_CHECK_VALUE(std::ssize(normalized_shape) <= input.dim(), "an input with sizes ",
                    input.sizes(), " has too few dimensions for the normalized shape ",
                    normalized_shape);
  Norm::check_normalized_shape(input, normalized_shape);
  check_domain(Domain::Reals, input.scalar_type());
  DimVector dims;
  for (int64_t dim = -std::ssize(normalized_shape); dim < 0; ++dim) dims.push_back(dim);
  const double least = input.scalar_type() == kDouble ? std::numeric_limits<double>::epsilon()
                                                      : std::numeric_limits<float>::epsilon();

  const Tensor x = in_full_precision(input);
  Tensor result = x * (x.pow(2).mean(dims, /*keepdim=*/true) + eps.value_or(least)).rsqrt();
  if (weight && weight->defined()) {
    check_sizes(*weight, normalized_shape, "weight");
    result = result * *weight;
  }
  return as_dtype(std::move(result), input.scalar_type());
}

// This is batch_norm over a batch of one, whose channels are those of all the examples.
Tensor instance_norm(const Tensor& input, const std::optional<Tensor>& weight,
                     const std::optional<Tensor>& bias, const std::optional<Tensor>& running_mean,
                     const std::optional<Tensor>& running_var, bool use_input_stats,
                     double momentum, double eps, bool cudnn_enabled) {
  TORCH_CHECK(input.dim() >= 2, "the sizes ", input.sizes(), " have no batch and channels");
  TORCH_CHECK(use_input_stats || (is_given(running_mean) && is_given(running_var)),
              "without `use_input_stats`, the running mean and variance are needed");
  const int64_t batch = input.size(0), channels = input.size(1);
  const auto for_each_example = [&](const std::optional<Tensor>& tensor, const char* name) {
    if (!is_given(tensor)) return Tensor();
    check_sizes(*tensor, channels, name);
    return tensor->repeat(batch);
  };
  const Tensor means = for_each_example(running_mean, "running_mean");
  const Tensor variances = for_each_example(running_var, "running_var");
  const Tensor output =
      at::batch_norm(input.contiguous().flatten(0, 1).unsqueeze(0),
                     for_each_example(weight, "weight"), for_each_example(bias, "bias"), means,
                     variances, use_input_stats, momentum, eps, cudnn_enabled);
  if (use_input_stats && input.numel() > 0) {
    const NoGradGuard no_grad;
    if (means.defined()) running_mean->copy_(means.view({batch, channels}).mean(0));
    if (variances.defined()) running_var->copy_(variances.view({batch, channels}).mean(0));
  }
  return output.view(input.sizes());
}

}  // namespace at::native
