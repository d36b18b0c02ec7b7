// Convolution through a matrix of patches.
//
// Copy what each tap sees at each position into a matrix, the patches, and the responses are the
// filters times that matrix. It is many times larger than the image, so it is made for one band at
// a time, which is multiplied while it is still in the cache. A band is some rows of positions, or
// a part of one long row.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>

#include <memory>

namespace at::native::cpu {
namespace {

// About how many elements of patches a band should have.
constexpr int64_t kBandElements = int64_t{1} << 16;
// With fewer positions than this in a band, the product spends its time packing the filters.
constexpr int64_t kLeastBandPositions = 192;
// Whatever that costs, a band has no more elements than about this, or than one filter.
constexpr int64_t kMostBandElements = int64_t{1} << 21;

// Calls `line(patch, image, inside)` for each row of positions, for each tap of each plane. `image`
// is the pixel that the position `inside.begin` sees.
template <class Pixel, class T, class Line>
void for_each_line(const Windows& windows, int64_t planes, Pixel* images, T* patches, Line line) {
  const auto [rows, columns] = windows;
  const int64_t positions = windows.positions();
  for (int64_t column_tap = 0; column_tap < columns.taps; ++column_tap) {
    const Interval inside = columns.positions_inside(column_tap);
    const int64_t first_column = columns.coordinate(inside.begin, column_tap);
    for (int64_t plane_tap = 0; plane_tap < planes * rows.taps; ++plane_tap) {
      Pixel* image = images + plane_tap / rows.taps * windows.pixels();
      T* patch = patches + (plane_tap * columns.taps + column_tap) * positions;
      int64_t row = rows.coordinate(0, plane_tap % rows.taps);
      for (int64_t y = 0; y < rows.positions; ++y) {
        if (row >= 0 && row < rows.size && inside.length() > 0) {
          line(patch, image + row * columns.size + first_column, inside);
        } else {
          line(patch, image, Interval{0, 0});
        }
        row += rows.stride;
        patch += columns.positions;
      }
    }
  }
}

template <class T>
void copy_line(T* out, const T* in, int64_t count) {
  constexpr int64_t kChunk = 32 / sizeof(T);
  if (count >= kChunk) return copy_in_chunks<32>(out, in, count * sizeof(T));
  for (int64_t i = 0; i < kChunk && i < count; ++i) out[i] = in[i];
}

template <class T>
void gather_patches(const Windows& windows, int64_t planes, T* images, T* patches) {
  const int64_t stride = windows.columns.stride;
  const int64_t length = windows.columns.positions;
  for_each_line(windows, planes, images, patches, [=](T* patch, T* image, Interval inside) {
    // Padding is mostly one element wide, which is not worth a call to memset either.
    if (inside.begin > 0) patch[0] = 0;
    if (inside.begin > 1) std::fill(patch + 1, patch + inside.begin, T{0});
    if (inside.end < length) patch[length - 1] = 0;
    if (inside.end < length - 1) std::fill(patch + inside.end, patch + length - 1, T{0});
    if (stride == 1) return copy_line(patch + inside.begin, image, inside.length());
    for (int64_t i = 0; i < inside.length(); ++i) patch[inside.begin + i] = image[i * stride];
  });
}

template <class Sum, class T>
void add_patches(const Windows& windows, int64_t planes, Sum* images, T* patches) {
  const int64_t stride = windows.columns.stride;
  for_each_line(windows, planes, images, patches,
                [=](const T* __restrict patch, Sum* __restrict image, Interval inside) {
                  for (int64_t i = 0; i < inside.length(); ++i) {
                    image[i * stride] += static_cast<Sum>(patch[inside.begin + i]);
                  }
                });
}

// It only moves elements, so `T` is any type of their size.
template <class T>
void write_patches(const PatchProblem& p, int64_t begin, int64_t end) {
  const Windows& windows = p.windows;
  gather_patches(windows, end - begin, static_cast<T*>(p.images) + begin * windows.pixels(),
                 static_cast<T*>(p.patches) + begin * windows.taps() * windows.positions());
}

// A plane of a narrow dtype is summed in Float, and rounded once.
template <class T>
void write_images(const PatchProblem& p, int64_t begin, int64_t end) {
  const int64_t pixels = p.windows.pixels();
  const int64_t patch_elements = p.windows.taps() * p.windows.positions();
  T* images = static_cast<T*>(p.images) + begin * pixels;
  T* patches = static_cast<T*>(p.patches) + begin * patch_elements;
  if constexpr (std::is_floating_point_v<T>) {
    std::fill_n(images, (end - begin) * pixels, T{0});
    add_patches(p.windows, end - begin, images, patches);
  } else {
    const Scratch<float> sums(pixels);
    for (int64_t plane = 0; plane < end - begin; ++plane) {
      std::fill_n(sums.data(), pixels, 0.0F);
      add_patches(p.windows, 1, sums.data(), patches + plane * patch_elements);
      copy_converting({images + plane * pixels, p.dtype}, {sums.data(), kFloat}, pixels);
    }
  }
}

void share_planes(const PatchProblem& p, void (*work)(const PatchProblem&, int64_t, int64_t)) {
  parallel_for(0, p.planes, grain_for(p.windows.taps() * p.windows.positions()),
               [&](int64_t begin, int64_t end) { work(p, begin, end); });
}

// Positions that are neighbours in the responses, from `first` on.
struct Band {
  Windows windows;
  int64_t first;

