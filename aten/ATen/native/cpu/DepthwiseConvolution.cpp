// Convolution in which each channel has filters of its own.
//
// No sum runs over channels, so there is no matmul to speak of. Instead each lane of a vector does
// one channel's whole convolution. Each of the three unknowns is a correlation of the other two
// arrays, and they differ only in the tables that say which elements meet. The tables leave the
// padding out, so channels-last arrays are used where they lie. Others are transposed, in bands.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/DepthwiseLanes.h>

#include <numeric>

namespace at::native::cpu {
namespace {

using simd::LaneImage;
using simd::Overlap;

struct Table {
  simd::CorrelationAxis axis(Interval some) const {
    return {ArrayRef(overlaps).slice(some.begin, some.length()), pixel_step, factor_step};
  }
  simd::CorrelationAxis axis() const { return axis({0, std::ssize(overlaps)}); }

  // The pixels that some of the results read.
  Interval pixels_of(Interval some) const {
    Interval read{INT64_MAX, 0};
    for (const Overlap& terms : axis(some).overlaps) {
      if (terms.count <= 0) continue;
      const int64_t last = terms.pixel + (terms.count - 1) * pixel_step;
      read = {std::min({read.begin, terms.pixel, last}),
              std::max({read.end, terms.pixel + 1, last + 1})};
    }
    return {std::min(read.begin, read.end), read.end};
  }

  int64_t pixel_step;
  int64_t factor_step;
  std::vector<Overlap> overlaps = {};
};

// A response is a sum over taps, of a pixel times a weight.
Table for_responses(const WindowAxis& axis) {
  Table table{axis.dilation, 1};
  for (int64_t position = 0; position < axis.positions; ++position) {
    const Interval taps = axis.taps_inside(position);
    table.overlaps.push_back({axis.coordinate(position, taps.begin), taps.begin, taps.length()});
  }
  return table;
}

// A pixel is a sum over the taps that see it, of a response times a weight. They are evenly spaced.
Table for_pixels(const WindowAxis& axis) {
  const int64_t common = std::gcd(axis.stride, axis.dilation);
  Table table{-axis.dilation / common, axis.stride / common, std::vector<Overlap>(axis.size)};
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    const Interval inside = axis.positions_inside(tap);
    for (int64_t position = inside.begin; position < inside.end; ++position) {
      Overlap& terms = table.overlaps[axis.coordinate(position, tap)];
      terms = terms.count == 0 ? Overlap{position, tap, 1}
                               : Overlap{terms.pixel, terms.factor, terms.count + 1};
    }
  }
  return table;
}

// A weight is a sum over `some` positions, of a pixel times a response.
Table for_weights(const WindowAxis& axis, Interval some) {
  Table table{axis.stride, 1};
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    const Interval inside = axis.positions_inside(tap);
    const int64_t first = std::max(inside.begin, some.begin);
    table.overlaps.push_back(
        {axis.coordinate(first, tap), first, std::min(inside.end, some.end) - first});
  }
  return table;
}

// So many groups are worked on together: a "bundle". They fill four of the widest vectors.
template <class T>
constexpr int64_t kBundle = 256 / sizeof(T);

// The images or the responses, which have `filters` planes for each group.
template <class T>
class Planes {
 public:
  Planes(const ConvolutionProblem& p, bool are_responses)
      : data_(static_cast<T*>(are_responses ? p.responses : p.images)),
        groups_(p.groups),
        filters_(are_responses ? p.filter_count : 1),
        width_(are_responses ? p.windows.columns.positions : p.windows.columns.size),
        strides_(groups_ * filters_, are_responses ? p.windows.rows.positions : p.windows.rows.size,
                 width_, p.channels_last) {}

