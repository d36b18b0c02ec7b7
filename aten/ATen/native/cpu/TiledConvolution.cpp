// Convolution of the narrower integers, and of Half and BFloat16 where no way reads them as stored.
//
// The problem is cut into tiles, by examples and then by rows and columns. Each tile is widened to
// Float or Long, solved as a small convolution of its own, and narrowed into the result. A tile
// holds every term of its sums, so each is rounded once. The exception is the filters, whose sums
// run through all the tiles, and stay in Float until the last.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/Convolutions.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>

#include <cstring>

namespace at::native::cpu {
namespace {

using Unknown = ConvolutionUnknown;

// About how many elements the images and the responses of a tile may have together.
constexpr int64_t kTileRoom = int64_t{1} << 20;

int64_t span_of(const WindowAxis& axis) { return (axis.taps - 1) * axis.dilation + 1; }

// A tile's extent along one axis.
struct Piece {
  Interval positions;
  Interval pixels;  // Empty if the positions see only padding.
  Interval owned;   // Of unknown pixels, those whose sums are whole.

  // The window as the tile has it. With no pixels, it gets a single 0.
  WindowAxis window(const WindowAxis& whole) const {
    WindowAxis axis = whole.only(positions);
    axis.size = std::max<int64_t>(pixels.length(), 1);
    axis.padding = std::max<int64_t>(axis.padding, 0);
    return axis;
  }
};

// Cuts the positions into runs of `step`, each with the pixels that it sees.
std::vector<Piece> pieces_by_positions(const WindowAxis& axis, int64_t step) {
  const auto inside = [&](int64_t pixel) { return std::clamp<int64_t>(pixel, 0, axis.size); };
  std::vector<Piece> pieces;
  for (int64_t first = 0; first < axis.positions; first += step) {
    const int64_t end = std::min(axis.positions, first + step);
    const Interval seen{inside(axis.coordinate(first, 0)),
                        inside(axis.coordinate(end - 1, 0) + span_of(axis))};
    pieces.push_back({{first, end}, seen, seen});
  }
  return pieces;
}

// Cuts the pixels into runs of `step` strides, each with the positions that see it. The tile starts
// where the first of those does.
std::vector<Piece> pieces_by_pixels(const WindowAxis& axis, int64_t step) {
  const auto last_to_start_by = [&](int64_t pixel) {
    return std::clamp<int64_t>((pixel + axis.padding) / axis.stride, 0, axis.positions - 1);
  };
  std::vector<Piece> pieces;
  for (int64_t first = 0; first < axis.size; first += step * axis.stride) {
    const Interval owned{first, std::min(axis.size, first + step * axis.stride)};
    const Interval seeing{last_to_start_by(first - span_of(axis) + 1),
                          last_to_start_by(owned.end - 1) + 1};
    pieces.push_back(
        {seeing, {std::max<int64_t>(axis.coordinate(seeing.begin, 0), 0), owned.end}, owned});
  }
  return pieces;
}

// A rectangle of each plane of some examples: of images or of responses, whole or in a tile.
struct Planes {
  AnyArray first;
  Interval rows;
  Interval columns;
};

class Tiles {
 public:
  Tiles(Unknown unknown, const ConvolutionProblem& problem) : unknown_(unknown), p_(problem) {}

  void solve() {
    if (unknown_ != Unknown::Filters) {
      copy_in_parallel({filters_.data(), wide_}, {p_.filters, p_.dtype}, filter_elements_);
    }
    if (p_.bias != nullptr) {
      copy_converting({bias_.data(), wide_}, {const_cast<void*>(p_.bias), p_.dtype}, bias_count_);
    }

    // Halve the rows, and then the columns, until a tile fits. But neighbours overlap by a window's
    // span, so one that is much shorter than that would be mostly overlap.
    const auto& [rows, columns] = p_.windows;
    const int64_t room = std::max(kTileRoom, filter_elements_);
    int64_t down = rows.positions;
    int64_t across = columns.positions;
    const auto elements = [&] {
      const auto seen = [](const WindowAxis& axis, int64_t count) {
        return std::min(axis.size, count * axis.stride + span_of(axis));
      };
      return image_planes_ * seen(rows, down) * seen(columns, across) +
             response_planes_ * down * across;
    };
    const auto halve = [&](const WindowAxis& axis, int64_t& count) {
      while (elements() > room && count > 1 && count * axis.stride >= 4 * span_of(axis)) {
        count = divup(count, 2);
      }
    };
    halve(rows, down);
    halve(columns, across);
    const int64_t together = std::max<int64_t>(room / elements(), 1);

    const auto cut = [&](const WindowAxis& axis, int64_t step) -> std::vector<Piece> {
      if (step == axis.positions) return {{{0, step}, {0, axis.size}, {0, axis.size}}};
      return (unknown_ == Unknown::Images ? pieces_by_pixels : pieces_by_positions)(axis, step);
    };
    const std::vector<Piece> row_pieces = cut(rows, down);
    const std::vector<Piece> column_pieces = cut(columns, across);
    for (int64_t first = 0; first < p_.batch; first += together) {
      for (const Piece& y : row_pieces) {
        for (const Piece& x : column_pieces) {
          solve_tile({first, std::min(p_.batch, first + together)}, y, x);
        }
      }
    }
    if (unknown_ == Unknown::Filters) {
      copy_in_parallel({p_.filters, p_.dtype}, {filters_.data(), wide_}, filter_elements_);
    }
  }

