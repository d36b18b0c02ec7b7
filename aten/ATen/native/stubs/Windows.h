/// \file
/// The stubs that slide a window over images: convolution, its columns, and max pooling.
///
/// A signal is an image of one row, so everything here has two axes.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

#include <algorithm>

namespace at::native {

/// The integers in `[begin, end)`.
struct Interval {
  int64_t begin;
  int64_t end;

  constexpr int64_t length() const { return end - begin; }
};

/// How a window moves along one axis. Every member fits in 32 bits, so products do not overflow.
/// The functions are constexpr, which lets a CUDA kernel call them.
struct WindowAxis {
  int64_t size;  ///< Of the image, without its padding.
  int64_t taps;  ///< The elements of the window.
  int64_t stride;
  int64_t padding;
  int64_t dilation;
  int64_t positions;  ///< The places at which the window stops.

  /// What a tap looks at. Outside `[0, size)` lies padding.
  constexpr int64_t coordinate(int64_t position, int64_t tap) const {
    return position * stride + tap * dilation - padding;
  }
  /// The position from which `tap` looks at `pixel`; -1 if there is none.
  constexpr int64_t position_seeing(int64_t pixel, int64_t tap) const {
    const int64_t distance = pixel - coordinate(0, tap);
    const bool stops_there =
        distance >= 0 && distance % stride == 0 && distance / stride < positions;
    return stops_there ? distance / stride : -1;
  }
  /// The positions at which `tap` is inside the image.
  constexpr Interval positions_inside(int64_t tap) const {
    return steps_inside(coordinate(0, tap), stride, positions);
  }
  /// The taps that are inside the image at `position`.
  constexpr Interval taps_inside(int64_t position) const {
    return steps_inside(coordinate(position, 0), dilation, taps);
  }
  /// Which of `count` steps from `start` land inside the image.
  constexpr Interval steps_inside(int64_t start, int64_t step, int64_t count) const {
    const auto steps_to = [&](int64_t edge) {
      return edge <= start ? 0 : std::min(count, (edge - start + step - 1) / step);
    };
    return {steps_to(0), steps_to(size)};
  }
  /// The length of the axis with the padding that any window reaches.
  constexpr int64_t padded_size() const {
    return padding + std::max(size, coordinate(positions - 1, taps - 1) + 1);
  }
  /// The same window, stopping only at `some` of its positions. Its padding may be negative.
  constexpr WindowAxis only(Interval some) const {
    return {size, taps, stride, padding - some.begin * stride, dilation, some.length()};
  }
};

/// How a window moves over an image.
struct Windows {
  WindowAxis rows;
  WindowAxis columns;

  constexpr int64_t pixels() const { return rows.size * columns.size; }
  constexpr int64_t taps() const { return rows.taps * columns.taps; }
  constexpr int64_t positions() const { return rows.positions * columns.positions; }
  /// Whether each position sees just its own pixel.
  bool is_pointwise() const {
    return taps() == 1 && rows.stride * columns.stride == 1 &&
           rows.padding + columns.padding == 0 && positions() == pixels();
  }
  /// Whether a padded copy of an image would dwarf both the image and the result, as it does when
  /// a wide dilation comes with a padding to match.
  bool is_mostly_padding() const {
    const double padded =
        static_cast<double>(rows.padded_size()) * static_cast<double>(columns.padded_size());
    return padded > 4096 && padded > 32 * static_cast<double>(pixels() + positions());
  }
};

/// Contiguous real or Bool `images`, [planes, pixels], and what each tap sees of them at
/// each position, `patches`, [planes, taps, positions].
struct PatchProblem {
  ScalarType dtype;
  Windows windows;
  int64_t planes;
  void* images;
  void* patches;
};

/// Writes the patches.
inline constinit DispatchStub<const PatchProblem&> im2col_stub("im2col");
/// Writes the images, adding up where patches overlap.
inline constinit DispatchStub<const PatchProblem&> col2im_stub("col2im");

/// Note [One convolution, three unknowns]
/// A convolution ties three arrays together: images, filters and responses. Forward works out the
/// responses, and the two gradients each work out another from the remaining pair. A transposed
/// convolution is the same relation with its input as the responses, so it needs no kernel of its
/// own.
enum class ConvolutionUnknown : uint8_t { Responses, Images, Filters };

inline const char* name_of(ConvolutionUnknown unknown) {
  static constexpr const char* kNames[] = {"Responses", "Images", "Filters"};
  return kNames[static_cast<size_t>(unknown)];
}

/// Contiguous arrays of any dtype but Bool, none of them empty. Of integers, the unknown is never
/// the filters.
struct ConvolutionProblem {
  ScalarType dtype;
  Windows windows;
  int64_t batch;
  int64_t groups;
  int64_t channels;      ///< Of the images, in each group.
  int64_t filter_count;  ///< In each group.
  void* images;          ///< [batch, groups, channels, pixels]
  void* filters;         ///< [groups, filter_count, channels, taps]
  void* responses;       ///< [batch, groups, filter_count, positions]
  const void* bias;      ///< Added to each plane of unknown images or responses; may be null.
  /// Whether the channels or filters, with their groups, come last in all three arrays. Never so
  /// for integers.
  bool channels_last = false;
};

inline constinit DispatchStub<ConvolutionUnknown, const ConvolutionProblem&> convolution_stub(
    "convolution");

/// `images` of any dtype but Bool, [outer, pixels, inner], and `maxima` and `indices`, [outer,
/// positions, inner]. In channels-last order `inner` is the channels, and otherwise it is 1.
struct MaxPoolProblem {
  ScalarType dtype;
  Windows windows;
  int64_t outer;
  int64_t inner;
  void* images;      ///< Backward writes their gradient.
  void* maxima;      ///< Backward reads their gradient.
  int64_t* indices;  ///< The pixel of each maximum; -1 if a dilated window saw only padding.
};

inline constinit DispatchStub<const MaxPoolProblem&> max_pool_stub("max_pool");
/// For reals only.
inline constinit DispatchStub<const MaxPoolProblem&> max_pool_backward_stub("max_pool backward");

}  // namespace at::native
