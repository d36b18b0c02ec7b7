/// \file
/// Meta and impl for every normalisation that has a kernel, forward and backward.
///
/// An operator's meta function says how its input falls into sets, by making one of these, and then
/// hands over the other arguments, which are checked as they come. See Note [Meta and impl].
///
/// A 16-bit input may come with parameters in its own dtype or in Float. The statistics that
/// forward saves for it are in Float, since a rounded mean would spoil the gradient.
#pragma once

#include <ATen/Output.h>
#include <ATen/native/stubs/Normalization.h>

namespace at::native {

struct [[nodiscard]] NormPlan {
  using Optional = std::optional<Tensor>;

  /// \name The sets
  /// @{
  static NormPlan over_batch(const Tensor& input, bool training);
  static NormPlan over_groups(const Tensor& input, int64_t batch, int64_t channels, int64_t length,
                              int64_t groups);
  /// `kind` is Layer or Rms.
  static NormPlan over_rows(Normalization kind, const Tensor& input, IntArrayRef normalized_shape);
  /// @}

  /// Checks something that has a value for each channel, and may be left out.
  Tensor parameter(const Optional& given, const char* name) const;
  /// Checks something that has a value for each set, and is needed.
  Tensor statistic(const Optional& given, const char* name) const;

  /// Describes a result that is like the input: the output, or the input's gradient.
  void describe_result(Output& output);
  /// Describes a result that has a value for each set.
  Tensor describe_statistic(Output& output) const;
  /// Describes the gradient of `parameter`, or of one that was left out.
  Tensor describe_gradient(Output& output, const Tensor& parameter) const;

  Normalization kind;
  Tensor input;
  int64_t batch = 0;
  int64_t channels = 0;
  int64_t length = 1;
  int64_t groups = 1;
  DimVector parameter_sizes = {};
  DimVector statistics_sizes = {};
  MemoryFormat order = MemoryFormat::Contiguous;         ///< Of the result.
  MemoryFormat kernel_order = MemoryFormat::Contiguous;  ///< The one that the kernel needs.
  double eps = 0;
  double momentum = 0;

  /// \name Each of these is undefined if the call has no use for it
  /// @{
  Tensor weight = {};
  Tensor bias = {};
  Tensor mean = {};
  Tensor rstd = {};
  Tensor running_mean = {};
  Tensor running_var = {};
  Tensor grad_output = {};
  Tensor result = {};
  Tensor grad_weight = {};
  Tensor grad_bias = {};
  /// @}
};

/// Throws unless the sizes of `input` end in `normalized_shape`.
void check_normalized_shape(const Tensor& input, IntArrayRef normalized_shape);

/// What rms_norm adds to the mean square.
double rms_norm_eps(const Tensor& input, std::optional<double> eps);

}  // namespace at::native
