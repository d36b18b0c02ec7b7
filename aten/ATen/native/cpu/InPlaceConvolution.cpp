// Convolution with no matrix of patches. See Note [A convolution is a product].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/Tile.h>

namespace at::native::cpu {
namespace {

// Images that need padding are copied, as many at a time as make up this many elements.
constexpr int64_t kPaddedElements = int64_t{1} << 18;
// The gradient of images is gathered for about this many positions at a time.
constexpr int64_t kGatheredPositions = 256;

template <class T>
class InPlaceConvolution {
 public:
  explicit InPlaceConvolution(const ConvolutionProblem& problem) : p_(problem) {}

  void solve(ConvolutionUnknown unknown) const {
    if (unknown == ConvolutionUnknown::Images) return find_images();
    if (unknown == ConvolutionUnknown::Filters) return find_filters({0, p_.batch});
    // Where the examples go round evenly, each thread pads its own, and finds them in its cache.
    const int64_t threads = get_num_threads();
    const bool by_examples = (p_.batch % threads == 0 || p_.batch >= 8 * threads) &&
                             p_.batch * positions_ >= 256 * threads;
    parallel_for(0, p_.batch, by_examples ? 1 + kProductGrain / example_cost() : p_.batch,
                 [&](int64_t begin, int64_t end) { find_responses({begin, end}); });
  }

 private:
  // [forward]
  void find_responses(Interval examples) const {
    for_each_slab(examples, [&](Interval some, int64_t group, const T* images) {
      const T* bias = static_cast<const T*>(p_.bias);
      contract<T>({.rows = some.length() * positions_,
                   .columns = p_.filter_count,
                   .steps = depth_,
                   .a = images,
                   .a_rows = positions_in(padded_, some.length()),
                   .a_steps = taps_in(padded_),
                   .b = filters(group),
                   .b_steps = 1,
                   .b_column_stride = depth_,
                   .c = responses(some.begin, group),
                   .c_rows = response_rows(some.length()),
                   .c_column_stride = responses_.plane,
                   .bias = bias != nullptr ? bias + group * p_.filter_count : nullptr});
    });
  }
  // [forward]

  // The same product of the same images, with the taps and the positions in each other's place.
  void find_filters(Interval examples) const {
    for_each_slab(examples, [&](Interval some, int64_t group, const T* images) {
      contract<T>({.rows = depth_,
                   .columns = p_.filter_count,
                   .steps = some.length() * positions_,
                   .a = images,
                   .a_rows = taps_in(padded_),
                   .a_steps = positions_in(padded_, some.length()),
                   .b = responses(some.begin, group),
                   .b_steps = response_rows(some.length()),
                   .b_column_stride = responses_.plane,
                   .c = filters(group),
                   .c_rows = 1,
                   .c_column_stride = depth_,
                   .beta = some.begin == examples.begin ? T{0} : T{1}});
    });
  }

  // Each position adds its responses, times the filters, to the pixels that it saw. Those are kept
  // with their channels last, so that a row of taps is one contiguous run.
  void find_images() const {
    const Scratch<T> reordered(p_.channels_last ? 0 : p_.groups * p_.filter_count * depth_);
    if (!p_.channels_last) put_channels_last(reordered.data());
    const T* all_filters = p_.channels_last ? filters(0) : reordered.data();

    // Overlapping windows add into the same pixels, so threads part by examples or by channels.
    const int64_t threads = get_num_threads();
    const int64_t together = std::clamp<int64_t>(kGatheredPositions / positions_, 1,
                                                 std::max<int64_t>(p_.batch / threads, 1));
    const int64_t slabs = divup(p_.batch, together) * p_.groups;
    const int64_t bands =
        std::clamp<int64_t>(threads / slabs, 1, std::max<int64_t>(p_.channels / 16, 1));
    const int64_t cost = together * example_cost() / p_.groups / bands;
    parallel_for(0, slabs * bands, 1 + kProductGrain / (cost + 1), [&](int64_t begin, int64_t end) {
      const Scratch<T> sums(together * height_ * width_ * (p_.channels / bands + 1));
      for (int64_t task = begin; task < end; ++task) {
        const int64_t band = task % bands;
        const int64_t group = task / bands % p_.groups;
        const int64_t first = task / bands / p_.groups * together;
        const Interval examples{first, std::min(p_.batch, first + together)};
        const Interval channels{p_.channels * band / bands, p_.channels * (band + 1) / bands};
        gather_images(sums.data(), examples, group, channels,
                      all_filters + group * p_.filter_count * depth_);
      }
    });
  }

  void gather_images(T* sums, Interval examples, int64_t group, Interval channels,
                     const T* group_filters) const {
    const int64_t count = channels.length();
    const PlaneStrides at(count, height_, width_, /*planes_last=*/true);
    const int64_t first_plane = group * p_.channels + channels.begin;
    if (p_.bias == nullptr) {
      std::fill_n(sums, examples.length() * at.outer, T{0});
    } else {
      copy_matrix<T>({sums, count, 1}, {static_cast<const T*>(p_.bias) + first_plane, 0, 1},
                     examples.length() * height_ * width_, count);
    }

    const int64_t run = columns_.dilation == 1 && count == p_.channels ? columns_.taps : 1;
    for (int64_t tap = 0; tap < p_.windows.taps(); tap += run) {
      T* seen = sums + tap / columns_.taps * rows_.dilation * at.row +
                tap % columns_.taps * columns_.dilation * at.column;
      contract_alone<T>({.rows = examples.length() * positions_,
                         .columns = run * count,
                         .steps = p_.filter_count,
                         .a = responses(examples.begin, group),
                         .a_rows = response_rows(examples.length()),
                         .a_steps = responses_.plane,
                         .b = group_filters + tap * p_.channels + channels.begin,
                         .b_steps = depth_,
                         .b_column_stride = 1,
                         .c = seen,
                         .c_rows = positions_in(at, examples.length()),
                         .c_column_stride = 1,
                         .beta = 1});
    }

    const T* inside = sums + rows_.padding * at.row + columns_.padding * at.column;
    for (int64_t example = examples.begin; example < examples.end; ++example, inside += at.outer) {
      T* image = static_cast<T*>(p_.images) + example * images_.outer + first_plane * images_.plane;
      for (int64_t y = 0; y < rows_.size; ++y) {
        copy_matrix<T>({image + y * images_.row, images_.column, images_.plane},
                       {inside + y * at.row, at.column, 1}, columns_.size, count);
      }
    }
  }

