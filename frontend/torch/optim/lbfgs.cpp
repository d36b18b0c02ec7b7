#include <ATen/ops/factories.h>
#include <ATen/ops/rearrange.h>
#include <torch/optim/impl/BuiltIn.h>
#include <torch/optim/impl/LineSearch.h>
#include <torch/optim/impl/TracedStep.h>
#include <torch/optim/lbfgs.h>

#include <algorithm>
#include <cmath>

namespace torch::optim {
namespace {

using impl::Probe;

// A move that found less curvature than this would spoil the estimate, and is not remembered.
constexpr double kLeastCurvature = 1e-10;

const LBFGSOptions& checked_options(const std::vector<OptimizerParamGroup>& groups) {
  TORCH_CHECK(groups.size() == 1, "LBFGS treats all its parameters as one vector, so it takes one ",
              "group, not ", groups.size());
  const auto& options = impl::options_as<LBFGSOptions>(groups[0].options(), "LBFGS");
  impl::check_not_negative("LBFGS", {{"lr", options.lr()}});
  TORCH_CHECK(options.history_size() > 0, "LBFGS: history_size should be 1 or more, not ",
              options.history_size());
  return options;
}

int64_t most_evaluations(const LBFGSOptions& options) {
  return options.max_eval().value_or(options.max_iter() + options.max_iter() / 4);
}

double largest_magnitude(const Tensor& vector) { return vector.abs().max().item<double>(); }

// The loss as a function of one vector that holds all the parameters.
class Landscape {
 public:
  Landscape(TensorList parameters, const Optimizer::LossClosure& closure, int64_t& evaluations)
      : parameters_(parameters), closure_(closure), evaluations_(evaluations) {}

  Tensor evaluate() {
    const AutoGradMode recording(true);
    Tensor loss = closure_();
    ++evaluations_;
    return loss;
  }

  // Where the parameters are now, given that evaluate() has returned `loss`.
  Probe survey(const Tensor& loss) const {
    std::vector<Tensor> parts;
    for (const Tensor& parameter : parameters_) {
      const Tensor& grad = parameter.grad();
      parts.push_back((grad.defined() ? grad : at::zeros_like(parameter)).flatten());
    }
    return {.loss = loss.item<double>(), .gradient = at::cat(parts)};
  }

  void move(const Tensor& direction, double length) const {
    int64_t first = 0;
    for (const Tensor& parameter : parameters_) {
      parameter.add_(direction.narrow(0, first, parameter.numel()).view_as(parameter), length);
      first += parameter.numel();
    }
  }

  // Looks along `direction`, and leaves the parameters where they were even if the closure throws.
  Probe search(const Probe& start, const Tensor& direction, double first_length) {
    std::vector<Tensor> origin;
    for (const Tensor& parameter : parameters_) origin.push_back(parameter.clone());
    const auto go_back = [&] {
      for (size_t i = 0; i < origin.size(); ++i) parameters_[i].copy_(origin[i]);
    };
    const auto probe_at = [&](double length) {
      move(direction, length);
      Probe probe = survey(evaluate());
      go_back();
      probe.length = length;
      probe.slope = probe.gradient.dot(direction).item<double>();
      return probe;
    };
    try {
      return impl::search_line(start, first_length, largest_magnitude(direction), probe_at);
    } catch (...) {
      go_back();
      throw;
    }
  }

