// The commonest losses in terms of simpler operators.
//
// In PyTorch: torch/_decomp/decompositions.py.
#include <ATen/native/losses/Losses.h>
#include <ATen/native/losses/NllPlan.h>
#include <ATen/native/stubs/RealArray.h>
#include <ATen/ops/losses_native.h>

namespace at::decomp {

Tensor mse_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  native::check_domain(native::Domain::Reals, native::common_dtype({self, target}));
  return native::reduced_loss((self - target).square(), reduction);
}

std::tuple<Tensor, Tensor> nll_loss_forward(const Tensor& self, const Tensor& target,
                                            const std::optional<Tensor>& weight, int64_t reduction,
                                            int64_t ignore_index) {
  const native::NllPlan plan = native::nll_over_rows(self, target, weight, reduction, ignore_index);

  // An ignored row picks class 0, and then counts for nothing.
  const Tensor classes = target.to(kLong).reshape({plan.batch});
  const Tensor ignored = classes == ignore_index;
  const Tensor picks = classes.masked_fill(ignored, 0);
  const Tensor picked =
      self.reshape({plan.batch, plan.classes}).gather(1, picks.unsqueeze(1)).squeeze(1);
  const Tensor weights =
      (plan.weight.defined() ? plan.weight.index_select(0, picks) : picked.new_ones({plan.batch}))
          .masked_fill(ignored, 0);
  const Tensor losses = (-picked * weights).masked_fill(ignored, 0);

  const ScalarType opmath = native::opmath_dtype(self.scalar_type());
  if (reduction == Reduction::None) {
    return {self.dim() == 1 ? losses.squeeze(0) : losses, self.new_zeros({}, opmath)};
  }
  const Tensor total = losses.sum(opmath);
  const Tensor total_weight = weights.sum(opmath);
  return {(reduction == Reduction::Mean ? total / total_weight : total).to(self.scalar_type()),
          total_weight};
}

}  // namespace at::decomp
