// The optimizers' steps. Each checks all its lists, so that an error moves no parameter, and then
// launches one kernel for each parameter. The kernels are cpu/UpdateKernels.cpp and cuda/Update.cu,
// around the rules in functors/Update.h. See docs/book/optimizers.md.
//
// In PyTorch: ATen/native/FusedSGD.cpp, FusedAdam.cpp and FusedAdagrad.cpp.
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Update.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/optimizers_native.h>

#include <cmath>

namespace at::native {
namespace {

// Tensors that go with the parameters, one for each.
struct Companions {
  const char* name;
  TensorList tensors;
};

bool lie_alike(const Tensor& a, const Tensor& b) {
  if (a.is_contiguous() && b.is_contiguous()) return true;
  for (int64_t d = 0; d < a.dim(); ++d) {
    if (a.size(d) != 1 && a.stride(d) != b.stride(d)) return false;
  }
  return true;
}

// The parameters of one step, with their gradients and state.
class Step {
 public:
  Step(Update rule, TensorList parameters, TensorList grads)
      : rule_(rule), parameters_(parameters), grads_(grads) {
    for (const Tensor& parameter : parameters) {
      TORCH_CHECK(parameter.is_floating_point(), "only real parameters can be optimized, not ",
                  parameter.scalar_type(), " ones");
      assert_no_internal_overlap(parameter);
    }
    check_fit({"grads", grads});
  }

  Step& keeps(const Companions& state) {
    check_fit(state);
    for (const Tensor& tensor : state.tensors) assert_no_internal_overlap(tensor);
    states_.push_back(state.tensors);
    return *this;
  }

  // How many steps each parameter has taken, with this one.
  SmallVector<double, 32> read_counts(TensorList counts) const {
    check_length({"state_steps", counts});
    SmallVector<double, 32> numbers;
    for (const Tensor& count : counts) {
      TORCH_CHECK(count.numel() == 1, "a count of steps is one number, not ", count.sizes());
      const bool is_at_hand = count.is_cpu() && count.scalar_type() == kFloat;
      if (is_at_hand) {
        numbers.push_back(*count.const_data_ptr<float>());
      } else {
        numbers.push_back(count.is_meta() ? 1 : count.item<double>());
      }
      TORCH_CHECK(numbers.back() >= 1, "a count of steps includes the one being taken, so it ",
                  "cannot be ", numbers.back());
    }
    return numbers;
  }

  // Undoes loss scaling, and says whether the step should be taken.
  bool unscale(const std::optional<Tensor>& scale, const std::optional<Tensor>& found_inf) const {
    if (is_given(found_inf) && found_inf->is_nonzero()) return false;
    if (is_given(scale)) {
      for (const Tensor& grad : grads_) grad.div_(scale->reshape({}));
    }
    return true;
  }

  void take_all(const UpdateSettings& settings) const {
    for (size_t i = 0; i < parameters_.size(); ++i) take(i, settings);
  }

  // [take]
  void take(size_t index, const UpdateSettings& settings) const {
    // The kernel walks memory in order, whatever the strides, so all must lie alike. They nearly
    // always do, since state and gradients are made in the likeness of their parameter.
    const Tensor& parameter = parameters_[index];
    if (parameter.numel() == 0) return;
    const Tensor x = parameter.is_non_overlapping_and_dense() ? parameter : parameter.contiguous();
    const auto like_x = [&](const Tensor& tensor) {
      return lie_alike(x, tensor) ? tensor : Tensor(at::empty_like(x).copy_(tensor));
    };
    const Tensor grad = like_x(grads_[index]);
    UpdateProblem problem{x.scalar_type(), x.numel(), x.data_ptr(), grad.data_ptr(), {}, settings};
    Tensor states[kMostUpdateStates];
    for (size_t s = 0; s < states_.size(); ++s) {
      states[s] = like_x(states_[s][index]);
      problem.states[s] = states[s].data_ptr();
    }

    update_stub(x.device(), rule_, problem);

    if (!x.is_same(parameter)) parameter.copy_(x);
    for (size_t s = 0; s < states_.size(); ++s) {
      if (!states[s].is_same(states_[s][index])) states_[s][index].copy_(states[s]);
    }
  }
  // [take]

 private:
  void check_length(const Companions& list) const {
    TORCH_CHECK(list.tensors.size() == parameters_.size(), "there are ", parameters_.size(),
                " parameters, but `", list.name, "` has ", list.tensors.size(), " tensors");
  }

  void check_fit(const Companions& list) const {
    check_length(list);
    for (size_t i = 0; i < parameters_.size(); ++i) {
      const Tensor& own = list.tensors[i];
      const Tensor& parameter = parameters_[i];
      TORCH_CHECK(own.sizes() == parameter.sizes() && own.device() == parameter.device() &&
                      own.scalar_type() == parameter.scalar_type(),
                  "parameter ", i, " is a ", parameter.toString(), " with sizes ",
                  parameter.sizes(), " on ", parameter.device(), ", but its tensor in `", list.name,
                  "` is a ", own.toString(), " with sizes ", own.sizes(), " on ", own.device(),
                  "; was the model changed after the optimizer's state was made or saved?");
    }
  }

