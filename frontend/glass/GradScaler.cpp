#include <ATen/ops/factories.h>
#include <ATen/ops/optimizers.h>
#include <glass/GradScaler.h>

#include <algorithm>

namespace glass {
namespace {

using at::Tensor;
using torch::optim::Optimizer;

// The gradients of an optimizer, in one list for each device.
std::vector<std::vector<Tensor>> gradients_by_device(const Optimizer& optimizer) {
  std::vector<std::vector<Tensor>> lists;
  for (const torch::optim::OptimizerParamGroup& group : optimizer.param_groups()) {
    for (const Tensor& parameter : group.params()) {
      const Tensor& grad = parameter.grad();
      if (!grad.defined()) continue;
      TORCH_CHECK_VALUE(grad.scalar_type() != at::kHalf,
                        "GradScaler: Half gradients would underflow again when they are unscaled; ",
                        "keep the parameters in Float, and let autocast cast them");
      const auto list = std::ranges::find_if(
          lists, [&](const auto& others) { return others[0].device() == grad.device(); });
      (list != lists.end() ? *list : lists.emplace_back()).push_back(grad);
    }
  }
  return lists;
}

struct SavedScaler : torch::optim::impl::HasFields {
  std::vector<torch::optim::impl::Field> list_fields() override {
    return {{"scale", &options.init_scale()},
            {"growth_factor", &options.growth_factor()},
            {"backoff_factor", &options.backoff_factor()},
            {"growth_interval", &options.growth_interval()},
            {"_growth_tracker", &good_steps}};
  }

  GradScalerOptions options;
  int64_t good_steps = 0;
};

}  // namespace

GradScaler::GradScaler(const GradScalerOptions& options)
    : options_(options),
      scale_(at::scalar_tensor(options.init_scale(), at::kFloat)),
      good_steps_(at::zeros({}, at::kInt)) {
  TORCH_CHECK(options.growth_factor() > 1 && options.backoff_factor() < 1,
              "GradScaler: growth_factor should be above 1 and backoff_factor below it, not ",
              options.growth_factor(), " and ", options.backoff_factor());
}

Tensor GradScaler::scale(const Tensor& loss) {
  if (!is_enabled()) return loss;
  if (!has_scaled_) {
    scale_ = scale_.to(loss.device());
    good_steps_ = good_steps_.to(loss.device());
    has_scaled_ = true;
  }
  return loss * scale_.to(loss.device());
}

// [step]
void GradScaler::unscale_(Optimizer& optimizer) {
  if (!is_enabled()) return;
  TORCH_CHECK(has_scaled_, "GradScaler: no loss has been scaled; call scale(loss).backward()");
  TORCH_CHECK(!inspections_.contains(&optimizer),
              "GradScaler: these gradients have been unscaled already; call update() first");
  const auto lists = gradients_by_device(optimizer);
  const at::NoGradGuard no_grad;
  const Tensor inverse = scale_.to(at::kDouble).reciprocal().to(at::kFloat);
  Tensor found_inf;
  for (const std::vector<Tensor>& grads : lists) {
    Tensor found = at::zeros({}, inverse.options().device(grads[0].device()));
    at::_amp_foreach_non_finite_check_and_unscale_(grads, found, inverse.to(found.device()));
    found = found.to(scale_.device());
    found_inf = found_inf.defined() ? found_inf + found : found;
  }
  inspections_[&optimizer].found_inf = found_inf;
}

bool GradScaler::step(Optimizer& optimizer) {
  if (is_enabled()) {
    if (!inspections_.contains(&optimizer)) unscale_(optimizer);
    Inspection& inspection = inspections_.at(&optimizer);
    TORCH_CHECK(inspection.found_inf.defined(), "GradScaler: no parameter has a gradient");
    TORCH_CHECK(!std::exchange(inspection.has_stepped, true),
                "GradScaler: this optimizer has had its step already; call update() first");
    if (inspection.found_inf.is_nonzero()) return false;  // The one wait for the device.
  }
  optimizer.step();
  return true;
}
// [step]

void GradScaler::update(std::optional<double> new_scale) {
  if (!is_enabled()) return;
  if (new_scale) {
    scale_.fill_(*new_scale);
  } else {
    Tensor found_inf;
    for (const auto& [optimizer, inspection] : inspections_) {
      if (!inspection.found_inf.defined()) continue;
      found_inf = found_inf.defined() ? found_inf + inspection.found_inf : inspection.found_inf;
    }
    TORCH_CHECK(found_inf.defined(), "GradScaler: update() should follow step()");
    at::_amp_update_scale_(scale_, good_steps_, found_inf, options_.growth_factor(),
                           options_.backoff_factor(), options_.growth_interval());
  }
  inspections_.clear();
}

double GradScaler::get_scale() const { return is_enabled() ? scale_.item<double>() : 1; }

torch::serialize::OutputArchive& operator<<(torch::serialize::OutputArchive& archive,
                                            const GradScaler& scaler) {
  SavedScaler saved;
  saved.options = scaler.options_;
  saved.options.init_scale(scaler.scale_.item<double>());
  saved.good_steps = scaler.good_steps_.item<int64_t>();
  write_fields(saved, archive);
  return archive;
}

torch::serialize::InputArchive& operator>>(torch::serialize::InputArchive& archive,
                                           GradScaler& scaler) {
  if (!scaler.is_enabled()) return archive;
  SavedScaler saved;
  read_fields(saved, archive);
  GradScaler loaded(saved.options);
  loaded.good_steps_.fill_(saved.good_steps);
  scaler = std::move(loaded);
  return archive;
}

}  // namespace glass
