// Convolution through a matrix of patches.
//
// Copy what each tap sees at each position into a matrix, the patches, and the responses are the
// filters times that matrix. It is many times larger than the image, so it is made for one band of
// rows at a time, which is multiplied while it is still in the cache.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Tile.h>

#include <memory>

namespace at::native::cpu {
namespace {

// About how many elements of patches a band should have.
constexpr int64_t kBandElements = int64_t{1} << 16;
// With fewer positions than this in a band, the product spends its time packing the filters.
constexpr int64_t kLeastBandPositions = 192;

// Calls `line(patch, image, inside)` for each row of positions in `band`, for each tap of each
// plane. `image` is the pixel that the position `inside.begin` sees.
template <class T, class Line>
void for_each_line(const Windows& windows, int64_t planes, Interval band, T* images, T* patches,
                   Line line) {
  const auto [rows, columns] = windows;
  const int64_t band_positions = band.length() * columns.positions;
  for (int64_t column_tap = 0; column_tap < columns.taps; ++column_tap) {
    const Interval inside = columns.positions_inside(column_tap);
    const int64_t first_column = columns.coordinate(inside.begin, column_tap);
    for (int64_t plane_tap = 0; plane_tap < planes * rows.taps; ++plane_tap) {
      T* image = images + plane_tap / rows.taps * windows.pixels();
      T* patch = patches + (plane_tap * columns.taps + column_tap) * band_positions;
      int64_t row = rows.coordinate(band.begin, plane_tap % rows.taps);
      for (int64_t y = band.begin; y < band.end; ++y) {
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
void gather_patches(const Windows& windows, int64_t planes, Interval band, T* images, T* patches) {
  const int64_t stride = windows.columns.stride;
  const int64_t length = windows.columns.positions;
  for_each_line(windows, planes, band, images, patches, [=](T* patch, T* image, Interval inside) {
    // Padding is mostly one element wide, which is not worth a call to memset either.
    if (inside.begin > 0) patch[0] = 0;
    if (inside.begin > 1) std::fill(patch + 1, patch + inside.begin, T{0});
    if (inside.end < length) patch[length - 1] = 0;
    if (inside.end < length - 1) std::fill(patch + inside.end, patch + length - 1, T{0});
    if (stride == 1) return copy_line(patch + inside.begin, image, inside.length());
    for (int64_t i = 0; i < inside.length(); ++i) patch[inside.begin + i] = image[i * stride];
  });
}

template <class T>
void add_patches(const Windows& windows, int64_t planes, Interval band, T* images, T* patches) {
  const int64_t stride = windows.columns.stride;
  for_each_line(windows, planes, band, images, patches,
                [=](const T* __restrict patch, T* __restrict image, Interval inside) {
                  for (int64_t i = 0; i < inside.length(); ++i) {
                    image[i * stride] += patch[inside.begin + i];
                  }
                });
}

template <class T>
void run_patches(const PatchProblem& problem, bool writes_images) {
  const Windows& windows = problem.windows;
  const int64_t patch_elements = windows.taps() * windows.positions();
  const Interval everything{0, windows.rows.positions};
  parallel_for(0, problem.planes, grain_for(patch_elements), [&](int64_t begin, int64_t end) {
    T* images = static_cast<T*>(problem.images) + begin * windows.pixels();
    T* patches = static_cast<T*>(problem.patches) + begin * patch_elements;
    if (!writes_images) return gather_patches(windows, end - begin, everything, images, patches);
    std::fill_n(images, (end - begin) * windows.pixels(), T{0});
    add_patches(windows, end - begin, everything, images, patches);
  });
}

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
    const int64_t wanted = std::max(kBandElements / depth_, kLeastBandPositions);
    bands_ = std::clamp<int64_t>(windows_.positions() / wanted, 1, rows);
    band_rows_ = divup(rows, bands_);
    bands_ = divup(rows, band_rows_);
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
        const Interval band = band_at(task % bands_);
        const MatrixStack out = responses(slab, band);
        if (p_.bias != nullptr) fill_with_bias(out, slab, p_.filter_count, positions_in(band));
        multiply(out, filters(p_.filters, slab), gathered(slab, band, buffer),
                 {p_.filter_count, positions_in(band), depth_}, /*adds=*/p_.bias != nullptr);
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
          const Interval band = band_at(index);
          multiply(patches(slab, band, buffer), transposed(filters(p_.filters, slab)),
                   responses(slab, band), {depth_, positions_in(band), p_.filter_count},
                   /*adds=*/is_pointwise_);
          if (!is_pointwise_) add_patches(windows_, p_.channels, band, images(slab), buffer.get());
        }
      }
    });
  }

  // Every example adds to the same filters. So the batch is cut into shares, each with a sum of
  // its own, and those are added at the end.
  void find_filters() const {
    const int64_t elements = p_.groups * p_.filter_count * depth_;
    const int64_t threads = p_.batch > grain_for(slab_cost_) ? get_num_threads() : 1;
    const int64_t shares = std::clamp<int64_t>(threads / p_.groups, 1, p_.batch);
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
            const Interval band = band_at(index);
            multiply(filters(sum, slab), responses(slab, band),
                     transposed(gathered(slab, band, buffer)),
                     {p_.filter_count, depth_, positions_in(band)}, /*adds=*/true);
          }
        }
      }
    });
    for (int64_t share = 1; share < shares; ++share) {
      for (int64_t i = 0; i < elements; ++i) total[i] += later_sums[(share - 1) * elements + i];
    }
  }

  using Buffer = std::unique_ptr<T[]>;

  Interval band_at(int64_t index) const {
    return {index * band_rows_, std::min((index + 1) * band_rows_, windows_.rows.positions)};
  }
  int64_t positions_in(Interval band) const { return band.length() * windows_.columns.positions; }

  Buffer patch_buffer() const {
    if (is_pointwise_) return nullptr;
    return std::make_unique_for_overwrite<T[]>(depth_ * positions_in(band_at(0)));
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
  MatrixStack responses(int64_t slab, Interval band) const {
    T* first = static_cast<T*>(p_.responses) + slab * p_.filter_count * windows_.positions();
    return matrix(first + positions_in({0, band.begin}), windows_.positions());
  }
  MatrixStack patches(int64_t slab, Interval band, const Buffer& buffer) const {
    if (!is_pointwise_) return matrix(buffer.get(), positions_in(band));
    return matrix(images(slab) + positions_in({0, band.begin}), windows_.pixels());
  }
  MatrixStack gathered(int64_t slab, Interval band, const Buffer& buffer) const {
    if (!is_pointwise_) gather_patches(windows_, p_.channels, band, images(slab), buffer.get());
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
  int64_t band_rows_;
};

void run_patches(const PatchProblem& problem, bool writes_images) {
  if (problem.dtype == kFloat) return run_patches<float>(problem, writes_images);
  if (problem.dtype == kDouble) return run_patches<double>(problem, writes_images);
  run_patches<int64_t>(problem, writes_images);
}

}  // namespace

void im2col_kernel(const PatchProblem& problem) { run_patches(problem, /*writes_images=*/false); }

void col2im_kernel(const PatchProblem& problem) { run_patches(problem, /*writes_images=*/true); }

void convolve_by_patches(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  if (problem.dtype == kFloat) return Convolution<float>(problem).solve(unknown);
  if (problem.dtype == kDouble) return Convolution<double>(problem).solve(unknown);
  Convolution<int64_t>(problem).solve(unknown);
}

}  // namespace at::native::cpu
