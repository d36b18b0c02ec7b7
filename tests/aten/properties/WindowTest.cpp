#include <tests/aten/properties/Property.h>
#include <tests/support/Support.h>

namespace torch::test {
namespace {

// A window that slides over images, with a setting for each of the two dimensions.
struct Window {
  Sizes size;
  Sizes stride;
  Sizes padding;
  Sizes dilation;

  int64_t reach(int d) const { return (size[d] - 1) * dilation[d] + 1; }

  // How many places it has along an image. In ceil mode the last may hang over the padding's end,
  // but must start before the image ends.
  int64_t places(int d, int64_t length, bool ceil_mode = false) const {
    int64_t count = 1;
    const int64_t spare = length + 2 * padding[d] - reach(d);
    while (count * stride[d] <= spare) ++count;
    const bool hangs = spare % stride[d] != 0 && count * stride[d] < length + padding[d];
    return count + static_cast<int64_t>(ceil_mode && hangs);
  }

  // Calls `visit(tap, pixel)` for each tap that falls inside the image, at one place.
  void for_each_tap(int64_t row, int64_t column, int64_t height, int64_t width,
                    function_ref<void(int64_t, int64_t)> visit) const {
    for (int64_t tap = 0; tap < size[0] * size[1]; ++tap) {
      const int64_t y = row * stride[0] - padding[0] + tap / size[1] * dilation[0];
      const int64_t x = column * stride[1] - padding[1] + tap % size[1] * dilation[1];
      if (y >= 0 && y < height && x >= 0 && x < width) visit(tap, y * width + x);
    }
  }
};

std::ostream& operator<<(std::ostream& out, const Window& w) {
  return out << "size " << IntArrayRef(w.size) << ", stride " << IntArrayRef(w.stride)
             << ", padding " << IntArrayRef(w.padding) << ", dilation " << IntArrayRef(w.dilation);
}

class Network : public Property {
 protected:
  Window any_window(bool is_pooling) {
    Window w;
    for (int d = 0; d < 2; ++d) {
      w.size.push_back(one_of({1, 2, 3, 3}));
      w.stride.push_back(one_of({1, 1, 2, 3}));
      w.padding.push_back(below(is_pooling ? w.size[d] / 2 + 1 : 4));
      w.dilation.push_back(one_of({1, 1, 2}));
    }
    return w;
  }