  int64_t positions() const { return windows.positions(); }
};

// A "slab" is one group of one example: the unit that has its own product.
template <class T>
class Convolution {
 public:
  explicit Convolution(const ConvolutionProblem& problem)
      : p_(problem),
        windows_(problem.windows),
        depth_(problem.channels * windows_.taps()),
        slab_cost_(depth_ * windows_.positions() * (1 + problem.filter_count / 8)),
        is_pointwise_(windows_.is_pointwise()) {
    const int64_t rows = windows_.rows.positions;
    const int64_t columns = windows_.columns.positions;
    const int64_t most =
        is_pointwise_ ? INT64_MAX : std::max<int64_t>(kMostBandElements / depth_, 1);
    const int64_t wanted = std::min(std::max(kBandElements / depth_, kLeastBandPositions), most);
    band_rows_ = divup(rows, std::clamp<int64_t>(windows_.positions() / wanted, 1, rows));
    band_columns_ = columns;
    if (columns > most) {
      band_rows_ = 1;
      band_columns_ = divup(columns, divup(columns, wanted));
    }
    bands_across_ = divup(columns, band_columns_);
    bands_ = divup(rows, band_rows_) * bands_across_;
  }

  void solve(ConvolutionUnknown unknown) const {
    if (unknown == ConvolutionUnknown::Responses) return find_responses();
    if (unknown == ConvolutionUnknown::Images) return find_images();
    find_filters();
  }

 private:
  void find_responses() const {
    const int64_t tasks = p_.batch * p_.groups * bands_;
    parallel_for(0, tasks, grain_for(slab_cost_ / bands_), [&](int64_t begin, int64_t end) {
      const Buffer buffer = patch_buffer();
      for (int64_t task = begin; task < end; ++task) {
        const int64_t slab = task / bands_;
        const Band band = band_at(task % bands_);
        const MatrixStack out = responses(slab, band);
        if (p_.bias != nullptr) fill_with_bias(out, slab, p_.filter_count, band.positions());
        multiply(out, filters(p_.filters, slab), gathered(slab, band, buffer),
                 {p_.filter_count, band.positions(), depth_}, /*adds=*/p_.bias != nullptr);
      }
    });
  }

  // Neighbouring bands add into the same pixels, so a slab belongs to one thread.
  void find_images() const {
    parallel_for(0, p_.batch * p_.groups, grain_for(slab_cost_), [&](int64_t begin, int64_t end) {
      const Buffer buffer = patch_buffer();
      for (int64_t slab = begin; slab < end; ++slab) {
        fill_with_bias(matrix(images(slab), windows_.pixels()), slab, p_.channels,
                       windows_.pixels());
        for (int64_t index = 0; index < bands_; ++index) {
          const Band band = band_at(index);
          multiply(patches(slab, band, buffer), transposed(filters(p_.filters, slab)),
                   responses(slab, band), {depth_, band.positions(), p_.filter_count},
                   /*adds=*/is_pointwise_);
          if (!is_pointwise_) add_patches(band.windows, p_.channels, images(slab), buffer.get());
        }
      }
    });
  }

  // Every example adds to the same filters. So the batch is cut into shares, each with a sum of
  // its own, and those are added at the end. Their number does not depend on the threads'.
  void find_filters() const {
    const int64_t elements = p_.groups * p_.filter_count * depth_;
    const int64_t shares =
        std::max<int64_t>(std::min({kMostCuts / p_.groups, p_.batch / grain_for(slab_cost_),
                                    kMostBandElements / elements}),
                          1);
    std::vector<T> later_sums((shares - 1) * elements);
    T* total = static_cast<T*>(p_.filters);
    std::fill_n(total, elements, T{0});

    const int64_t grain = shares > 1 ? 1 : grain_for(slab_cost_ * p_.batch);
    parallel_for(0, shares * p_.groups, grain, [&](int64_t begin, int64_t end) {
      const Buffer buffer = patch_buffer();
      for (int64_t task = begin; task < end; ++task) {
        const int64_t share = task / p_.groups;
        T* sum = share == 0 ? total : &later_sums[(share - 1) * elements];
        for (int64_t example = share; example < p_.batch; example += shares) {
          const int64_t slab = example * p_.groups + task % p_.groups;
          for (int64_t index = 0; index < bands_; ++index) {
            const Band band = band_at(index);
            multiply(filters(sum, slab), responses(slab, band),
                     transposed(gathered(slab, band, buffer)),
                     {p_.filter_count, depth_, band.positions()}, /*adds=*/true);
          }
        }
      }
    });
    parallel_for(0, elements, grain_for(shares), [&](int64_t begin, int64_t end) {
      for (int64_t share = 1; share < shares; ++share) {
        for (int64_t i = begin; i < end; ++i) total[i] += later_sums[(share - 1) * elements + i];
      }
    });
  }

