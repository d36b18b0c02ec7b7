// Batch, group, layer and RMS normalisation. See Note [Jobs].
//
// A group lies in one piece, and a layer is an example with one group, so for those one launch both
// folds and maps. A batch's sets are strewn over all the examples, and take a launch for each step.
//
// With n = (x - mean) * rstd, and h the output's gradient times the weight, the input's gradient is
// rstd * (h - mean(h) - n * mean(h * n)). For RMS, both `mean` and mean(h) count as 0.
//
// `S` is the type in which the input is stored, and `T` the one that is computed in.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elements.cuh>
#include <ATen/native/cuda/Fold.cuh>
#include <ATen/native/cuda/Moments.cuh>

namespace at::native::cuda {
namespace {

// The arrays of a NormProblem with their type, and the way round them.
template <class S, class T = Computed<S>>
struct NormArrays {
  NormArrays(Normalization kind, const NormProblem& problem)
      : p(problem),
        has_groups(kind != Normalization::Batch && kind != Normalization::Running),
        is_centred(kind != Normalization::Rms),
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

  __device__ static T read(const void* array, int64_t at) {
    return cast<T>(static_cast<const S*>(array)[at]);
  }
  __device__ static void store(void* array, int64_t at, T value) {
    static_cast<S*>(array)[at] = cast<S>(value);
  }
  __device__ T x(int64_t at) const { return read(p.input, at); }
  __device__ T weight(int64_t channel) const { return p.weight.get_or(channel, T{1}); }
  __device__ T mean(int64_t set) const { return mean_of_set<T>(p, set); }
  __device__ T rstd(int64_t set) const { return rstd_of_set<T>(p, set); }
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

  NormProblem p;
  bool has_groups;
  bool is_centred;
  int64_t batch;
  Divisor channels;
  Divisor length;
  Divisor groups;
  Divisor group_channels;
};

template <class T>
__device__ T rstd_of(typename Moments<T>::Total total, double eps) {
  return 1 / std::sqrt(total.squares / total.count + static_cast<T>(eps));
}

template <class S, class T = Computed<S>>
struct GroupForwardJob : Moments<T> {
  using typename Moments<T>::Total;
  struct Place : Moments<T>::Place {
    int64_t first_channel;
  };
  struct Settled {
    T mean;
    T rstd;
  };
  NormArrays<S> a;
  NormForward forward;

  __device__ Place locate(int64_t group) const {
    const int64_t start = group * a.group_size();
    return {this->place_at(start, a.is_centred ? a.x(start) : 0), a.first_channel_of(group)};
  }
  __device__ T load(const Place& place, int64_t i) const { return a.x(place.start + i); }
  __device__ Settled settle(Total total) const {
    if (!a.is_centred) {
      total = {total.count, 0, total.squares + total.mean * total.mean * total.count};
    }
    return {total.mean, rstd_of<T>(total, a.p.eps)};
  }
  __device__ void finish(int64_t group, const Place& place, Settled settled) const {
    a.p.mean.set(group, place.origin + settled.mean);
    a.p.rstd.set(group, settled.rstd);
  }
  __device__ void write(const Place& place, int64_t i, T x, Settled settled) const {
    const int64_t channel = place.first_channel + a.length.quotient(i);
    a.store(forward.output, place.start + i,
            (x - place.origin - settled.mean) * settled.rstd * a.weight(channel) +
                forward.bias.get_or(channel, T{0}));
  }
};

template <class S, class T = Computed<S>>
struct BatchStatisticsJob : Moments<T> {
  using typename Moments<T>::Place;
  using typename Moments<T>::Total;
  NormArrays<S> a;
  NormForward forward;