  Tensor any_images(int64_t channels, const Window& w, ScalarType dtype) {
    return any_tensor(
        {1 + below(3), channels, w.reach(0) + below(4), w.reach(1) + one_of({0, 1, 4, 17})}, dtype);
  }
};
INSTANTIATE_TEST_SUITE_P(On, Network, testing::ValuesIn(native::simd::available_targets()),
                         [](const auto& target) { return target.param; });

TEST_P(Network, ConvolutionAndItsGradientsMatchALoop) {
  for_cases(80, [&] {
    const Window w = any_window(/*is_pooling=*/false);
    SCOPED_TRACE(str(w));
    const ScalarType dtype = one_of({kFloat, kDouble});
    const int64_t groups = one_of({1, 1, 2, 3});
    const int64_t ins = one_of({1, 2, 5});
    const int64_t outs = one_of({1, 2, 9});
    const Tensor input = any_images(groups * ins, w, dtype).requires_grad_();
    const Tensor weight =
        any_tensor({groups * outs, ins, w.size[0], w.size[1]}, dtype).requires_grad_();
    const int64_t height = input.size(2);
    const int64_t width = input.size(3);
    const int64_t rows = w.places(0, height);
    const int64_t columns = w.places(1, width);
    const Tensor upstream = any_tensor({input.size(0), groups * outs, rows, columns}, dtype);

    const Values xs = values_of(input);
    const Values ws = values_of(weight);
    const Values gs = values_of(upstream);
    Values ys(gs.size());
    Values x_gradient(xs.size());
    Values w_gradient(ws.size());
    for (int64_t i = 0; i < std::ssize(ys); ++i) {
      const int64_t plane = i / (rows * columns);
      w.for_each_tap(
          i / columns % rows, i % columns, height, width, [&](int64_t tap, int64_t pixel) {
            for (int64_t c = 0; c < ins; ++c) {
              const int64_t x = (plane / outs * ins + c) * height * width + pixel;
              const int64_t k = (plane % (groups * outs) * ins + c) * w.size[0] * w.size[1] + tap;
              ys[i] += xs[x] * ws[k];
              x_gradient[x] += gs[i] * ws[k];
              w_gradient[k] += gs[i] * xs[x];
            }
          });
    }

    const Tensor result =
        call("conv2d", {input, weight, IValue(), w.stride, w.padding, w.dilation, groups})[0];
    EXPECT_SAME(values_of(result), ys);
    const std::vector<Tensor> gradients = autograd::grad({result}, {input, weight}, {upstream});
    EXPECT_SAME(values_of(gradients[0]), x_gradient);
    EXPECT_SAME(values_of(gradients[1]), w_gradient);
  });
}

TEST_P(Network, PoolingMatchesALoopAtTheEdgesAndKeepsNaN) {
  for_cases(200, [&] {
    Window w = any_window(/*is_pooling=*/true);
    const bool is_max = one_in(2);
    const bool ceil_mode = one_in(2);
    if (!is_max) w.dilation = {1, 1};
    SCOPED_TRACE(str(w, is_max ? ", max" : ", average", ceil_mode ? ", ceil mode" : ""));
    const Tensor input = any_images(one_of({1, 3, 9}), w, real_dtype());
    Values xs = values_of(input);
    xs[below(xs.size())] = kNaN;
    assign(input, xs);
    const int64_t height = input.size(2);
    const int64_t width = input.size(3);
    const int64_t rows = w.places(0, height, ceil_mode);
    const int64_t columns = w.places(1, width, ceil_mode);

    Values expected;
    for (int64_t i = 0; i < input.size(0) * input.size(1) * rows * columns; ++i) {
      double top = -kInf;
      double sum = 0;
      double count = 0;
      w.for_each_tap(i / columns % rows, i % columns, height, width, [&](int64_t, int64_t pixel) {
        const double x = xs[i / (rows * columns) * height * width + pixel];
        top = x > top || std::isnan(x) ? x : top;
        sum += x;
        ++count;
      });
      expected.push_back(is_max ? top : sum / count);
    }
    const Tensor result =
        is_max ? call("max_pool2d", {input, w.size, w.stride, w.padding, w.dilation, ceil_mode})[0]
               : call("avg_pool2d", {input, w.size, w.stride, w.padding, ceil_mode,
                                     /*count_include_pad=*/false})[0];
    EXPECT_SAME(values_of(result), expected, is_max ? 0 : 2 * epsilon_of(input.scalar_type()));
  });
}

TEST_P(Network, NormalisationsMatchTheirPartsUnderALargeMean) {
  for_cases(40, [&] {
    const Sizes sizes{2 + below(3), 2 * one_of({1, 3, 9}), one_of({2, 7, 16, 33, 600})};
    const Tensor x = any_tensor(sizes, one_of({kFloat, kDouble})).add_(100);
    const auto expect = [&](const Tensor& result, IntArrayRef shape, IntArrayRef dims) {
      const Tensor wide = x.to(kDouble).reshape(shape);
      const Tensor centred = wide - wide.mean(dims, /*keepdim=*/true);
      const Tensor parts = centred / (centred.square().mean(dims, /*keepdim=*/true) + 0.01).sqrt();
      EXPECT_SAME(values_of(result), values_of(parts), 2000 * epsilon_of(x.scalar_type()));
    };
    const IValue none;
    expect(call("layer_norm", {x, Sizes{sizes[2]}, none, none, 0.01})[0], sizes, 2);
    expect(call("group_norm", {x, 2, none, none, 0.01})[0], {sizes[0], 2, -1}, 2);
    expect(call("batch_norm", {x, none, none, none, none, true, 0.1, 0.01, false})[0], sizes,
           {0, 2});
  });
}

}  // namespace
}  // namespace torch::test
