// Batch, group and layer normalisation. See Note [Jobs].
//
// A group lies in one piece, and a layer is an example with one group, so for those one launch both
// folds and maps. A batch's sets are strewn over all the examples, and take a launch for each step.
//
// With n = (x - mean) * rstd, and h the output's gradient times the weight, the input's gradient is
// rstd * (h - mean(h) - n * mean(h * n)).
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <ATen/native/cuda/Moments.cuh>

namespace at::native::cuda {
namespace {

// The arrays of a NormProblem with their type, and the way round them.
template <class T>
struct NormArrays {
  NormArrays(Normalization kind, const NormProblem& p)
      : x(static_cast<const T*>(p.input)),
        weights(static_cast<const T*>(p.weight)),
        mean(static_cast<T*>(p.mean)),
        rstd(static_cast<T*>(p.rstd)),
        has_groups(kind == Normalization::Group || kind == Normalization::Layer),
        batch(p.batch),
        channels(p.channels),
        length(p.length),
        groups(kind == Normalization::Group ? p.groups : 1),
        group_channels(p.channels / groups.value) {}

  __host__ __device__ int64_t numel() const { return batch * channels.value * length.value; }
  __host__ __device__ int64_t group_size() const { return group_channels.value * length.value; }
  FoldShape over_channels() const {
    return (length.value == 1 ? down_columns : along_rows)(channels.value, batch * length.value);
  }

  __device__ T weight(int64_t channel) const { return weights != nullptr ? weights[channel] : 1; }
  __device__ int64_t channel_of(int64_t element) const {
    int64_t plane = length.quotient(element);
    return channels.take_from(plane);
  }
  __device__ int64_t first_channel_of(int64_t group) const {
    return groups.take_from(group) * group_channels.value;
  }
  // From a channel's first element to its `i`th.
  __device__ int64_t along_channel(int64_t i) const {
    return Runs{length, channels.value * length.value}(i);
  }

  const T* x;
  const T* weights;
  T* mean;
  T* rstd;
  bool has_groups;
  int64_t batch;
  Divisor channels;
  Divisor length;
  Divisor groups;
  Divisor group_channels;
};

template <class T>
__device__ T value_or_zero(const void* array, int64_t index) {
  return array != nullptr ? static_cast<const T*>(array)[index] : 0;
}

template <class T>
__device__ void store_if_wanted(void* array, int64_t index, T value) {
  if (array != nullptr) static_cast<T*>(array)[index] = value;
}

template <class T>
__device__ T rstd_of(typename Moments<T>::Total total, double eps) {
  return 1 / std::sqrt(total.squares / total.count + static_cast<T>(eps));
}

template <class T>
struct GroupForwardJob : Moments<T> {
  using typename Moments<T>::Total;
  struct Place : Moments<T>::Place {
    int64_t first_channel;
  };
  struct Settled {
    T mean;
    T rstd;
  };
  NormArrays<T> a;
  NormForward forward;

  __device__ Place locate(int64_t group) const {
    const int64_t start = group * a.group_size();
    return {this->place_at(start, a.x[start]), a.first_channel_of(group)};
  }
  __device__ T load(const Place& place, int64_t i) const { return a.x[place.start + i]; }
  __device__ Settled settle(Total total) const {
    return {total.mean, rstd_of<T>(total, forward.eps)};
  }
  __device__ void finish(int64_t group, const Place& place, Settled settled) const {
    a.mean[group] = place.origin + settled.mean;
    a.rstd[group] = settled.rstd;
  }
  __device__ void write(const Place& place, int64_t i, T x, Settled settled) const {
    const int64_t channel = place.first_channel + a.length.quotient(i);
    static_cast<T*>(forward.output)[place.start + i] =
        (x - place.origin - settled.mean) * settled.rstd * a.weight(channel) +
        value_or_zero<T>(forward.bias, channel);
  }
};

template <class T>
struct BatchStatisticsJob : Moments<T> {
  using typename Moments<T>::Place;
  using typename Moments<T>::Total;
  NormArrays<T> a;
  NormForward forward;

  __device__ Place locate(int64_t channel) const {
    return this->place_at(channel * a.length.value, a.x[channel * a.length.value]);
  }
  __device__ T load(const Place& place, int64_t i) const {
    return a.x[place.start + a.along_channel(i)];
  }
  __device__ void finish(int64_t channel, const Place& place, Total total) const {
    a.mean[channel] = place.origin + total.mean;
    a.rstd[channel] = rstd_of<T>(total, forward.eps);
    store_if_wanted(forward.variance, channel, total.squares / (total.count - 1));
  }
};

// A thread takes an element from each of kLoadsAhead parts of the array.
template <class T>
__global__ void batch_forward_kernel(NormArrays<T> a, NormForward forward, int64_t part) {
  for (const int64_t first : grid_indices(part)) {
    T x[kLoadsAhead] = {};
#pragma unroll
    for (int k = 0; k < kLoadsAhead; ++k) {
      if (first + k * part < a.numel()) x[k] = a.x[first + k * part];
    }
#pragma unroll
    for (int k = 0; k < kLoadsAhead; ++k) {
      if (first + k * part >= a.numel()) continue;
      const int64_t c = a.channel_of(first + k * part);
      static_cast<T*>(forward.output)[first + k * part] =
          (x[k] - a.mean[c]) * a.rstd[c] * a.weight(c) + value_or_zero<T>(forward.bias, c);
    }
  }
}

template <class T>
struct InputAndGradient {
  T x;
  T grad;
};

// For each channel, the sum of the gradient and of the gradient times n. These are the gradients of
// the bias and the weight.
template <class T>
struct ChannelSumsJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  NormArrays<T> a;
  NormBackward backward;