 private:
  void solve_tile(Interval examples, const Piece& y, const Piece& x) {
    const auto& [rows, columns] = p_.windows;
    ConvolutionProblem tile = p_;
    tile.dtype = wide_;
    tile.windows = {y.window(rows), x.window(columns)};
    tile.batch = examples.length();
    const int64_t image_sheets = tile.batch * image_planes_;
    const int64_t response_sheets = tile.batch * response_planes_;
    const int64_t image_bytes = image_sheets * tile.windows.pixels() * bytes_;
    const Scratch<char> images(image_bytes);
    const Scratch<char> responses(response_sheets * tile.windows.positions() * bytes_);
    const bool adds = unknown_ == Unknown::Filters && std::exchange(has_sums_, true);
    const Scratch<float> terms(adds ? filter_elements_ : 0);
    tile.images = images.data();
    tile.responses = responses.data();
    tile.filters = adds ? static_cast<void*>(terms.data()) : filters_.data();
    if (p_.bias != nullptr) tile.bias = bias_.data();

    const Planes all_images{
        AnyArray{p_.images, p_.dtype} + examples.begin * image_planes_ * p_.windows.pixels(),
        {0, rows.size},
        {0, columns.size}};
    const Planes all_responses{AnyArray{p_.responses, p_.dtype} +
                                   examples.begin * response_planes_ * p_.windows.positions(),
                               {0, rows.positions},
                               {0, columns.positions}};
    const Planes own_images{{tile.images, wide_}, y.pixels, x.pixels};
    const Planes own_responses{{tile.responses, wide_}, y.positions, x.positions};

    // Widen what is known.
    if (y.pixels.length() == 0 || x.pixels.length() == 0) {
      std::memset(tile.images, 0, image_bytes);
    } else if (unknown_ != Unknown::Images) {
      copy(own_images, all_images, tile.batch, image_planes_, y.pixels, x.pixels);
    }
    if (unknown_ != Unknown::Responses) {
      copy(own_responses, all_responses, tile.batch, response_planes_, y.positions, x.positions);
    }

    convolution_kernel(unknown_, tile);

    // Narrow what was found.
    if (unknown_ == Unknown::Responses) {
      copy(all_responses, own_responses, tile.batch, response_planes_, y.positions, x.positions);
    } else if (unknown_ == Unknown::Images) {
      copy(all_images, own_images, tile.batch, image_planes_, y.owned, x.owned);
    } else if (adds) {
      auto* sums = reinterpret_cast<float*>(filters_.data());
      const float* more = terms.data();
      for (int64_t i = 0; i < filter_elements_; ++i) sums[i] += more[i];
    }
  }

  // Copies a rectangle that both sides hold. With the channels last, an example is one sheet whose
  // pixels are runs. Otherwise each plane is a sheet.
  void copy(const Planes& to, const Planes& from, int64_t examples, int64_t planes, Interval rows,
            Interval columns) const {
    const int64_t run = p_.channels_last ? planes : 1;
    const int64_t lines = examples * planes / run * rows.length();
    const int64_t length = columns.length() * run;
    const auto is_whole = [&](const Planes& side) {
      return side.rows.length() == rows.length() && side.columns.length() == columns.length();
    };
    if (is_whole(to) && is_whole(from))
      return copy_in_parallel(to.first, from.first, lines * length);

    parallel_for(0, lines, grain_for(length), [&](int64_t begin, int64_t end) {
      for (int64_t line = begin; line < end; ++line) {
        const auto start = [&](const Planes& side) {
          const int64_t y = line / rows.length() * side.rows.length() + line % rows.length() +
                            rows.begin - side.rows.begin;
          return side.first +
                 (y * side.columns.length() + columns.begin - side.columns.begin) * run;
        };
        copy_converting(start(to), start(from), length);
      }
    });
  }

  static void copy_in_parallel(AnyArray to, AnyArray from, int64_t count) {
    parallel_for(0, count, grain_for(1), [&](int64_t begin, int64_t end) {
      copy_converting(to + begin, from + begin, end - begin);
    });
  }

  Unknown unknown_;
  const ConvolutionProblem& p_;
  ScalarType wide_ = isFloatingType(p_.dtype) ? kFloat : kLong;
  int64_t bytes_ = static_cast<int64_t>(elementSize(wide_));
  int64_t image_planes_ = p_.groups * p_.channels;
  int64_t response_planes_ = p_.groups * p_.filter_count;
  int64_t filter_elements_ = response_planes_ * p_.channels * p_.windows.taps();
  int64_t bias_count_ = unknown_ == Unknown::Images ? image_planes_ : response_planes_;
  Scratch<char> filters_{filter_elements_ * bytes_};
  Scratch<char> bias_{bias_count_ * bytes_};
  bool has_sums_ = false;  // Whether a tile has written unknown filters yet.
};

}  // namespace

void convolve_in_tiles(Unknown unknown, const ConvolutionProblem& problem) {
  Tiles(unknown, problem).solve();
}

}  // namespace at::native::cpu
