// Convolution with no matrix of patches. See Note [A convolution is a product].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {
namespace {

// Images that need padding are copied, as many at a time as make up this many elements.
constexpr int64_t kPaddedElements = int64_t{1} << 18;
// The gradient of images is gathered for about this many positions at a time.
constexpr int64_t kGatheredPositions = 256;
// With fewer channels than this, one tap's columns would be a narrow panel.
constexpr int64_t kLeastTapColumns = 32;

// Whether `tasks` keep every thread about equally busy. If not, they take turns, and the threads
// share each one's products.
bool go_round(int64_t tasks) {
  const int64_t threads = get_num_threads();
  return tasks % threads == 0 || tasks >= 8 * threads;
}

// The arrays are stored as `S`, and sums are kept as `T` until they are whole.
template <class S>
class InPlaceConvolution {
 public:
  using T = opmath_type<S>;

  InPlaceConvolution(ConvolutionUnknown unknown, const ConvolutionProblem& problem)
      : unknown_(unknown), p_(problem) {}

  void solve() const {
    if (unknown_ == ConvolutionUnknown::Filters) return find_filters();
    const bool reorders = !p_.channels_last && p_.windows.taps() > 1 &&
                          (unknown_ == ConvolutionUnknown::Images || turns_);
    const Scratch<S> reordered(reorders ? p_.groups * p_.filter_count * depth_ : 0);
    if (reorders) put_channels_last(reordered.data());
    const S* all_filters = reorders ? reordered.data() : filters(0);
    if (unknown_ == ConvolutionUnknown::Images) return find_images(all_filters);

    // Where the examples go round, each thread pads its own, and finds them in its cache.
    const bool by_examples = go_round(p_.batch) && p_.batch * positions_ >= 256 * get_num_threads();
    parallel_for(0, p_.batch, by_examples ? 1 + kProductGrain / example_cost() : p_.batch,
                 [&](int64_t begin, int64_t end) { find_responses({begin, end}, all_filters); });
  }

 private:
  void find_responses(Interval examples, const S* all_filters) const {
    for_each_slab(examples, [&](Interval some, int64_t group, const S* images) {
      const S* bias = static_cast<const S*>(p_.bias);
      contract<S>({.rows = some.length() * positions_,
                   .columns = p_.filter_count,
                   .steps = depth_,
                   .a = images,
                   .a_rows = positions_in(padded_, some.length()),
                   .a_steps = taps_in(padded_),
                   .b = all_filters + group * p_.filter_count * depth_,
                   .b_steps = 1,
                   .b_column_stride = depth_,
                   .c = responses(some.begin, group),
                   .c_rows = response_rows(some.length()),
                   .c_column_stride = responses_.plane,
                   .bias = bias != nullptr ? bias + group * p_.filter_count : nullptr,
                   .may_cut_sums = false});
    });
  }

  // Every slab adds to the same filters, so those of 16 bits are summed in a wider copy.
  void find_filters() const {
    const int64_t count = p_.groups * p_.filter_count;
    const Scratch<T> wide(NarrowFloat<S> ? count * depth_ : 0);
    T* const sums = NarrowFloat<S> ? wide.data() : static_cast<T*>(p_.filters);
    for_each_slab({0, p_.batch}, [&](Interval some, int64_t group, const S* images) {
      add_to_filters(sums + group * p_.filter_count * depth_, some, group, images);
    });
    parallel_for(0, NarrowFloat<S> ? count : 0, grain_for(depth_), [&](int64_t begin, int64_t end) {
      convert_matrix<S, T>({filters(0) + begin * depth_, depth_, 1},
                           {sums + begin * depth_, depth_, 1}, end - begin, depth_);
    });
  }