  // Shows some rows of a bundle with their channels side by side, where they lie or in a buffer.
  LaneImage<T> show(int64_t example, int64_t first, int64_t filter, Interval rows, bool loads) {
    place_ = {data_ + example * strides_.outer + (first * filters_ + filter) * strides_.plane +
                  rows.begin * strides_.row,
              strides_.column, filters_ * strides_.plane};
    if (is_in_place()) return {place_.data, strides_.row, strides_.column, rows.begin};
    pixels_ = rows.length() * width_;
    channels_ = std::min(kBundle<T>, groups_ - first);
    if (!buffer_ || capacity_ < pixels_ * channels_)
      buffer_.emplace(capacity_ = pixels_ * channels_);
    if (loads) copy_matrix<T>({buffer_->data(), channels_, 1}, place_, pixels_, channels_);
    return {buffer_->data(), width_ * channels_, channels_, rows.begin};
  }

  // Puts back what was shown last.
  void store() const {
    if (!is_in_place()) copy_matrix<T>(place_, {buffer_->data(), channels_, 1}, pixels_, channels_);
  }

 private:
  bool is_in_place() const { return place_.column_stride == 1; }

  T* data_;
  int64_t groups_;
  int64_t filters_;
  int64_t width_;
  PlaneStrides strides_;
  Strided<T> place_ = {};
  int64_t pixels_ = 0;
  int64_t channels_ = 0;
  int64_t capacity_ = 0;
  std::optional<Scratch<T>> buffer_;
};

template <class T>
class Depthwise {
 public:
  explicit Depthwise(const ConvolutionProblem& problem) : p_(problem) {}

  // Works out the responses, or else the images.
  void find_planes(bool finds_responses) const {
    const auto table = finds_responses ? for_responses : for_pixels;
    const Table rows = table(p_.windows.rows);
    const Table columns = table(p_.windows.columns);
    const int64_t height = std::ssize(rows.overlaps);
    const int64_t band = band_of(height, std::ssize(columns.overlaps));
    const int64_t bands = divup(height, band);
    const Scratch<T> weights(weight_count());
    for_each_filter(weights.data(), [&](Strided<T> stored, Strided<T> own, int64_t count) {
      copy_matrix<T>(own, stored, taps_, count);
    });

    const int64_t cost = band * std::ssize(columns.overlaps) * cost_of_position();
    parallel_for(0, p_.batch * bands * bundles_, grain_for(cost), [&](int64_t begin, int64_t end) {
      Planes<T> known(p_, !finds_responses);
      Planes<T> unknown(p_, finds_responses);
      for (int64_t task = begin; task < end; ++task) {
        const int64_t example = task / bundles_ / bands;
        const int64_t first = task % bundles_ * kBundle<T>;
        const int64_t top = task / bundles_ % bands * band;
        const Interval some{top, std::min(height, top + band)};
        simd::LaneCorrelation<T> c{
            rows.axis(some), columns.axis(), channels_from(first), {}, {}, {}, {}};
        T bias[kBundle<T>] = {};
        // Each filter makes responses of its own from one image, or adds its own to one image.
        for (int64_t filter = 0; filter < p_.filter_count; ++filter) {
          const int64_t in = finds_responses ? 0 : filter;
          const int64_t out = finds_responses ? filter : 0;
          if (in == filter) c.pixels = known.show(example, first, in, rows.pixels_of(some), true);
          c.start = c.out;
          if (out == filter) {
            read_bias(bias, first, out, finds_responses ? p_.filter_count : 1);
            c.start = {bias, 0, 0};
            c.out = unknown.show(example, first, out, some, /*loads=*/false);
            c.out.top = 0;
          }
          c.factors = filter_in(weights.data(), first, filter);
          simd::correlate_lanes(c);
          if (finds_responses || filter + 1 == p_.filter_count) unknown.store();
        }
      }
    });
  }

