// Boundary-value problems solved five ways: directly, by relaxation, by Newton's method, by
// modes, and by a network that L-BFGS fits to the equation.
// An ordinary libtorch program: it builds unchanged against either library.

#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/torch.h>

#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>
#include <vector>

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using torch::indexing::Ellipsis;
using torch::indexing::None;
using torch::indexing::Slice;

namespace {

constexpr int64_t kPoints = 12;
constexpr double kStep = 1.0 / (kPoints + 1);
constexpr double kPi = std::numbers::pi;

void report(const char* name, const Tensor& value) {
  std::cout << name << ' ' << value.item<double>() << '\n';
}

// Minus the second derivative, with zeros at both ends.
Tensor laplacian() {
  auto matrix = 2 * torch::eye(kPoints) - torch::diag(torch::ones(kPoints - 1), 1);
  matrix.diagonal(-1).fill_(-1);
  return matrix / (kStep * kStep);
}

// One Jacobi sweep, written as a kernel.
Tensor sweep(const Tensor& u, const Tensor& source) {
  TORCH_CHECK_EQ(u.dim(), 2);
  TORCH_CHECK_VALUE(u.is_same_size(source), "sizes differ: ", u.sizes(), " and ", source.sizes());
  auto next = at::zeros_like(u, at::MemoryFormat::Contiguous);
  AT_DISPATCH_FLOATING_TYPES(u.scalar_type(), "sweep", [&] {
    const auto in = u.accessor<scalar_t, 2>();
    const auto f = source.packed_accessor32<scalar_t, 2>();
    auto out = next.accessor<scalar_t, 2>();
    at::parallel_for(1, u.size(0) - 1, 0, [&](int64_t begin, int64_t end) {
      for (const auto i : c10::irange(begin, end)) {
        for (int64_t j = 1; j + 1 < in.size(1); ++j) {
          out[i][j] = (in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1] + f[i][j]) / 4;
        }
      }
    });
  });
  return next;
}

// A solve whose gradient is one more solve, with the transpose.
struct Solve : torch::autograd::Function<Solve> {
  static Tensor forward(AutogradContext* ctx, const Tensor& matrix, const Tensor& b, double scale) {
    auto x = torch::linalg_solve(matrix, b);
    ctx->save_for_backward({matrix, x});
    ctx->saved_data["scale"] = scale;
    return scale * x;
  }
  static variable_list backward(AutogradContext* ctx, variable_list grads) {
    const auto saved = ctx->get_saved_variables();
    const auto adjoint =
        at::linalg_solve(saved[0].mT(), grads[0] * ctx->saved_data["scale"].toDouble());
    return {ctx->needs_input_grad(0) ? -torch::outer(adjoint, saved[1]) : Tensor(), adjoint,
            Tensor()};
  }
};

Tensor derivative(const Tensor& y, const Tensor& x) {
  return torch::autograd::grad({y}, {x}, {torch::ones_like(y)}, /*retain_graph=*/true,
                               /*create_graph=*/true)[0];
}

void direct(const Tensor& x) {
  const auto matrix = laplacian();
  const auto source = kPi * kPi * torch::sin(kPi * x);
  const auto u = torch::linalg_solve(matrix, source);
  report("direct error", (u - torch::sin(kPi * x)).abs().max());
  const auto lower = torch::linalg_cholesky(matrix);
  report("cholesky", torch::cholesky_solve(source.unsqueeze(1), lower).sum());
  report("triangular", torch::linalg_solve_triangular(lower, source.view({-1, 1}), false).norm());
  report("inverse", matrix.inverse().mv(source).dot(x));
  report("log determinant", std::get<1>(torch::linalg_slogdet(matrix)) + torch::logdet(matrix));
  report("determinant", torch::det(matrix * kStep * kStep));
  report("condition", torch::linalg_cond(matrix));
  report("rank", torch::linalg_matrix_rank(torch::outer(x, x) + torch::ones({kPoints, kPoints})));
  report("integral", torch::trapezoid(u, x));

  const auto [rates, modes] = torch::linalg_eigh(matrix, "L");
  const auto cooled = torch::einsum("ik,k,jk,j->i", {modes, torch::exp(-0.01 * rates), modes, u});
  report("cooled", cooled.sum());
  report("cooled by exponential", torch::matrix_exp(-0.01 * matrix).matmul(u).sum());

  const auto powers = torch::vander(x, 4, /*increasing=*/true);
  const auto fit =
      std::get<0>(torch::linalg_lstsq(powers, u.unsqueeze(-1), c10::nullopt, c10::nullopt));
  report("fit", torch::linalg_vector_norm(fit));
  report("fit by pseudo-inverse", torch::linalg_norm(torch::pinverse(powers).mv(u)));
  report("singular values", std::get<1>(torch::svd(powers)).log().sum());
  report("qr", std::get<1>(torch::linalg_qr(powers)).diag().abs().prod());

  auto stiffness = torch::ones({kPoints}, torch::requires_grad());
  Solve::apply(matrix + stiffness.diag_embed(), source, 2.0).square().sum().backward();
  report("sensitivity", stiffness.grad().sum());
}