  // The same product of the same images, with the taps and the positions in each other's place.
  void add_to_filters(T* sums, Interval some, int64_t group, const S* images) const {
    const int64_t steps = some.length() * positions_;
    const Walk positions = positions_in(padded_, some.length());
    const Walk taps = taps_in(padded_);
    const T beta = some.begin == 0 ? 0 : 1;
    // One way packs the responses and transposes the filters. Where those are the larger, as in a
    // network's last layers, it is cheaper to pack each run of taps and write the filters by rows.
    // So it is where the filters are too few to fill a vector.
    const int64_t run = std::min(taps.run_from(0), depth_);
    const auto idle = [](int64_t columns) {
      return simd::block_kernels<T>().padded(columns) - columns;
    };
    if (taps.stride() == 1 && run >= kLeastTapColumns &&
        steps * depth_ * (3 + p_.filter_count * idle(run) / run - idle(p_.filter_count)) <
            p_.filter_count * (3 * steps + 8 * depth_)) {
      for (int64_t first = 0; first < depth_; first += run) {
        contract<S, T>({.rows = p_.filter_count,
                        .columns = run,
                        .steps = steps,
                        .a = responses(some.begin, group),
                        .a_rows = responses_.plane,
                        .a_steps = response_rows(some.length()),
                        .b = images + taps.offset(first),
                        .b_steps = positions,
                        .b_column_stride = 1,
                        .c = sums + first,
                        .c_rows = depth_,
                        .c_column_stride = 1,
                        .beta = beta});
      }
      return;
    }
    contract<S, T>({.rows = depth_,
                    .columns = p_.filter_count,
                    .steps = steps,
                    .a = images,
                    .a_rows = taps,
                    .a_steps = positions,
                    .b = responses(some.begin, group),
                    .b_steps = response_rows(some.length()),
                    .b_column_stride = responses_.plane,
                    .c = sums,
                    .c_rows = 1,
                    .c_column_stride = depth_,
                    .beta = beta});
  }

  // Each position adds its responses, times the filters, to the pixels that it saw. Those are kept
  // with their channels last, so that a row of taps is one contiguous run.
  void find_images(const S* all_filters) const {
    // With few channels, a row of taps is one product. Neighbouring windows then add into the same
    // pixels, so one thread must do it, and slabs are smaller so that there are more to go round.
    const int64_t run =
        columns_.dilation == 1 && p_.channels < kLeastTapColumns ? columns_.taps : 1;
    const int64_t most = run > 1 ? divup(p_.batch, 8) : p_.batch;
    const int64_t together = std::clamp<int64_t>(kGatheredPositions / positions_, 1, most);
    const int64_t slabs = divup(p_.batch, together) * p_.groups;
    const int64_t cost = together * example_cost() / p_.groups;
    const int64_t grain = run > 1 || go_round(slabs) ? 1 + kProductGrain / cost : slabs;
    parallel_for(0, slabs, grain, [&](int64_t begin, int64_t end) {
      const Scratch<T> sums(together * height_ * width_ * p_.channels);
      for (int64_t slab = begin; slab < end; ++slab) {
        const int64_t group = slab % p_.groups;
        const int64_t first = slab / p_.groups * together;
        gather_images(sums.data(), {first, std::min(p_.batch, first + together)}, group, run,
                      all_filters + group * p_.filter_count * depth_);
      }
    });
  }

  void gather_images(T* sums, Interval examples, int64_t group, int64_t run,
                     const S* group_filters) const {
    const int64_t count = p_.channels;
    const PlaneStrides at(count, height_, width_, /*planes_last=*/true);
    const S* bias = static_cast<const S*>(p_.bias);
    parallel_for(
        0, examples.length() * height_, grain_for(at.row), [&](int64_t begin, int64_t end) {
          if (bias == nullptr) return std::fill(sums + begin * at.row, sums + end * at.row, T{0});
          convert_matrix<T, S>({sums + begin * at.row, count, 1}, {bias + group * count, 0, 1},
                               (end - begin) * width_, count);
        });

    for (int64_t tap = 0; tap < p_.windows.taps(); tap += run) {
      T* seen = sums + tap / columns_.taps * rows_.dilation * at.row +
                tap % columns_.taps * columns_.dilation * at.column;
      (run > 1 ? contract_alone<S, T>
               : contract<S, T>)({.rows = examples.length() * positions_,
                                  .columns = run * count,
                                  .steps = p_.filter_count,
                                  .a = responses(examples.begin, group),
                                  .a_rows = response_rows(examples.length()),
                                  .a_steps = responses_.plane,
                                  .b = group_filters + tap * count,
                                  .b_steps = depth_,
                                  .b_column_stride = 1,
                                  .c = seen,
                                  .c_rows = positions_in(at, examples.length()),
                                  .c_column_stride = 1,
                                  .beta = 1,
                                  .may_cut_sums = false});
    }

    const T* inside = sums + rows_.padding * at.row + columns_.padding * at.column;
    S* images =
        static_cast<S*>(p_.images) + examples.begin * images_.outer + group * count * images_.plane;
    parallel_for(
        0, examples.length() * rows_.size, grain_for(at.row), [&](int64_t begin, int64_t end) {
          for (int64_t line = begin; line < end; ++line) {
            const auto [example, y] = std::div(line, rows_.size);
            convert_matrix<S, T>(
                {images + example * images_.outer + y * images_.row, images_.column, images_.plane},
                {inside + example * at.outer + y * at.row, at.column, 1}, columns_.size, count);
          }
        });
  }

