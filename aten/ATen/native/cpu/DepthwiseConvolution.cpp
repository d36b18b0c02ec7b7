// Convolution in which each channel has filters of its own.
//
// No sum runs over channels, so there is no product to speak of. Instead a vector's worth of
// channels is copied side by side, and each lane does one channel's whole convolution.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {
namespace {

// One thread's buffers, and the work on a "bundle": as many groups as a vector has lanes.
template <class T>
class Bundles {
 public:
  explicit Bundles(const ConvolutionProblem& problem) : p_(problem) {
    Walk{Walk::Level{rows_.positions, rows_.stride * padded_.row},
         Walk::Level{columns_.positions, columns_.stride * lanes_}}
        .list(offsets_.data(), 0, positions_);
    Walk{Walk::Level{rows_.taps, rows_.dilation * padded_.row},
         Walk::Level{columns_.taps, columns_.dilation * lanes_}}
        .list(offsets_.data() + positions_, 0, taps_);
    // The padding stays 0 from here on. Spare lanes hold what they held, and are never copied out.
    std::fill_n(buffer_.data(), padded_.outer + (taps_ + positions_ + 1) * lanes_, T{0});
  }

  void find_responses(int64_t example, int64_t bundle) {
    choose(bundle);
    move_image(example, /*stores=*/false);
    for (int64_t filter = 0; filter < p_.filter_count; ++filter) {
      move(weights(filter), lanes_of_.weights, taps_, /*stores=*/false);
      for (int64_t lane = 0; p_.bias != nullptr && lane < count_; ++lane) {
        bias_[lane] = static_cast<const T*>(p_.bias)[(first_ + lane) * p_.filter_count + filter];
      }
      kernels_.find_responses(lanes_of_, bias_);
      move(responses(example, filter), lanes_of_.responses, positions_, /*stores=*/true);
    }
  }

  void find_image(int64_t example, int64_t bundle) {
    choose(bundle);
    std::fill_n(lanes_of_.pixels, padded_.outer, T{0});
    if (p_.bias != nullptr) {
      copy_matrix<T>({lanes_of_.pixels, lanes_, 1}, {static_cast<const T*>(p_.bias) + first_, 0, 1},
                     padded_.outer / lanes_, count_);
    }
    for (int64_t filter = 0; filter < p_.filter_count; ++filter) {
      move(weights(filter), lanes_of_.weights, taps_, /*stores=*/false);
      move(responses(example, filter), lanes_of_.responses, positions_, /*stores=*/false);
      kernels_.add_to_pixels(lanes_of_);
    }
    move_image(example, /*stores=*/true);
  }

  void find_filters(int64_t filter, int64_t bundle) {
    choose(bundle);
    std::fill_n(lanes_of_.weights, taps_ * lanes_, T{0});
    for (int64_t example = 0; example < p_.batch; ++example) {
      move_image(example, /*stores=*/false);
      move(responses(example, filter), lanes_of_.responses, positions_, /*stores=*/false);
      kernels_.add_to_weights(lanes_of_);
    }
    move(weights(filter), lanes_of_.weights, taps_, /*stores=*/true);
  }

 private:
  void choose(int64_t bundle) {
    first_ = bundle * lanes_;
    count_ = std::min(lanes_, p_.groups - first_);
  }

  // These have a column for each group of the bundle.
  Strided<T> weights(int64_t filter) const {
    return {static_cast<T*>(p_.filters) + (first_ * p_.filter_count + filter) * taps_, 1,
            p_.filter_count * taps_};
  }
  Strided<T> responses(int64_t example, int64_t filter) const {
    return {static_cast<T*>(p_.responses) + example * responses_.outer +
                (first_ * p_.filter_count + filter) * responses_.plane,
            responses_.column, p_.filter_count * responses_.plane};
  }

  void move(Strided<T> array, T* vectors, int64_t rows, bool stores) const {
    const Strided<T> buffer{vectors, lanes_, 1};
    copy_matrix<T>(stores ? array : buffer, stores ? buffer : array, rows, count_);
  }

  void move_image(int64_t example, bool stores) const {
    T* image = static_cast<T*>(p_.images) + example * images_.outer + first_ * images_.plane;
    T* inside = lanes_of_.pixels + rows_.padding * padded_.row + columns_.padding * lanes_;
    for (int64_t y = 0; y < rows_.size; ++y) {
      move({image + y * images_.row, images_.column, images_.plane}, inside + y * padded_.row,
           columns_.size, stores);
    }
  }

  const ConvolutionProblem& p_;
  const simd::BlockKernels<T>& kernels_ = simd::block_kernels<T>();
  const WindowAxis& rows_ = p_.windows.rows;
  const WindowAxis& columns_ = p_.windows.columns;
  int64_t lanes_ = kernels_.lanes;
  int64_t positions_ = p_.windows.positions();
  int64_t taps_ = p_.windows.taps();
  PlaneStrides images_{p_.groups, rows_.size, columns_.size, p_.channels_last};
  PlaneStrides responses_{p_.groups * p_.filter_count, rows_.positions, columns_.positions,
                          p_.channels_last};
  PlaneStrides padded_{lanes_, rows_.padded_size(), columns_.padded_size(), /*planes_last=*/true};
  Scratch<int64_t> offsets_{positions_ + taps_};
  Scratch<T> buffer_{padded_.outer + (taps_ + positions_ + 1) * lanes_};
  simd::LaneConvolution<T> lanes_of_{positions_,
                                     taps_,
                                     offsets_.data(),
                                     offsets_.data() + positions_,
                                     buffer_.data(),
                                     buffer_.data() + padded_.outer,
                                     buffer_.data() + padded_.outer + taps_* lanes_};
  T* bias_ = lanes_of_.responses + positions_ * lanes_;
  int64_t first_ = 0;  // The bundle's first group.
  int64_t count_ = 0;
};

template <class T>
void solve(ConvolutionUnknown unknown, const ConvolutionProblem& p) {
  const int64_t lanes = simd::block_kernels<T>().lanes;
  const int64_t bundles = divup(p.groups, lanes);
  const bool sums_examples = unknown == ConvolutionUnknown::Filters;
  const auto find = sums_examples                           ? &Bundles<T>::find_filters
                    : unknown == ConvolutionUnknown::Images ? &Bundles<T>::find_image
                                                            : &Bundles<T>::find_responses;
  const int64_t cost = p.windows.positions() * (lanes + p.windows.taps()) *
                       (sums_examples ? p.batch : p.filter_count);
  parallel_for(0, (sums_examples ? p.filter_count : p.batch) * bundles, grain_for(cost),
               [&](int64_t begin, int64_t end) {
                 Bundles<T> own(p);
                 for (int64_t task = begin; task < end; ++task) {
                   (own.*find)(task / bundles, task % bundles);
                 }
               });
}

}  // namespace

void convolve_depthwise(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  (problem.dtype == kFloat ? solve<float> : solve<double>)(unknown, problem);
}

}  // namespace at::native::cpu