  using Buffer = std::unique_ptr<T[]>;

  Band band_at(int64_t index) const {
    const auto& [rows, columns] = windows_;
    const int64_t y = index / bands_across_ * band_rows_;
    const int64_t x = index % bands_across_ * band_columns_;
    return {{rows.only({y, std::min(y + band_rows_, rows.positions)}),
             columns.only({x, std::min(x + band_columns_, columns.positions)})},
            y * columns.positions + x};
  }

  Buffer patch_buffer() const {
    if (is_pointwise_) return nullptr;
    return std::make_unique_for_overwrite<T[]>(depth_ * band_at(0).positions());
  }

  static MatrixStack matrix(T* data, int64_t row_stride) { return {data, 0, row_stride, false}; }
  static MatrixStack transposed(MatrixStack matrix) {
    matrix.transposed = true;
    return matrix;
  }

  T* images(int64_t slab) const {
    return static_cast<T*>(p_.images) + slab * p_.channels * windows_.pixels();
  }
  MatrixStack filters(void* all, int64_t slab) const {
    return matrix(static_cast<T*>(all) + slab % p_.groups * p_.filter_count * depth_, depth_);
  }
  MatrixStack responses(int64_t slab, const Band& band) const {
    T* first = static_cast<T*>(p_.responses) + slab * p_.filter_count * windows_.positions();
    return matrix(first + band.first, windows_.positions());
  }
  MatrixStack patches(int64_t slab, const Band& band, const Buffer& buffer) const {
    if (!is_pointwise_) return matrix(buffer.get(), band.positions());
    return matrix(images(slab) + band.first, windows_.pixels());
  }
  MatrixStack gathered(int64_t slab, const Band& band, const Buffer& buffer) const {
    if (!is_pointwise_) gather_patches(band.windows, p_.channels, images(slab), buffer.get());
    return patches(slab, band, buffer);
  }

  void fill_with_bias(const MatrixStack& out, int64_t slab, int64_t rows, int64_t columns) const {
    const T* bias = static_cast<const T*>(p_.bias);
    for (int64_t row = 0; row < rows; ++row) {
      std::fill_n(static_cast<T*>(out.data) + row * out.leading_stride, columns,
                  bias != nullptr ? bias[slab % p_.groups * rows + row] : T{0});
    }
  }

  // The sizes are the rows and columns of `out`, and the terms of each sum.
  void multiply(const MatrixStack& out, const MatrixStack& a, const MatrixStack& b,
                std::array<int64_t, 3> sizes, bool adds) const {
    gemm_kernel({p_.dtype, 1, sizes[0], sizes[1], sizes[2], 1, adds ? 1 : 0, a, b, out});
  }

  const ConvolutionProblem& p_;
  const Windows& windows_;
  int64_t depth_;  // The rows of the patches.
  int64_t slab_cost_;
  bool is_pointwise_;
  int64_t bands_;
  int64_t bands_across_;  // In each row of positions.
  int64_t band_rows_;
  int64_t band_columns_;
};

}  // namespace

void im2col_kernel(const PatchProblem& problem) {
  switch (elementSize(problem.dtype)) {
    case 1: return share_planes(problem, write_patches<uint8_t>);
    case 2: return share_planes(problem, write_patches<uint16_t>);
    case 4: return share_planes(problem, write_patches<float>);
    default: return share_planes(problem, write_patches<double>);
  }
}

void col2im_kernel(const PatchProblem& problem) {
  switch (problem.dtype) {
    case kBool: return share_planes(problem, write_images<bool>);
    case kHalf: return share_planes(problem, write_images<Half>);
    case kBFloat16: return share_planes(problem, write_images<BFloat16>);
    case kFloat: return share_planes(problem, write_images<float>);
    default: return share_planes(problem, write_images<double>);
  }
}

void convolve_by_patches(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  if (problem.dtype == kFloat) return Convolution<float>(problem).solve(unknown);
  if (problem.dtype == kDouble) return Convolution<double>(problem).solve(unknown);
  Convolution<int64_t>(problem).solve(unknown);
}

}  // namespace at::native::cpu
