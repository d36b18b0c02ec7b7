/// \file
/// The work of grid sampling at one point, which the CPU and CUDA share.
///
/// Along each axis a point has one, two or four *taps*: an element and its weight. A *corner* is
/// one tap of each axis, and weighs the product of their weights. The sample is the weighted sum of
/// the corners, where those outside the image count as 0.
#pragma once

#include <ATen/native/functors/Cubic.h>
#include <ATen/native/stubs/GridSample.h>
#include <c10/util/TypeCast.h>

#include <algorithm>
#include <cmath>

namespace at::native::functors {

/// `Stored` is the type of the arrays.
template <class Stored>
class GridPoint {
 public:
  using T = std::conditional_t<NarrowFloat<Stored>, float, Stored>;

  /// Finds the corners of point `index` of `example`, and with `kSlopes` their slopes too.
  template <bool kSlopes>
  C10_HOST_DEVICE GridPoint(const GridProblem& p, int64_t example, int64_t index,
                            std::bool_constant<kSlopes> /*tag*/)
      : p_(p), example_(example), index_(index) {
    offsets_[0] = 0;
    weights_[0] = 1;
    int64_t stride = 1;
    for (int axis = 0; axis < p.axes; stride *= p.sizes[axis++]) {
      Tap taps[4];
      const int found = taps_at(read(p.points, first_coordinate() + axis), p.sizes[axis], taps);
      // Each corner so far becomes one for each tap. Going backwards overwrites them last.
      for (int k = found - 1; k >= 0; --k) {
        for (int from = 0, to = k * corners_; from < corners_; ++from, ++to) {
          if constexpr (kSlopes) {
            for (int a = 0; a < axis; ++a) slopes_[to][a] = slopes_[from][a] * taps[k].weight;
            slopes_[to][axis] = weights_[from] * taps[k].slope;
          }
          offsets_[to] = offsets_[from] + taps[k].element * stride;
          weights_[to] = weights_[from] * taps[k].weight;
        }
      }
      corners_ *= found;
    }
  }

  C10_HOST_DEVICE void write_sample(int64_t channel) const {
    T sum = 0;
    for (int k = 0; k < corners_; ++k) sum += weights_[k] * pixel(channel, k);
    static_cast<Stored*>(p_.unknown)[sample_at(channel)] = convert<Stored>(sum);
  }

  /// Calls `add(pixel, amount)` with each corner's share of the sample's gradient.
  template <class Add>
  C10_HOST_DEVICE void spread_gradient(int64_t channel, const Add& add) const {
    const T grad = read(p_.grad, sample_at(channel));
    for (int k = 0; k < corners_; ++k) add(offsets_[k], weights_[k] * grad);
  }

  /// Writes the gradient of the point's coordinates. It needs the slopes.
  C10_HOST_DEVICE void write_own_gradient() const {
    T of_corners[kMostCorners] = {};
    for (int64_t channel = 0; channel < p_.channels; ++channel) {
      const T grad = read(p_.grad, sample_at(channel));
      for (int k = 0; k < corners_; ++k) of_corners[k] += grad * pixel(channel, k);
    }
    for (int axis = 0; axis < p_.axes; ++axis) {
      T sum = 0;
      for (int k = 0; k < corners_; ++k) sum += of_corners[k] * slopes_[k][axis];
      const bool is_flat = p_.interpolation == GridInterpolation::Nearest;
      static_cast<Stored*>(p_.unknown)[first_coordinate() + axis] =
          convert<Stored>(is_flat ? T{0} : sum);
    }
  }

 private:
  static constexpr int kMostCorners = 16;

  struct Tap {
    int64_t element;
    T weight;
    T slope;  // The derivative of the weight with respect to the coordinate.
  };

  // Lists the taps that are inside the axis, and returns how many there are. NaN has none.
  C10_HOST_DEVICE int taps_at(T coordinate, int64_t size, Tap* taps) const {
    const auto length = static_cast<T>(size);
    int found = 0;
    const auto take = [&](T element, T weight, T slope) {
      if (!(element >= 0 && element < length)) return;
      taps[found++] = {std::min(static_cast<int64_t>(element), size - 1), weight, slope};
    };
    // From [-1, 1] to a scale that has the elements at whole numbers.
    T place =
        p_.on_corners ? (coordinate + 1) / 2 * (length - 1) : ((coordinate + 1) * length - 1) / 2;
    T rate = (p_.on_corners ? length - 1 : length) / 2;

    // A cubic's neighbours are each brought inside, and for the others it is the place itself.
    if (p_.interpolation == GridInterpolation::Cubic) {
      const T before = std::floor(place);
      for (int k = 0; k < 4; ++k) {
        T unused = 0;
        take(brought_inside(before + static_cast<T>(k - 1), length, unused),
             cubic_weight(k, place - before), cubic_slope(k, place - before) * rate);
      }
      return found;
    }
    place = brought_inside(place, length, rate);
    if (p_.interpolation == GridInterpolation::Nearest) {
      take(std::nearbyint(place), 1, 0);
    } else {
      const T before = std::floor(place);
      take(before, 1 - (place - before), -rate);
      take(before + 1, place - before, rate);
    }
    return found;
  }

  // Applies the padding to a place, and its derivative to `rate`.
  C10_HOST_DEVICE T brought_inside(T place, T length, T& rate) const {
    if (p_.padding == GridPadding::Zeros) return place;
    if (p_.padding == GridPadding::Reflection && length > 1) {
      const T margin = p_.on_corners ? T{0} : T{0.5};
      const T span = length - 1 + 2 * margin;
      const T phase = std::fmod(std::fabs(place + margin), 2 * span);
      if ((place + margin < 0) != (phase > span)) rate = -rate;
      place = (phase > span ? 2 * span - phase : phase) - margin;
    }
    if (place <= 0 || place >= length - 1) {
      rate = 0;
      return place <= 0 ? 0 : length - 1;
    }
    return place;
  }

  C10_HOST_DEVICE static T read(const void* array, int64_t index) {
    return convert<T>(static_cast<const Stored*>(array)[index]);
  }
  C10_HOST_DEVICE T pixel(int64_t channel, int corner) const {
    return read(p_.images, (example_ * p_.channels + channel) * p_.pixels + offsets_[corner]);
  }
  C10_HOST_DEVICE int64_t sample_at(int64_t channel) const {
    return (example_ * p_.channels + channel) * p_.count + index_;
  }
  C10_HOST_DEVICE int64_t first_coordinate() const {
    return (example_ * p_.count + index_) * p_.axes;
  }

  const GridProblem& p_;
  int64_t example_;
  int64_t index_;
  int corners_ = 1;
  int64_t offsets_[kMostCorners];
  T weights_[kMostCorners];
  T slopes_[kMostCorners][3];
};

}  // namespace at::native::functors
