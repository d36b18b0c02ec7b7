// Saves and loads LBFGS, whose state is about all the parameters at once and holds lists.
#include <ATen/ops/factories.h>
#include <torch/optim/lbfgs.h>
#include <torch/optim/serialize.h>
#include <torch/serialize/archive.h>

namespace torch::optim {
namespace {

using torch::serialize::InputArchive;
using torch::serialize::OutputArchive;

IValue value_or_none(InputArchive& archive, const std::string& key) {
  IValue value;
  archive.try_read(key, value);
  return value;
}

// Python keeps some of these as numbers at one time and as tensors at another.
Tensor as_tensor(const IValue& value) {
  if (value.isNone()) return {};
  return value.isTensor() ? value.toTensor() : at::scalar_tensor(value.toScalar(), kDouble);
}

double number_at(InputArchive& archive, const std::string& key) {
  const Tensor number = as_tensor(value_or_none(archive, key));
  return number.defined() ? number.item<double>() : 0;
}

std::vector<Tensor> tensors_at(InputArchive& archive, const std::string& key) {
  const IValue list = value_or_none(archive, key);
  return list.isNone() ? std::vector<Tensor>() : list.to<std::vector<Tensor>>();
}

// Checks a state that has been read, and gives it the dtype and device of the parameters.
void fit_to(TensorList parameters, LBFGSParamState& state, const std::string& origin) {
  const size_t moves = state.ro().size();
  TORCH_CHECK(state.old_dirs().size() == moves && state.old_stps().size() == moves &&
                  (moves == 0 || state.d().defined()),
              origin, " has a history whose parts differ in length");
  if (!state.d().defined()) return;
  int64_t length = 0;
  ScalarType dtype = parameters[0].scalar_type();
  for (const Tensor& parameter : parameters) {
    length += parameter.numel();
    dtype = promoteTypes(dtype, parameter.scalar_type());
  }
  const auto fit = [&](Tensor& saved, const char* name, IntArrayRef sizes) {
    TORCH_CHECK(saved.defined() && saved.numel() == (sizes.empty() ? 1 : length), origin,
                " has no `", name, "` that suits parameters with ", length, " elements");
    saved = saved.detach().reshape(sizes).to(parameters[0].device(), dtype);
  };
  fit(state.d(), "d", length);
  fit(state.prev_flat_grad(), "prev_flat_grad", length);
  fit(state.H_diag(), "H_diag", {});
  for (size_t i = 0; i < moves; ++i) {
    fit(state.old_dirs()[i], "old_dirs", length);
    fit(state.old_stps()[i], "old_stps", length);
    fit(state.ro()[i], "ro", {});
  }
}

}  // namespace

LBFGSOptions::LBFGSOptions(double lr) : lr_(lr) {}

std::vector<impl::Field> LBFGSOptions::list_fields() {
  return {{"lr", &lr_},
          {"max_iter", &max_iter_},
          {"tolerance_grad", &tolerance_grad_},
          {"tolerance_change", &tolerance_change_},
          {"history_size", &history_size_}};
}

bool LBFGSOptions::operator==(const LBFGSOptions& other) const {
  return impl::have_equal_fields(*this, other) && max_eval_ == other.max_eval_ &&
         line_search_fn_ == other.line_search_fn_;
}

void LBFGSOptions::serialize(InputArchive& archive) {
  impl::read_fields(*this, archive);
  max_eval_ = value_or_none(archive, "max_eval").toOptional<int64_t>();
  line_search_fn_ = value_or_none(archive, "line_search_fn").toOptional<std::string>();
}

void LBFGSOptions::serialize(OutputArchive& archive) const {
  impl::write_fields(*this, archive);
  archive.write("max_eval", IValue(max_eval_));
  archive.write("line_search_fn", IValue(line_search_fn_));
}

void LBFGSParamState::serialize(InputArchive& archive) {
  func_evals_ = Scalar(number_at(archive, "func_evals")).toLong();
  n_iter_ = Scalar(number_at(archive, "n_iter")).toLong();
  t_ = number_at(archive, "t");
  prev_loss_ = number_at(archive, "prev_loss");
  d_ = as_tensor(value_or_none(archive, "d"));
  H_diag_ = as_tensor(value_or_none(archive, "H_diag"));
  prev_flat_grad_ = as_tensor(value_or_none(archive, "prev_flat_grad"));
  old_dirs_ = tensors_at(archive, "old_dirs");
  old_stps_ = tensors_at(archive, "old_stps");
  ro_ = tensors_at(archive, "ro");
}

void LBFGSParamState::serialize(OutputArchive& archive) const {
  archive.write("func_evals", IValue(func_evals_));
  archive.write("n_iter", IValue(n_iter_));
  if (!d_.defined()) return;
  archive.write("t", IValue(t_));
  archive.write("prev_loss", IValue(prev_loss_));
  archive.write("d", d_);
  archive.write("H_diag", H_diag_);
  archive.write("prev_flat_grad", prev_flat_grad_);
  archive.write("old_dirs", IValue(old_dirs_));
  archive.write("old_stps", IValue(old_stps_));
  archive.write("ro", IValue(ro_));
}

void LBFGS::load(InputArchive& archive) {
  // Into a twin, so that an error leaves this one as it was.
  LBFGS twin(param_groups_, static_cast<const LBFGSOptions&>(defaults()));
  impl::load(archive, twin, impl::make_state<LBFGSParamState>);
  for (const auto& entry : twin.state_) {
    fit_to(parameters(), static_cast<LBFGSParamState&>(*entry.second), archive.origin());
  }
  param_groups_[0].set_options(twin.param_groups_[0].options().clone());
  state_ = std::move(twin.state_);
}

}  // namespace torch::optim