  void put_channels_last(S* out) const {
    const int64_t taps = p_.windows.taps();
    parallel_for(0, p_.groups * p_.filter_count, grain_for(depth_),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t at = begin * depth_; at < end * depth_; at += depth_) {
                     copy_matrix<S>({out + at, p_.channels, 1}, {filters(0) + at, 1, taps}, taps,
                                    p_.channels);
                   }
                 });
  }

  // Calls `visit(some examples, group, their padded images)` until all have had their turn.
  template <class Visit>
  void for_each_slab(Interval examples, Visit visit) const {
    const bool pads = turns_ || height_ != rows_.size || width_ != columns_.size;
    const int64_t wanted = std::max(kPaddedElements / padded_.outer, 1 + 1024 / positions_);
    const int64_t together = pads ? std::min(wanted, examples.length()) : examples.length();
    const Scratch<S> copies(pads ? together * padded_.outer : 0);
    for (int64_t first = examples.begin; first < examples.end; first += together) {
      const Interval some{first, std::min(examples.end, first + together)};
      const S* images = static_cast<const S*>(p_.images) + first * images_.outer;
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
  void pad(S* out, const S* in, int64_t examples) const {
    const int64_t sheets = examples * (p_.channels_last || turns_ ? 1 : planes_);
    parallel_for(0, sheets * height_, grain_for(padded_.row), [&](int64_t begin, int64_t end) {
      std::memset(static_cast<void*>(out + begin * padded_.row), 0,
                  (end - begin) * padded_.row * sizeof(S));
      for (int64_t sheet = begin / height_; sheet * height_ < end; ++sheet) {
        const int64_t top = sheet * height_ + rows_.padding;
        const Interval lines{std::max(begin, top), std::min(end, top + rows_.size)};
        if (lines.length() <= 0) continue;
        S* to = out + lines.begin * padded_.row + columns_.padding * padded_.column;
        const S* from = in + sheet * (turns_ ? images_.outer : rows_.size * images_.row) +
                        (lines.begin - top) * images_.row;
        if (!turns_)
          copy_matrix<S>({to, padded_.row, 1}, {from, images_.row, 1}, lines.length(), images_.row);
        for (int64_t y = 0; turns_ && y < lines.length(); ++y) {
          copy_matrix<S>({to + y * padded_.row, planes_, 1},
                         {from + y * images_.row, 1, images_.plane}, columns_.size, planes_);
        }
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
    return p_.channels_last || turns_ ? Walk{row, column, channel} : Walk{channel, row, column};
  }

  Walk response_rows(int64_t examples) const {
    return {Walk::Level{examples, responses_.outer}, Walk::Level{positions_, responses_.column}};
  }
  S* responses(int64_t example, int64_t group) const {
    return static_cast<S*>(p_.responses) + example * responses_.outer +
           group * p_.filter_count * responses_.plane;
  }
  S* filters(int64_t group) const {
    return static_cast<S*>(p_.filters) + group * p_.filter_count * depth_;
  }
  int64_t example_cost() const { return positions_ * depth_ * p_.groups * p_.filter_count; }

  ConvolutionUnknown unknown_;
  const ConvolutionProblem& p_;
  // Whether the padded copy of the images puts their channels last, so that neighbouring terms of a
  // sum lie together. See Note [Pairs].
  bool turns_ = std::is_same_v<S, BFloat16> && unknown_ == ConvolutionUnknown::Responses &&
                !p_.channels_last && p_.windows.taps() > 1;
  const WindowAxis& rows_ = p_.windows.rows;
  const WindowAxis& columns_ = p_.windows.columns;
  int64_t positions_ = p_.windows.positions();
  int64_t depth_ = p_.channels * p_.windows.taps();  // The elements of a filter.
  int64_t planes_ = p_.groups * p_.channels;
  int64_t height_ = rows_.padded_size();
  int64_t width_ = columns_.padded_size();
  PlaneStrides images_{planes_, rows_.size, columns_.size, p_.channels_last};
  PlaneStrides padded_{planes_, height_, width_, p_.channels_last || turns_};
  PlaneStrides responses_{p_.groups * p_.filter_count, rows_.positions, columns_.positions,
                          p_.channels_last};
};

}  // namespace

void convolve_in_place(ConvolutionUnknown unknown, const ConvolutionProblem& problem) {
  c10::impl::visit_dtype(problem.dtype, [&]<class S>() {
    if constexpr (std::is_floating_point_v<opmath_type<S>>)
      InPlaceConvolution<S>(unknown, problem).solve();
  });
}

}  // namespace at::native::cpu