  __device__ Place locate(int64_t channel) const {
    return this->place_at(channel * a.length.value, a.x(channel * a.length.value));
  }
  __device__ T load(const Place& place, int64_t i) const {
    return a.x(place.start + a.along_channel(i));
  }
  __device__ void finish(int64_t channel, const Place& place, Total total) const {
    a.p.mean.set(channel, place.origin + total.mean);
    a.p.rstd.set(channel, rstd_of<T>(total, a.p.eps));
    move_towards(a.p.running_mean, channel, place.origin + total.mean, forward.momentum);
    move_towards(a.p.running_var, channel, total.squares / (total.count - 1), forward.momentum);
  }
};

// A thread takes an element from each of kLoadsAhead parts of the array.
template <class S, class T = Computed<S>>
__global__ void batch_forward_kernel(NormArrays<S> a, NormForward forward, int64_t part) {
  for (const int64_t first : grid_indices(part)) {
    T x[kLoadsAhead] = {};
#pragma unroll
    for (int k = 0; k < kLoadsAhead; ++k) {
      if (first + k * part < a.numel()) x[k] = a.x(first + k * part);
    }
#pragma unroll
    for (int k = 0; k < kLoadsAhead; ++k) {
      if (first + k * part >= a.numel()) continue;
      const int64_t c = a.channel_of(first + k * part);
      a.store(forward.output, first + k * part,
              (x[k] - a.mean(c)) * a.rstd(c) * a.weight(c) + forward.bias.get_or(c, T{0}));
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
template <class S, class T = Computed<S>>
struct ChannelSumsJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  NormArrays<S> a;
  NormBackward backward;
  Total* sums;  // They are kept here too, unrounded, unless this is null.

  __device__ int64_t locate(int64_t channel) const { return channel; }
  __device__ InputAndGradient<T> load(int64_t channel, int64_t i) const {
    const int64_t at = channel * a.length.value + a.along_channel(i);
    return {a.x(at), a.read(backward.grad_output, at)};
  }
  __device__ Total lift(int64_t channel, int64_t i, InputAndGradient<T> at) const {
    const int64_t set =
        a.has_groups ? a.length.quotient(i) * a.groups.value + a.group_channels.quotient(channel)
                     : channel;
    return {at.grad, at.grad * (at.x - a.mean(set)) * a.rstd(set)};
  }
  __device__ void finish(int64_t channel, int64_t /*place*/, Total total) const {
    backward.grad_bias.set(channel, total.first);
    backward.grad_weight.set(channel, total.second);
    if (sums != nullptr) sums[channel] = total;
  }
};

template <class S, class T = Computed<S>>
struct GroupBackwardJob : TwoSums<T> {
  using typename TwoSums<T>::Total;
  struct Place {
    int64_t start;
    int64_t first_channel;
    T mean;
    T rstd;
  };
  NormArrays<S> a;
  NormBackward backward;

  __device__ T weight(const Place& place, int64_t i) const {
    return a.weight(place.first_channel + a.length.quotient(i));
  }
  __device__ Place locate(int64_t group) const {
    return {group * a.group_size(), a.first_channel_of(group), a.mean(group), a.rstd(group)};
  }
  __device__ InputAndGradient<T> load(const Place& place, int64_t i) const {
    return {a.x(place.start + i), a.read(backward.grad_output, place.start + i)};
  }
  __device__ Total lift(const Place& place, int64_t i, InputAndGradient<T> at) const {
    const T h = at.grad * weight(place, i);
    return {h, h * (at.x - place.mean) * place.rstd};
  }
  __device__ Total settle(Total sums) const {
    const auto count = static_cast<T>(a.group_size());
    return {a.is_centred ? sums.first / count : 0, sums.second / count};
  }
  __device__ void finish(int64_t /*group*/, const Place& /*place*/, Total /*means*/) const {}
  __device__ void write(const Place& place, int64_t i, InputAndGradient<T> at, Total means) const {
    const T n = (at.x - place.mean) * place.rstd;
    a.store(backward.grad_input, place.start + i,
            place.rstd * (at.grad * weight(place, i) - means.first - n * means.second));
  }
};

// `sums` are those of ChannelSumsJob, or null if the statistics were constants.
template <class S, class T = Computed<S>>
__global__ void batch_backward_kernel(NormArrays<S> a, NormBackward backward,
                                      const typename TwoSums<T>::Total* sums) {
  const T share = 1 / static_cast<T>(a.batch * a.length.value);
  for (const int64_t at : grid_indices(a.numel())) {
    const int64_t c = a.channel_of(at);
    T grad = a.read(backward.grad_output, at);
    if (sums != nullptr) {
      const T n = (a.x(at) - a.mean(c)) * a.rstd(c);
      grad -= share * (sums[c].first + n * sums[c].second);
    }
    a.store(backward.grad_input, at, grad * a.rstd(c) * a.weight(c));
  }
}

template <class S>
void normalize(Normalization kind, const NormArrays<S>& a, const NormForward& forward) {
  if (a.has_groups) {
    return fold_and_map("normalize groups", GroupForwardJob<S>{{}, a, forward},
                        a.batch * a.groups.value, a.group_size());
  }
  if (kind == Normalization::Batch) {
    fold("batch statistics", BatchStatisticsJob<S>{{}, a, forward}, a.over_channels());
  }
  const int64_t part = divide_up(a.numel(), kLoadsAhead * kWarpSize) * kWarpSize;
  launch_threads("normalize batch", batch_forward_kernel<S>, part, a, forward, part);
}

template <class S, class T = Computed<S>>
void differentiate(Normalization kind, const NormArrays<S>& a, const NormBackward& backward) {
  // A batch's gradient is made from those of the parameters, even if nobody wants them.
  using Sums = typename TwoSums<T>::Total;
  std::optional<Scratch> memory;
  Sums* sums = nullptr;
  if (kind == Normalization::Batch && backward.grad_input != nullptr) {
    sums = memory.emplace(a.channels.value * sizeof(Sums)).template get<Sums>();
  }
  if (sums != nullptr || backward.grad_weight || backward.grad_bias) {
    fold("channel sums", ChannelSumsJob<S>{{}, a, backward, sums}, a.over_channels());
  }
  if (backward.grad_input == nullptr) return;
  if (a.has_groups) {
    return fold_and_map("groups backward", GroupBackwardJob<S>{{}, a, backward},
                        a.batch * a.groups.value, a.group_size());
  }
  launch_threads("batch backward", batch_backward_kernel<S>, a.numel(), a, backward, sums);
}

}  // namespace

void norm(Normalization kind, const NormProblem& p, const NormForward& forward) {
  visit_among<float, double, Half, BFloat16>(
      p.dtype, [&]<class S>() { normalize(kind, NormArrays<S>(kind, p), forward); });
}

void norm_backward(Normalization kind, const NormProblem& p, const NormBackward& backward) {
  visit_among<float, double, Half, BFloat16>(
      p.dtype, [&]<class S>() { differentiate(kind, NormArrays<S>(kind, p), backward); });
}

}  // namespace at::native::cuda
