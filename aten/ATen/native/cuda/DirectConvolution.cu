// Convolution by its definition, with a thread for each element of the unknown array. It is slow,
// and serves only what cuDNN cannot do: see ATen/cuda/Convolution.cpp.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/AnyElements.cuh>

namespace at::native::cuda {
namespace {

// Where an element lies in an array of [outer, planes, rows, columns], in either order.
struct PlaneArray {
  AnyElements elements;
  int64_t planes;
  int64_t rows;
  int64_t columns;
  bool planes_last;

  struct Place {
    int64_t outer;
    int64_t plane;
    int64_t y;
    int64_t x;
  };

  template <class T>
  __device__ T read(Place at) const {
    const int64_t area = rows * columns;
    const int64_t pixel = at.y * columns + at.x;
    return elements.read<T>(at.outer * planes * area +
                            (planes_last ? pixel * planes + at.plane : at.plane * area + pixel));
  }

  __device__ Place place_of(int64_t index) const {
    const int64_t area = rows * columns;
    const int64_t pixel = (planes_last ? index / planes : index) % area;
    return {index / (planes * area), (planes_last ? index : index / area) % planes, pixel / columns,
            pixel % columns};
  }
};

struct DirectConvolution {
  ConvolutionProblem p;
  PlaneArray images;
  PlaneArray filters;
  PlaneArray responses;
  AnyElements bias;

  // Sums over the channels of its group, and the taps that are inside the image.
  template <class T>
  __device__ T response(PlaneArray::Place at) const {
    const WindowAxis& rows = p.windows.rows;
    const WindowAxis& columns = p.windows.columns;
    const Interval down = rows.taps_inside(at.y);
    const Interval across = columns.taps_inside(at.x);
    const int64_t first_channel = at.plane / p.filter_count * p.channels;
    T sum = 0;
    for (int64_t c = 0; c < p.channels; ++c) {
      for (int64_t i = down.begin; i < down.end; ++i) {
        for (int64_t j = across.begin; j < across.end; ++j) {
          sum += filters.read<T>({at.plane, c, i, j}) *
                 images.read<T>({at.outer, first_channel + c, rows.coordinate(at.y, i),
                                 columns.coordinate(at.x, j)});
        }
      }
    }
    return sum;
  }

  // Sums over the filters of its group, and the taps that see it from some position.
  template <class T>
  __device__ T pixel(PlaneArray::Place at) const {
    const int64_t first_filter = at.plane / p.channels * p.filter_count;
    T sum = 0;
    for (int64_t i = 0; i < p.windows.rows.taps; ++i) {
      const int64_t y = p.windows.rows.position_seeing(at.y, i);
      for (int64_t j = 0; j < p.windows.columns.taps && y >= 0; ++j) {
        const int64_t x = p.windows.columns.position_seeing(at.x, j);
        for (int64_t f = first_filter; f < first_filter + p.filter_count && x >= 0; ++f) {
          sum += filters.read<T>({f, at.plane % p.channels, i, j}) *
                 responses.read<T>({at.outer, f, y, x});
        }
      }
    }
    return sum;
  }

  // Sums over the examples, and the positions at which its tap is inside the image. Each row has a
  // sum of its own, which keeps the rounding error of so many terms small.
  template <class T>
  __device__ T weight(PlaneArray::Place at) const {
    const WindowAxis& rows = p.windows.rows;
    const WindowAxis& columns = p.windows.columns;
    const Interval down = rows.positions_inside(at.y);
    const Interval across = columns.positions_inside(at.x);
    const int64_t channel = at.outer / p.filter_count * p.channels + at.plane;
    T sum = 0;
    for (int64_t example = 0; example < p.batch; ++example) {
      for (int64_t y = down.begin; y < down.end; ++y) {
        T of_row = 0;
        for (int64_t x = across.begin; x < across.end; ++x) {
          of_row += responses.read<T>({example, at.outer, y, x}) *
                    images.read<T>(
                        {example, channel, rows.coordinate(y, at.y), columns.coordinate(x, at.x)});
        }
        sum += of_row;
      }
    }
    return sum;
  }
};

template <class T>
__global__ void direct_convolution_kernel(DirectConvolution it, ConvolutionUnknown unknown,
                                          PlaneArray result, int64_t count) {
  for (const int64_t index : grid_indices(count)) {
    const PlaneArray::Place at = result.place_of(index);
    T sum = unknown == ConvolutionUnknown::Responses ? it.response<T>(at)
            : unknown == ConvolutionUnknown::Images  ? it.pixel<T>(at)
                                                     : it.weight<T>(at);
    if (it.bias.data != nullptr) sum += it.bias.read<T>(at.plane);
    result.elements.write(index, sum);
  }
}

}  // namespace

void convolve_directly(ConvolutionUnknown unknown, const ConvolutionProblem& p) {
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  const int64_t all_filters = p.groups * p.filter_count;
  const DirectConvolution it{
      p,
      {{p.images, p.dtype}, p.groups * p.channels, rows.size, columns.size, p.channels_last},
      {{p.filters, p.dtype}, p.channels, rows.taps, columns.taps, p.channels_last},
      {{p.responses, p.dtype}, all_filters, rows.positions, columns.positions, p.channels_last},
      {const_cast<void*>(p.bias), p.dtype}};
  const bool finds_filters = unknown == ConvolutionUnknown::Filters;
  const PlaneArray& result = finds_filters                           ? it.filters
                             : unknown == ConvolutionUnknown::Images ? it.images
                                                                     : it.responses;
  const int64_t count =
      (finds_filters ? all_filters : p.batch) * result.planes * result.rows * result.columns;
  visit_among<float, double, int64_t>(sum_dtype(p.dtype), [&]<class T>() {
    launch_threads("direct convolution", direct_convolution_kernel<T>, count, it, unknown, result,
                   count);
  });
}

}  // namespace at::native::cuda