  __device__ int64_t locate(int64_t channel) const { return channel; }
  __device__ InputAndGradient<T> load(int64_t channel, int64_t i) const {
    const int64_t at = channel * a.length.value + a.along_channel(i);
    return {a.x[at], static_cast<const T*>(backward.grad_output)[at]};
  }
  __device__ Total lift(int64_t channel, int64_t i, InputAndGradient<T> at) const {
    const int64_t set =
        a.has_groups ? a.length.quotient(i) * a.groups.value + a.group_channels.quotient(channel)
                     : channel;
    return {at.grad, at.grad * (at.x - a.mean[set]) * a.rstd[set]};
  }
  __device__ void finish(int64_t channel, int64_t /*place*/, Total total) const {
    store_if_wanted(backward.grad_bias, channel, total.first);
    store_if_wanted(backward.grad_weight, channel, total.second);
  }
};

template <class T>
struct GroupBackwardJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  struct Place {
    int64_t start;
    int64_t first_channel;
    T mean;
    T rstd;
  };
  NormArrays<T> a;
  NormBackward backward;

  __device__ T weight(const Place& place, int64_t i) const {
    return a.weight(place.first_channel + a.length.quotient(i));
  }
  __device__ Place locate(int64_t group) const {
    return {group * a.group_size(), a.first_channel_of(group), a.mean[group], a.rstd[group]};
  }
  __device__ InputAndGradient<T> load(const Place& place, int64_t i) const {
    return {a.x[place.start + i], static_cast<const T*>(backward.grad_output)[place.start + i]};
  }
  __device__ Total lift(const Place& place, int64_t i, InputAndGradient<T> at) const {
    const T h = at.grad * weight(place, i);
    return {h, h * (at.x - place.mean) * place.rstd};
  }
  __device__ Total settle(Total sums) const {
    const auto count = static_cast<T>(a.group_size());
    return {sums.first / count, sums.second / count};
  }
  __device__ void finish(int64_t /*group*/, const Place& /*place*/, Total /*means*/) const {}
  __device__ void write(const Place& place, int64_t i, InputAndGradient<T> at, Total means) const {
    const T n = (at.x - place.mean) * place.rstd;
    static_cast<T*>(backward.grad_input)[place.start + i] =
        place.rstd * (at.grad * weight(place, i) - means.first - n * means.second);
  }
};

// `share` is one over the size of a set, or 0 if the statistics were constants.
template <class T>
__global__ void batch_backward_kernel(NormArrays<T> a, NormBackward backward, T share) {
  for (const int64_t at : grid_indices(a.numel())) {
    const int64_t c = a.channel_of(at);
    T grad = static_cast<const T*>(backward.grad_output)[at];
    if (share != 0) {
      const T n = (a.x[at] - a.mean[c]) * a.rstd[c];
      grad -= share * (static_cast<const T*>(backward.grad_bias)[c] +
                       n * static_cast<const T*>(backward.grad_weight)[c]);
    }
    static_cast<T*>(backward.grad_input)[at] = grad * a.rstd[c] * a.weight(c);
  }
}

template <class T>
void normalize(Normalization kind, const NormArrays<T>& a, const NormForward& forward) {
  if (a.has_groups) {
    return fold_and_map("normalize groups", GroupForwardJob<T>{{}, a, forward},
                        a.batch * a.groups.value, a.group_size());
  }
  if (kind == Normalization::Batch) {
    fold("batch statistics", BatchStatisticsJob<T>{{}, a, forward}, a.over_channels());
  }
  const int64_t part = divide_up(a.numel(), kLoadsAhead * kWarpSize) * kWarpSize;
  launch_threads("normalize batch", batch_forward_kernel<T>, part, a, forward, part);
}

template <class T>
void differentiate(Normalization kind, const NormArrays<T>& a, NormBackward backward) {
  // A batch's gradient is made from those of the parameters, even if nobody wants them.
  const bool needs_sums = kind == Normalization::Batch && backward.grad_input != nullptr;
  std::optional<Scratch> sums;
  if (needs_sums && (backward.grad_weight == nullptr || backward.grad_bias == nullptr)) {
    T* spare = sums.emplace(2 * a.channels.value * sizeof(T)).template get<T>();
    if (backward.grad_weight == nullptr) backward.grad_weight = spare;
    if (backward.grad_bias == nullptr) backward.grad_bias = spare + a.channels.value;
  }
  if (backward.grad_weight != nullptr || backward.grad_bias != nullptr) {
    fold("channel sums", ChannelSumsJob<T>{{}, a, backward}, a.over_channels());
  }
  if (backward.grad_input == nullptr) return;
  if (a.has_groups) {
    return fold_and_map("groups backward", GroupBackwardJob<T>{{}, a, backward},
                        a.batch * a.groups.value, a.group_size());
  }
  const T share = needs_sums ? 1 / static_cast<T>(a.batch * a.length.value) : 0;
  launch_threads("batch backward", batch_backward_kernel<T>, a.numel(), a, backward, share);
}

}  // namespace

void norm(Normalization kind, const NormProblem& p, const NormForward& forward) {
  visit_among<float, double>(p.dtype,
                             [&]<class T>() { normalize(kind, NormArrays<T>(kind, p), forward); });
}

void norm_backward(Normalization kind, const NormProblem& p, const NormBackward& backward) {
  visit_among<float, double>(
      p.dtype, [&]<class T>() { differentiate(kind, NormArrays<T>(kind, p), backward); });
}

}  // namespace at::native::cuda
