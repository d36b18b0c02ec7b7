#include <c10/util/Demangle.h>
#include <torch/optim/impl/TracedStep.h>
#include <torch/optim/serialize.h>

#include <unordered_set>

namespace torch::optim {
namespace {

[[noreturn]] void fail_not_overridden(const impl::HasFields& object, const char* method) {
  AT_ERROR(c10::demangle(typeid(object).name()), " must override ", method, "()");
}

}  // namespace

std::unique_ptr<OptimizerParamState> OptimizerParamState::clone() const {
  fail_not_overridden(*this, "clone");
}

void OptimizerParamState::serialize(torch::serialize::InputArchive& archive) {
  impl::read_fields(*this, archive);
}

void OptimizerParamState::serialize(torch::serialize::OutputArchive& archive) const {
  impl::write_fields(*this, archive);
}

std::unique_ptr<OptimizerOptions> OptimizerOptions::clone() const {
  fail_not_overridden(*this, "clone");
}

void OptimizerOptions::serialize(torch::serialize::InputArchive& archive) {
  impl::read_fields(*this, archive);
}

void OptimizerOptions::serialize(torch::serialize::OutputArchive& archive) const {
  impl::write_fields(*this, archive);
}

double OptimizerOptions::get_lr() const { fail_not_overridden(*this, "get_lr"); }

void OptimizerOptions::set_lr(double /*lr*/) { fail_not_overridden(*this, "set_lr"); }

OptimizerOptions& OptimizerParamGroup::options() const {
  TORCH_CHECK(has_options(),
              "this parameter group has no settings until it is given to an optimizer");
  return *options_;
}

Optimizer::Optimizer(const std::vector<OptimizerParamGroup>& param_groups,
                     std::unique_ptr<OptimizerOptions> defaults)
    : defaults_(std::move(defaults)) {
  TORCH_CHECK(defaults_ != nullptr, "an optimizer needs default settings");
  for (const OptimizerParamGroup& group : param_groups) add_param_group(group);
}

Optimizer::Optimizer(std::vector<Tensor> parameters, std::unique_ptr<OptimizerOptions> defaults)
    : Optimizer(std::vector{OptimizerParamGroup(std::move(parameters))}, std::move(defaults)) {}

void Optimizer::check_new(const std::vector<Tensor>& parameters) const {
  std::unordered_set<const TensorImpl*> taken;
  for (const OptimizerParamGroup& group : param_groups_) {
    for (const Tensor& parameter : group.params()) taken.insert(parameter.unsafeGetTensorImpl());
  }
  std::unordered_set<const TensorImpl*> own;
  for (const Tensor& parameter : parameters) {
    TORCH_CHECK(parameter.defined() && parameter.is_leaf(),
                "an optimizer can update only leaves, and a ", parameter.toString(), " with sizes ",
                parameter.sizes(), " is not one");
    TORCH_CHECK(!taken.contains(parameter.unsafeGetTensorImpl()), "a parameter with sizes ",
                parameter.sizes(), " is in another group already");
    if (!own.insert(parameter.unsafeGetTensorImpl()).second) {
      TORCH_WARN("a parameter with sizes ", parameter.sizes(),
                 " is listed twice, so each step will move it twice");
    }
  }
}

void Optimizer::add_param_group(const OptimizerParamGroup& param_group) {
  check_new(param_group.params());
  OptimizerParamGroup added = param_group;
  if (added.has_options()) {
    added.options().inherit_from(*defaults_);
  } else {
    added.set_options(defaults_->clone());
  }
  param_groups_.push_back(std::move(added));
}

void Optimizer::add_parameters(const std::vector<Tensor>& parameters) {
  check_new(parameters);
  std::vector<Tensor>& own = this->parameters();
  own.insert(own.end(), parameters.begin(), parameters.end());
}

size_t Optimizer::size() const noexcept {
  size_t count = 0;
  for (const OptimizerParamGroup& group : param_groups_) count += group.params().size();
  return count;
}

void Optimizer::zero_grad(bool set_to_none) {
  impl::trace_zero_grad(*this);
  for (const OptimizerParamGroup& group : param_groups_) {
    for (const Tensor& parameter : group.params()) {
      if (!parameter.grad().defined()) continue;
      parameter.mutable_grad() = set_to_none ? Tensor() : parameter.grad().detach().zero_();
    }
  }
}

void Optimizer::save(serialize::OutputArchive& archive) const { impl::save(archive, *this); }

void Optimizer::load(serialize::InputArchive& archive) { impl::load(archive, *this, nullptr); }

serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const Optimizer& optimizer) {
  optimizer.save(archive);
  return archive;
}

serialize::InputArchive& operator>>(serialize::InputArchive& archive, Optimizer& optimizer) {
  optimizer.load(archive);
  return archive;
}

}  // namespace torch::optim
