// The small things that libtorch programs lean on, and L-BFGS on losses that try its line search.
// An ordinary libtorch program: it builds unchanged against either library.

#include <ATen/Context.h>
#include <ATen/OpMathType.h>
#include <c10/util/Logging.h>
#include <c10/util/accumulate.h>
#include <torch/all.h>
#include <torch/script.h>
#include <torch/special.h>
#include <torch/utils.h>
#include <torch/version.h>

#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <set>

namespace {

using torch::Tensor;

// One number that depends on every element and on their order.
void write(const char* name, const Tensor& tensor) {
  const Tensor weights = torch::arange(tensor.numel(), torch::kDouble).cos();
  std::cout << name << ' ' << tensor.scalar_type() << tensor.sizes() << ' '
            << (tensor.detach().flatten().to(torch::kDouble) * weights).sum().item<double>()
            << '\n';
}

#define SHOW(...) write(#__VA_ARGS__, __VA_ARGS__)

struct TORCH_API Exported{};

void surroundings() {
  torch::DeviceType type = torch::kCPU;
  if (torch::mps::is_available()) type = torch::kMPS;
  std::cout << TORCH_VERSION << ' ' << TORCH_VERSION_MAJOR << ' ' << TORCH_VERSION_MINOR << ' '
            << type << ' ' << torch::Device("mps") << ' ' << torch::xpu::is_available() << ' '
            << at::hasMPS() << ' ' << torch::show_config().empty() << '\n';
  at::init_num_threads();
  torch::set_num_interop_threads(2);
  at::Context& context = at::globalContext();
  context.setDeterministicAlgorithms(true, /*warn_only=*/true);
  context.setAllowTF32CuDNN(false);
  context.setBenchmarkCuDNN(true);
  std::cout << at::get_num_interop_threads() << ' ' << context.deterministicAlgorithms()
            << context.deterministicAlgorithmsWarnOnly() << context.deterministicCuDNN()
            << context.benchmarkCuDNN() << context.allowTF32CuBLAS() << '\n';
  at::Generator generator = context.defaultGenerator(torch::kCPU);
  generator.set_current_seed(5);
  SHOW(torch::rand({3}));

  const torch::autograd::AutoGradMode no_grad(false);
  std::cout << torch::autograd::GradMode::is_enabled() << ' '
            << torch::autograd::make_variable(torch::ones(2), true).requires_grad() << '\n';
  std::cout << std::vector<int64_t>{1, 2} << " | " << std::make_pair(1, "a") << " | "
            << std::map<int, double>{{1, 0.5}, {2, 3}} << " | " << std::set<int>{4, 3} << " | "
            << c10::Join("x", torch::IntArrayRef{2, 3}) << '\n';
}

void kernels() {
  Tensor x = torch::arange(6, torch::kInt).view({2, 3}).t();
  TORCH_CHECK_GE(torch::numel(x), c10::multiply_integers(x.sizes())) << "never shown";
  TORCH_INTERNAL_ASSERT_DEBUG_ONLY(!torch::is_floating_point(x));
  const at::OptionalDeviceGuard guard(at::device_of(x));
  AT_DISPATCH_INDEX_TYPES(x.scalar_type(), "index", [&] {
    auto cells = x.packed_accessor64<index_t, 2>();
    cells[2][0] += cells[1][1] * static_cast<index_t>(cells.size(0) + cells.stride(1));
  });
  AT_DISPATCH_INTEGRAL_TYPES_AND(at::kBool, x.scalar_type(), "first",
                                 [&] { x.data_ptr<scalar_t>()[0] = 1; });
  AT_DISPATCH_REDUCED_FLOATING_TYPES(at::kHalf, "widths", [&] {
    std::cout << sizeof(scalar_t) << ' ' << sizeof(at::opmath_type<scalar_t>) << '\n';
  });
  SHOW(x);
  std::cout << x[2][0].item<int>() << ' ' << torch::size(x, -1) << ' '
            << torch::empty(0).resize_as_(x).is_same_size(x) << ' '
            << c10::IntArrayRef(at::infer_size({3, 1}, {2})) << '\n';
}

void functions() {
  const Tensor x = torch::rand({4, 3}), at = torch::rand({4}).cumsum(0);
  SHOW(torch::special::expit(x) + torch::special::logit(x) + torch::special::gammaln(x));
  SHOW(torch::special::erf(x) + 2 * torch::special::erfc(x) + torch::special::erfinv(x));
  SHOW(torch::special::ndtr(x) + torch::special::digamma(x));
  SHOW(torch::special::xlogy(x, x + 1) + torch::special::logsumexp(x, {1}, true));
  SHOW(torch::special::entr(torch::tensor({0.0, 0.5, 2.0})));
  SHOW(torch::vander(at));
  SHOW(torch::vander(torch::arange(3, torch::kInt), 4, true));
  SHOW(torch::vander(at, 0));
  SHOW(torch::zeros({7, 3}).fill_diagonal_(2, true));
  SHOW(torch::zeros({2, 2, 2}).fill_diagonal_(2));
  SHOW(torch::stack(torch::gradient(x, torch::Scalar(0.5), torch::IntArrayRef{1, 0}, 2)));
  SHOW(torch::gradient(x, torch::TensorList(at), torch::IntArrayRef{0}, 1)[0]);
  SHOW(torch::gradient(x, torch::TensorList(at), torch::IntArrayRef{0}, 2)[0]);
  SHOW(torch::gradient(torch::arange(4).square())[0]);
}

void minimise(const char* name, Tensor (*loss_of)(const Tensor&),
              const torch::optim::LBFGSOptions& options) {
  const Tensor a = torch::randn({2, 2}, torch::kDouble).requires_grad_();
  const Tensor b = torch::randn({2}, torch::kDouble).requires_grad_();
  const Tensor unused = torch::ones({1}, torch::kDouble).requires_grad_();
  torch::optim::LBFGS optimizer({a, unused, b}, options);
  int calls = 0;
  std::cout << name;
  for (int step = 0; step < 3; ++step) {
    const Tensor loss = optimizer.step([&] {
      ++calls;
      optimizer.zero_grad();
      Tensor value = loss_of(torch::cat({a.flatten(), b}));
      value.backward();
      return value;
    });
    std::cout << ' ' << loss.item<double>() << ' ' << calls;
  }
  write(" at", torch::cat({a.flatten(), unused, b}));
}

Tensor valley(const Tensor& x) {
  return (100 * (x.slice(0, 1) - x.slice(0, 0, -1).square()).square()).sum() +
         (1 - x).square().sum();
}
Tensor bowl(const Tensor& x) { return (x * torch::arange(1, 7)).square().sum(); }
Tensor ripples(const Tensor& x) { return (x.square() / 10 - (3 * x).cos()).sum(); }
Tensor creases(const Tensor& x) { return ((x - 20).square() + 4).sqrt().sum(); }

void quasi_newton() {
  using Options = torch::optim::LBFGSOptions;
  minimise("bowl", bowl, Options());
  minimise("slow bowl", bowl, Options(0.3).max_iter(4).history_size(2));
  minimise("few calls", bowl, Options(0.3).max_eval(3));
  minimise("loose", bowl, Options().tolerance_grad(0.5));
  for (const double lr : {1.0, 1e-3, 50.0}) {
    const auto searching = Options(lr).max_iter(4).history_size(3).line_search_fn("strong_wolfe");
    minimise("bowl", bowl, searching);
    minimise("valley", valley, searching);
    minimise("ripples", ripples, searching);
    // A short stretch of this is so straight that rounding decides where the search looks next.
    if (lr >= 1) minimise("creases", creases, searching);
  }
}

}  // namespace

int main() {
  std::cout << std::setprecision(8);
  surroundings();
  kernels();
  functions();
  quasi_newton();
}