 private:
  TensorList parameters_;
  const Optimizer::LossClosure& closure_;
  int64_t& evaluations_;
};

// Adds the last move, which has led to `gradient`, to the history.
void remember_move(LBFGSParamState& state, const Tensor& gradient, int64_t history_size) {
  const Tensor move = state.d() * state.t();
  const Tensor change = gradient - state.prev_flat_grad();
  const Tensor curvature = change.dot(move);
  if (!(curvature.item<double>() > kLeastCurvature)) return;
  const auto keep = [history_size](std::vector<Tensor>& history, const Tensor& newest) {
    history.push_back(newest);
    history.erase(history.begin(),
                  history.end() - std::min<int64_t>(std::ssize(history), history_size));
  };
  keep(state.old_stps(), move);
  keep(state.old_dirs(), change);
  keep(state.ro(), curvature.reciprocal());
  state.H_diag(curvature / change.dot(change));
}

// Minus the gradient, times the inverse Hessian that the history implies. The matrix is never
// formed: one pass takes out what each move explains, newest first, and another puts it back.
Tensor downhill(const LBFGSParamState& state, const Tensor& gradient) {
  const std::vector<Tensor>& moves = state.old_stps();
  const std::vector<Tensor>& changes = state.old_dirs();
  std::vector<Tensor> explained(moves.size());
  const Tensor direction = -gradient;
  for (size_t i = moves.size(); i-- > 0;) {
    explained[i] = moves[i].dot(direction) * state.ro()[i];
    direction.addcmul_(changes[i], explained[i], -1);
  }
  direction.mul_(state.H_diag());
  for (size_t i = 0; i < moves.size(); ++i) {
    direction.addcmul_(moves[i], explained[i] - changes[i].dot(direction) * state.ro()[i]);
  }
  return direction;
}

// Sets the direction and the length of the next move.
void plan_move(LBFGSParamState& state, const Probe& here, const LBFGSOptions& options) {
  double length = options.lr();
  if (state.d().defined()) {
    remember_move(state, here.gradient, options.history_size());
  } else {
    // Nothing is known of the curvature yet, so the first move is a short one.
    state.H_diag(here.gradient.new_ones({}));
    length *= std::min(1.0, 1 / here.gradient.abs().sum().item<double>());
  }
  state.d(downhill(state, here.gradient)).t(length);
  state.prev_flat_grad(here.gradient).prev_loss(here.loss).n_iter(state.n_iter() + 1);
}

}  // namespace

LBFGS::LBFGS(const std::vector<OptimizerParamGroup>& param_groups, const LBFGSOptions& defaults)
    : Optimizer(param_groups, defaults.clone()) {
  checked_options(param_groups_);
  for (OptimizerOptions* settings : {defaults_.get(), &param_groups_[0].options()}) {
    auto& options = static_cast<LBFGSOptions&>(*settings);
    options.max_eval(most_evaluations(options));
  }
}

LBFGS::LBFGS(std::vector<Tensor> params, const LBFGSOptions& defaults)
    : LBFGS(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

Tensor LBFGS::step(LossClosure closure) {
  impl::TracedStep traced(*this);
  TORCH_CHECK(closure, "LBFGS: step() needs a closure that works out the loss and its gradients");
  const LBFGSOptions options = checked_options(param_groups_);
  TORCH_CHECK(size() > 0, "LBFGS: there are no parameters");
  const bool searches = options.line_search_fn().has_value();
  TORCH_CHECK(!searches || *options.line_search_fn() == "strong_wolfe",
              "LBFGS: the only line search is strong_wolfe, not ", *options.line_search_fn());

  std::unique_ptr<OptimizerParamState>& slot = state_[parameters()[0].unsafeGetTensorImpl()];
  if (slot == nullptr) slot = impl::make_state<LBFGSParamState>();
  auto& state = dynamic_cast<LBFGSParamState&>(*slot);
  const int64_t earlier_evaluations = state.func_evals();
  const auto is_level = [&](const Probe& probe) {
    return largest_magnitude(probe.gradient) <= options.tolerance_grad();
  };

  const NoGradGuard no_grad;
  Landscape landscape(parameters(), closure, state.func_evals());
  Tensor first_loss = landscape.evaluate();
  Probe here = landscape.survey(first_loss);
  for (int64_t left = options.max_iter(); left > 0 && !is_level(here); --left) {
    plan_move(state, here, options);
    here.length = 0;
    here.slope = here.gradient.dot(state.d()).item<double>();
    if (here.slope > -options.tolerance_change()) break;

    if (searches) {
      here = landscape.search(here, state.d(), state.t());
      state.t(here.length);
    }
    landscape.move(state.d(), state.t());
    // After the last move, the next step begins by evaluating.
    if (!searches && left > 1) here = landscape.survey(landscape.evaluate());

    const bool has_stalled =
        largest_magnitude(state.d()) * state.t() <= options.tolerance_change() ||
        std::abs(here.loss - state.prev_loss()) < options.tolerance_change();
    if (has_stalled || state.func_evals() - earlier_evaluations >= most_evaluations(options)) break;
  }
  traced.finish();
  return first_loss;
}

}  // namespace torch::optim