  void put_channels_last(T* out) const {
    const int64_t taps = p_.windows.taps();
    parallel_for(0, p_.groups * p_.filter_count, grain_for(depth_),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t at = begin * depth_; at < end * depth_; at += depth_) {
                     copy_matrix<T>({out + at, p_.channels, 1}, {filters(0) + at, 1, taps}, taps,
                                    p_.channels);
                   }
                 });
  }

  // Calls `visit(some examples, group, their padded images)` until all have had their turn.
  template <class Visit>
  void for_each_slab(Interval examples, Visit visit) const {
    const bool pads = height_ != rows_.size || width_ != columns_.size;
    const int64_t wanted = std::max(kPaddedElements / padded_.outer, 1 + 1024 / positions_);
    const int64_t together = pads ? std::min(wanted, examples.length()) : examples.length();
    const Scratch<T> copies(pads ? together * padded_.outer : 0);
    for (int64_t first = examples.begin; first < examples.end; first += together) {
      const Interval some{first, std::min(examples.end, first + together)};
      const T* images = static_cast<const T*>(p_.images) + first * images_.outer;
      if (pads) pad(copies.data(), images, some.length());
      const int64_t cost = some.length() * example_cost() / p_.groups;
      const bool by_groups = p_.groups >= get_num_threads();
      parallel_for(0, p_.groups, by_groups ? 1 + kProductGrain / cost : p_.groups,
                   [&](int64_t begin, int64_t end) {
                     for (int64_t group = begin; group < end; ++group) {
                       visit(some, group,
                             (pads ? copies.data() : images) + group * p_.channels * padded_.plane);
                     }
                   });
    }
  }

  // With the channels last, an example is one sheet whose pixels are runs. Otherwise each channel
  // is a sheet.
  void pad(T* out, const T* in, int64_t examples) const {
    const int64_t sheets = examples * (p_.channels_last ? 1 : planes_);
    const int64_t sheet = height_ * padded_.row;
    parallel_for(0, sheets, grain_for(sheet), [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        T* padded = out + index * sheet;
        std::fill_n(padded, sheet, T{0});
        T* inside = padded + rows_.padding * padded_.row + columns_.padding * padded_.column;
        copy_matrix<T>({inside, padded_.row, 1},
                       {in + index * rows_.size * images_.row, images_.row, 1}, rows_.size,
                       images_.row);
      }
    });
  }

  // Where the window stands, in images with these strides.
  Walk positions_in(const PlaneStrides& at, int64_t examples) const {
    return {{examples, at.outer},
            {rows_.positions, rows_.stride * at.row},
            {columns_.positions, columns_.stride * at.column}};
  }

  // What it sees from there, in the order in which a filter's elements lie.
  Walk taps_in(const PlaneStrides& at) const {
    const Walk::Level channel{p_.channels, at.plane};
    const Walk::Level row{rows_.taps, rows_.dilation * at.row};
    const Walk::Level column{columns_.taps, columns_.dilation * at.column};
    return p_.channels_last ? Walk{row, column, channel} : Walk{channel, row, column};
  }

  Walk response_rows(int64_t examples) const {
    return {Walk::Level{examples, responses_.outer}, Walk::Level{positions_, responses_.column}};
  }
  T* responses(int64_t example, int64_t group) const {
    return static_cast<T*>(p_.responses) + example * responses_.outer +
           group * p_.filter_count * responses_.plane;
  }
  T* filters(int64_t group) const {
    return static_cast<T*>(p_.filters) + group * p_.filter_count * depth_;
  }
  int64_t example_cost() const { return positions_ * depth_ * p_.groups * p_.filter_count; }

  const ConvolutionProblem& p_;
  const WindowAxis& rows_ = p_.windows.rows;
  const WindowAxis& columns_ = p_.windows.columns;
  int64_t positions_ = p_.windows.positions();
  int64_t depth_ = p_.channels * p_.windows.taps();  // The elements of a filter.
  int64_t planes_ = p_.groups * p_.channels;
  int64_t height_ = rows_.padded_size();
  int64_t width_ = columns_.padded_size();
  PlaneStrides images_{planes_, rows_.size, columns_.size, p_.channels_last};
  PlaneStrides padded_{planes_, height_, width_, p_.channels_last};
  PlaneStrides responses_{p_.groups * p_.filter_count, rows_.positions, columns_.positions,
                          p_.channels_last};
};

}  // namespace

void convolve_in_place(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  if (problem.dtype == kFloat) return InPlaceConvolution<float>(problem).solve(unknown);
  InPlaceConvolution<double>(problem).solve(unknown);
}

}  // namespace at::native::cpu