  Update rule_;
  TensorList parameters_;
  TensorList grads_;
  SmallVector<TensorList, kMostUpdateStates> states_;
};

void adam(TensorList self, TensorList grads, TensorList means, TensorList squares,
          TensorList largest_squares, TensorList counts, const UpdateSettings& given, bool amsgrad,
          const std::optional<Tensor>& grad_scale, const std::optional<Tensor>& found_inf) {
  Step step(amsgrad ? Update::AmsGrad : Update::Adam, self, grads);
  step.keeps({"exp_avgs", means}).keeps({"exp_avg_sqs", squares});
  if (amsgrad) step.keeps({"max_exp_avg_sqs", largest_squares});
  const auto steps = step.read_counts(counts);
  if (!step.unscale(grad_scale, found_inf)) return;

  // [bias]
  // Both means start at zero, so after n steps they hold only 1 - beta^n of their true weight.
  UpdateSettings settings = given;
  for (size_t i = 0; i < self.size(); ++i) {
    if (i == 0 || steps[i] != steps[i - 1]) {
      settings.rate = given.rate / (1 - std::pow(given.momentum, steps[i]));
      settings.correction = 1 / std::sqrt(1 - std::pow(given.smoothing, steps[i]));
    }
    step.take(i, settings);
  }
  // [bias]
}

}  // namespace

void _fused_sgd_(TensorList self, TensorList grads, TensorList momentum_buffer_list,
                 double weight_decay, double momentum, double lr, double dampening, bool nesterov,
                 bool maximize, bool is_first_step, const std::optional<Tensor>& grad_scale,
                 const std::optional<Tensor>& found_inf) {
  Step step(momentum != 0 ? Update::SgdMomentum : Update::Sgd, self, grads);
  if (momentum != 0) step.keeps({"momentum_buffer_list", momentum_buffer_list});
  if (!step.unscale(grad_scale, found_inf)) return;
  step.take_all({.rate = lr,
                 .weight_decay = weight_decay,
                 .momentum = momentum,
                 .dampening = dampening,
                 .maximize = maximize,
                 .nesterov = nesterov,
                 .is_first_step = is_first_step});
}

void _fused_adam_(TensorList self, TensorList grads, TensorList exp_avgs, TensorList exp_avg_sqs,
                  TensorList max_exp_avg_sqs, TensorList state_steps, double lr, double beta1,
                  double beta2, double weight_decay, double eps, bool amsgrad, bool maximize,
                  const std::optional<Tensor>& grad_scale, const std::optional<Tensor>& found_inf) {
  const UpdateSettings settings{.rate = lr,
                                .weight_decay = weight_decay,
                                .momentum = beta1,
                                .smoothing = beta2,
                                .eps = eps,
                                .maximize = maximize};
  adam(self, grads, exp_avgs, exp_avg_sqs, max_exp_avg_sqs, state_steps, settings, amsgrad,
       grad_scale, found_inf);
}

void _fused_adamw_(TensorList self, TensorList grads, TensorList exp_avgs, TensorList exp_avg_sqs,
                   TensorList max_exp_avg_sqs, TensorList state_steps, double lr, double beta1,
                   double beta2, double weight_decay, double eps, bool amsgrad, bool maximize,
                   const std::optional<Tensor>& grad_scale,
                   const std::optional<Tensor>& found_inf) {
  const UpdateSettings settings{.rate = lr,
                                .shrink = 1 - lr * weight_decay,
                                .momentum = beta1,
                                .smoothing = beta2,
                                .eps = eps,
                                .maximize = maximize};
  adam(self, grads, exp_avgs, exp_avg_sqs, max_exp_avg_sqs, state_steps, settings, amsgrad,
       grad_scale, found_inf);
}

void _fused_adagrad_(TensorList self, TensorList grads, TensorList state_sums,
                     TensorList state_steps, double lr, double lr_decay, double weight_decay,
                     double eps, bool maximize, const std::optional<Tensor>& grad_scale,
                     const std::optional<Tensor>& found_inf) {
  Step step(Update::Adagrad, self, grads);
  step.keeps({"state_sums", state_sums});
  const auto steps = step.read_counts(state_steps);
  if (!step.unscale(grad_scale, found_inf)) return;
  for (size_t i = 0; i < self.size(); ++i) {
    const double rate = lr / (1 + (steps[i] - 1) * lr_decay);
    step.take(i, {.rate = rate, .weight_decay = weight_decay, .eps = eps, .maximize = maximize});
  }
}

void _fused_rmsprop_(TensorList self, TensorList grads, TensorList square_avgs,
                     TensorList grad_avgs, TensorList momentum_buffer_list, double lr, double alpha,
                     double eps, double weight_decay, double momentum, bool centered,
                     bool maximize) {
  const Update with_momentum = centered ? Update::RmspropCenteredMomentum : Update::RmspropMomentum;
  const Update without = centered ? Update::RmspropCentered : Update::Rmsprop;
  Step step(momentum > 0 ? with_momentum : without, self, grads);
  step.keeps({"square_avgs", square_avgs});
  if (centered) step.keeps({"grad_avgs", grad_avgs});
  if (momentum > 0) step.keeps({"momentum_buffer_list", momentum_buffer_list});
  step.take_all({.rate = lr,
                 .weight_decay = weight_decay,
                 .momentum = momentum,
                 .smoothing = alpha,
                 .eps = eps,
                 .maximize = maximize});
}

void _fused_adadelta_(TensorList self, TensorList grads, TensorList square_avgs,
                      TensorList acc_deltas, double lr, double rho, double eps, double weight_decay,
                      bool maximize) {
  Step step(Update::Adadelta, self, grads);
  step.keeps({"square_avgs", square_avgs}).keeps({"acc_deltas", acc_deltas});
  step.take_all({.rate = lr,
                 .weight_decay = weight_decay,
                 .smoothing = rho,
                 .eps = eps,
                 .maximize = maximize});
}

}  // namespace at::native