void relax() {
  std::vector<double> charges(8 * 8);
  charges[3 * 8 + 4] = 1;
  const auto source = torch::from_blob(charges.data(), {8, 8}, {8, 1}, torch::kFloat64);
  auto u = torch::zeros_like(source);
  for (int i = 0; i < 40; ++i) u = sweep(u, source);
  const Slice inner(1, -1);
  const auto residual = 4 * u.index({inner, inner}) - u.index({Slice(2, None), inner}) -
                        u.index({Slice(None, -2), inner}) -
                        (u.roll(1, 1) + u.roll(-1, 1) + source).index({inner, inner});
  report("residual", residual.abs().amax());
  u.index_put_({Ellipsis, Slice(None, None, 2)}, 0.0);
  u.index_put_({u > 0.1}, 0.1);
  report("masked", u.sum({0, 1}));
  report("slope", torch::diff(u, 1, 0).abs().sum() + torch::gradient(u)[1].abs().sum());
}

// Bratu's problem, u'' + exp(u) = 0, with the Jacobian from autograd.
void newton() {
  auto u = torch::zeros({kPoints}).set_requires_grad(true);
  for (int iteration = 0; iteration < 3; ++iteration) {
    const auto residual = laplacian().mv(u) - u.exp();
    std::vector<Tensor> rows;
    for (const auto i : c10::irange(kPoints)) {
      rows.push_back(torch::autograd::grad({residual[i]}, {u}, {}, true).front());
    }
    const torch::NoGradGuard no_grad;
    const auto [factors, pivots] = torch::linalg_lu_factor(torch::stack(rows));
    u -= torch::linalg_lu_solve(factors, pivots, residual.unsqueeze(1)).squeeze();
    report("newton", u.max());
  }
}

void network(const Tensor& grid) {
  // Braces fix the order in which the layers draw their weights.
  torch::nn::Sequential net{torch::nn::Linear(1, 8), torch::nn::Tanh(), torch::nn::Linear(8, 1)};
  net->to(torch::kDouble);
  const auto x = grid.detach().clone().reshape({-1, 1}).requires_grad_();
  const auto solution = [&] { return x * (1 - x) * net->forward(x); };
  torch::optim::LBFGS optimizer(net->parameters(), torch::optim::LBFGSOptions(1.0)
                                                       .max_iter(5)
                                                       .history_size(8)
                                                       .tolerance_grad(1e-9)
                                                       .line_search_fn("strong_wolfe"));
  int evaluations = 0;
  const auto closure = [&]() -> Tensor {
    ++evaluations;
    optimizer.zero_grad();
    const auto curvature = derivative(derivative(solution(), x), x);
    auto loss = torch::mse_loss(-curvature, kPi * kPi * (kPi * x).sin().detach());
    loss.backward();
    return loss;
  };
  for (int step = 0; step < 4; ++step) report("network loss", optimizer.step(closure));
  std::cout << "evaluations " << evaluations << '\n';
  report("network error", torch::dist(solution(), torch::sin(kPi * x), INFINITY));
}

}  // namespace

int main() {
  torch::manual_seed(3);
  torch::set_default_dtype(caffe2::TypeMeta::Make<double>());
  std::cout << std::fixed << std::setprecision(6);
  const auto x = torch::arange(1, kPoints + 1, torch::kDouble) * kStep;
  direct(x);
  relax();
  newton();
  network(x);
}