  // The bands of all the examples are summed in parts. See Note [Parts follow the problem].
  void find_filters() const {
    const int64_t height = p_.windows.rows.positions;
    const int64_t width = p_.windows.columns.positions;
    const Table columns = for_weights(p_.windows.columns, {0, width});
    const int64_t band = band_of(height, width);
    const int64_t bands = divup(height, band);
    const int64_t parts = std::clamp<int64_t>(128 / bundles_, 1, p_.batch * bands);
    const int64_t size = weight_count();
    const Scratch<T> sums(parts * size);

    const int64_t cost = p_.batch * height * width * cost_of_position() / parts;
    parallel_for(0, parts * bundles_, grain_for(cost), [&](int64_t begin, int64_t end) {
      Planes<T> images(p_, /*are_responses=*/false);
      Planes<T> responses(p_, /*are_responses=*/true);
      for (int64_t task = begin; task < end; ++task) {
        const int64_t part = task / bundles_;
        const int64_t first = task % bundles_ * kBundle<T>;
        T* own = sums.data() + part * size;
        std::fill_n(filter_in(own, first, 0).data, size / bundles_, T{0});
        for (int64_t unit = p_.batch * bands * part / parts;
             unit < p_.batch * bands * (part + 1) / parts; ++unit) {
          const int64_t top = unit % bands * band;
          const Interval some{top, std::min(height, top + band)};
          const Table rows = for_weights(p_.windows.rows, some);
          const LaneImage<T> pixels = images.show(
              unit / bands, first, 0, rows.pixels_of({0, p_.windows.rows.taps}), /*loads=*/true);
          for (int64_t filter = 0; filter < p_.filter_count; ++filter) {
            const LaneImage<T> total = filter_in(own, first, filter);
            simd::correlate_lanes(simd::LaneCorrelation<T>{
                rows.axis(), columns.axis(), channels_from(first), pixels,
                responses.show(unit / bands, first, filter, some, /*loads=*/true), total, total});
          }
        }
      }
    });

    parallel_for(0, size, grain_for(parts), [&](int64_t begin, int64_t end) {
      for (int64_t part = 1; part < parts; ++part) {
        for (int64_t i = begin; i < end; ++i) sums.data()[i] += sums.data()[part * size + i];
      }
    });
    for_each_filter(sums.data(), [&](Strided<T> stored, Strided<T> own, int64_t count) {
      copy_matrix<T>(stored, own, taps_, count);
    });
  }

 private:
  // How many rows make a task: as even as may be, and few enough to stay in the second cache.
  static int64_t band_of(int64_t height, int64_t width) {
    return divup(height, divup(height, divup(512, width)));
  }
  int64_t channels_from(int64_t first) const { return std::min(kBundle<T>, p_.groups - first); }
  int64_t cost_of_position() const { return channels_from(0) * (8 + taps_) / 8 * p_.filter_count; }

  // The loops take the weights as [bundle, filter, tap, channel].
  int64_t weight_count() const { return bundles_ * p_.filter_count * taps_ * kBundle<T>; }
  LaneImage<T> filter_in(T* weights, int64_t first, int64_t filter) const {
    return {weights + (first * p_.filter_count + filter * kBundle<T>)*taps_,
            p_.windows.columns.taps * kBundle<T>, kBundle<T>};
  }
  // Shows `visit` each filter of each bundle, in the problem and in `weights`.
  template <class Visit>
  void for_each_filter(T* weights, Visit visit) const {
    for (int64_t first = 0; first < p_.groups; first += kBundle<T>) {
      for (int64_t filter = 0; filter < p_.filter_count; ++filter) {
        T* stored = static_cast<T*>(p_.filters) + (first * p_.filter_count + filter) * taps_;
        visit(Strided<T>{stored, 1, p_.filter_count * taps_},
              Strided<T>{filter_in(weights, first, filter).data, kBundle<T>, 1},
              channels_from(first));
      }
    }
  }

  void read_bias(T* bias, int64_t first, int64_t filter, int64_t filters) const {
    for (int64_t i = 0; p_.bias != nullptr && i < channels_from(first); ++i)
      bias[i] = static_cast<const T*>(p_.bias)[(first + i) * filters + filter];
  }

  const ConvolutionProblem& p_;
  int64_t taps_ = p_.windows.taps();
  int64_t bundles_ = divup(p_.groups, kBundle<T>);
};

template <class T>
void solve(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  const Depthwise<T> depthwise(problem);
  if (unknown == ConvolutionUnknown::Filters) return depthwise.find_filters();
  depthwise.find_planes(unknown == ConvolutionUnknown::Responses);
}

}  // namespace

void convolve_depthwise(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  (problem.dtype == kFloat ? solve<float> : solve<double>)(unknown, problem);
}

}  // namespace at::native::cpu
